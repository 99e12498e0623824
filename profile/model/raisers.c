#include "profile/model/raisers.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"

void raisers_keep(struct map *kept, const raiser_list *rows) {
    if (!rows->count)
        return;
    kept->value_size = sizeof *rows;
    raiser_list *list = map_get_bytes(kept, &rows->items->unit, sizeof(void *));
    size_t size = rows->count * sizeof *rows->items;
    *list = (raiser_list){memcpy(arena_allocate(&kept->arena, size), rows->items, size),
                          rows->count, rows->count};
}

raiser_list raisers_of(const struct map *kept, const struct build_unit *unit) {
    const raiser_list *list = map_find_bytes(kept, &unit, sizeof(void *));
    return list ? *list : (raiser_list){0};
}

raiser_list raisers_copy(struct arena *arena, const raiser_list *rows) {
    raiser_list copy = {arena_allocate(arena, rows->count * sizeof *rows->items + 1), 0, 0};
    VECTOR_FOR_EACH (row, rows)
        copy.items[copy.count++] = (struct raiser){
            arena_copy(arena, row->name), arena_copy(arena, row->kind),
            row->file ? arena_copy(arena, row->file) : NULL, row->line, .bytes = row->bytes};
    return copy;
}

const char *raiser_phrase(struct arena *arena, const struct raiser *raiser) {
    if (strcmp(raiser->kind, RAISER_REST) == 0)
        return strstr(raiser->name, "back") ? "many small things in the back end"
                                            : "many small things in the front end";
    return say(arena, "the %s %s", MATCHES(raiser->kind, "place") ? "declaration" : raiser->kind,
               quote(arena, raiser->name));
}

#include "profile/model/baseline.h"

void baseline_init(struct baseline *baseline) {
    *baseline = (struct baseline){.builds = 1, .names = MAP_OF(struct part_name)};
}

void baseline_free(struct baseline *baseline) {
    VECTOR_FOR_EACH (unit, &baseline->units)
        free((*unit)->parts.items);
    free(baseline->units.items);
    map_free(&baseline->cached);
    map_free(&baseline->names);
    map_free(&baseline->texts);
    arena_free(&baseline->arena);
}

struct baseline_unit *baseline_add_unit(struct baseline *baseline) {
    struct baseline_unit *unit = arena_allocate(&baseline->arena, sizeof *unit);
    unit->builds = 1;
    VECTOR_PUSH(&baseline->units, unit);
    return unit;
}

struct part_name *baseline_name(struct baseline *baseline, enum part_kind kind, const char *text) {
    AUTO_FREE char *key = concat((char[]){(char)('a' + kind), '\0'}, text, NULL);
    struct part_name *name = map_get(&baseline->names, key);
    if (!name->text)
        *name = (struct part_name){.index = (uint32_t)baseline->names.values.count - 1,
                                   .kind = kind,
                                   .text = map_key(&baseline->names, name) + 1,
                                   .label = ""};
    return name;
}

const char *baseline_text(struct baseline *baseline, const char *text) {
    return map_key(&baseline->texts, map_get(&baseline->texts, text));
}

#include "profile/query/selection.h"

void why_way_add(struct why_way *way, const char *separator, const char *text,
                 const struct name *name) {
    way->text = way->text ? reconcat(way->text, way->text, separator, text, NULL) : xstrdup(text);
    VECTOR_PUSH(&way->steps, (struct why_step){name, (uint32_t)(strlen(way->text) - strlen(text)),
                                               (uint32_t)strlen(text)});
}

/* A map's keys are not aligned. */
struct why_step why_row_step(const struct why_row *row, size_t index) {
    struct why_step step;
    memcpy(&step, row->key + index * sizeof step, sizeof step);
    return step;
}

static struct row *row_with_key(struct map *rows, const void *key, size_t key_size,
                                size_t step_count, const char *spelling) {
    struct why_row *row = map_get_bytes(rows, key, key_size);
    if (row->key)
        return &row->row;
    size_t steps_size = step_count * sizeof(struct why_step);
    *row = (struct why_row){.key = map_key(rows, row), key_size, step_count};
    row->row.name = key_size > steps_size ? row->key + steps_size : spelling;
    return &row->row;
}

struct row *selection_row_of(struct map *rows, const struct name *name) {
    struct why_step step = {name, 0, (uint32_t)strlen(name->spelling)};
    return row_with_key(rows, &step, sizeof step, 1, name->spelling);
}

struct row *selection_row_called(struct map *rows, const char *text, const struct name *name) {
    struct why_way way = {0};
    why_way_add(&way, "", text, name);
    return selection_row_along(rows, &way);
}

struct row *selection_row_along(struct map *rows, struct why_way *way) {
    AUTO_FREE char *text = way->text;
    size_t steps_size = way->steps.count * sizeof *way->steps.items;
    size_t key_size = steps_size + strlen(text) + 1;
    AUTO_FREE char *key = xrealloc(way->steps.items, key_size);
    memcpy(key + steps_size, text, key_size - steps_size);
    return row_with_key(rows, key, key_size, way->steps.count, NULL);
}

struct row *selection_row_like(struct map *rows, const struct why_row *other) {
    return row_with_key(rows, other->key, other->key_size, other->step_count, other->row.name);
}

const char *selection_kind_word(enum cost_kind kind) {
    return cost_kind_name(kind == COST_UNIT           ? COST_CRATE
                          : kind == COST_TEMPLATE_SET ? COST_TEMPLATE
                          : kind == COST_FUNCTION_SET ? COST_FUNCTION
                                                      : kind);
}

void selection_free(struct selection *selection) {
    for (size_t i = 0; i < WHY_TABLE_COUNT; i++)
        map_free(&selection->tables[i]);
    free(selection->sizes.items);
    arena_free(&selection->texts);
    free(selection);
}

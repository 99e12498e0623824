#include "profile/query/selection.h"

void selection_charge(struct map *rows, const char *name, uint64_t count, uint64_t total_ns) {
    struct row *row = row_get(rows, name);
    row->count += count;
    row->total_ns += total_ns;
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
    free(selection->instances.items);
    free(selection->sizes.items);
    arena_free(&selection->texts);
    free(selection);
}

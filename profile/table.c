#include "profile/table.h"

static int costliest_first(const void *left, const void *right) {
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : strcmp(a->name, b->name);
}

void table_sort(table *rows) {
    VECTOR_SORT(rows, costliest_first);
}

void table_fill(table *rows, const struct map *map) {
    VECTOR_FOR_EACH (row, &map->values)
        VECTOR_PUSH(rows, *row);
    table_sort(rows);
}

#include "profile/model/table.h"

static int costliest_first(const void *left, const void *right) {
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : strcmp(a->name, b->name);
}

void table_sort(table *rows) {
    VECTOR_SORT(rows, costliest_first);
}

void table_keep_top(table *rows, size_t top) {
    size_t count = rows->count;
    const struct row *least = NULL;
    rows->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!least || costliest_first(&rows->items[i], &least) < 0)
            rows->items[rows->count++] = rows->items[i];
        if (top && rows->count == 2 * top) {
            table_sort(rows);
            rows->count = top;
            least = rows->items[top - 1];
        }
    }
    table_sort(rows);
    rows->count = top && top < rows->count ? top : rows->count;
}

void table_append(table *rows, const struct map *map) {
    VECTOR_FOR_EACH (row, &map->values)
        VECTOR_PUSH(rows, *row);
}

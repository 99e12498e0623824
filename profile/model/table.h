/* The rows that analyses make and reports print. */
#ifndef CCPROF_MODEL_TABLE_H
#define CCPROF_MODEL_TABLE_H

#include "profile/util/map.h"

/* An analysis may put more after it, in a struct of its own. */
struct row {
    const char *name;
    uint64_t count;
    uint64_t total_ns; /* Time inside another run of the same name counts once. */
    uint64_t self_ns;
    uint64_t units;      /* How many have a part in it. */
    const void *subject; /* The unit or process that the row is about, or else its latest unit. */
};

typedef VECTOR(struct row *) table;

/* The row called `name` in a map whose values start with one. */
static inline void *row_get(struct map *rows, const char *name) {
    struct row *row = map_get(rows, name);
    if (!row->name)
        row->name = map_key(rows, row);
    return row;
}

/* Counts `unit` once, as long as units come one after another. */
static inline void row_count_unit(struct row *row, const void *unit) {
    row->units += row->subject != unit;
    row->subject = unit;
}

void table_append(table *rows, const struct map *map);

/* Costliest first, and then by name. */
void table_sort(table *rows);

/* Leaves the `top` costliest rows, or all if it is 0, sorted. */
void table_keep_top(table *rows, size_t top);

#endif

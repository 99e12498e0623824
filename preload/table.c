#include "preload/table.h"

#include <stdlib.h>

#define FIRST_BUCKETS 512

bool table_init(struct table *table) {
    *table = (struct table){.buckets = calloc(FIRST_BUCKETS, sizeof(void *))};
    table->mask = FIRST_BUCKETS - 1;
    return table->buckets != NULL;
}

static void link_entry(struct table *table, struct table_entry *entry) {
    struct table_entry **bucket = &table->buckets[entry->hash & table->mask];
    entry->next = *bucket;
    *bucket = entry;
}

/* Without memory to grow, the chains only get longer. */
static void grow(struct table *table) {
    struct table old = *table;
    struct table_entry **buckets = calloc((old.mask + 1) * 4, sizeof(void *));
    if (!buckets)
        return;
    table->buckets = buckets;
    table->mask = old.mask * 4 + 3;
    for (size_t i = 0; i <= old.mask; i++) {
        for (struct table_entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    }
    free(old.buckets);
}

void table_add(struct table *table, struct table_entry *entry, uint64_t hash) {
    if (++table->count > table->mask)
        grow(table);
    entry->hash = hash;
    link_entry(table, entry);
}

void table_free(struct table *table) {
    for (size_t i = 0; table->buckets && i <= table->mask; i++) {
        for (struct table_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
    free(table->buckets);
    table->buckets = NULL;
}

/* A hash table for one thread. Callers embed the entry in a block from malloc, and compare keys
 * themselves, which keeps look-ups inline on the hot path. */
#ifndef CCPROF_TABLE_H
#define CCPROF_TABLE_H

#include "preload/base.h"

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U

struct table_entry {
    struct table_entry *next;
    uint64_t hash;
};

struct table {
    struct table_entry **buckets;
    size_t mask;
    size_t count;
};

bool table_init(struct table *table);
void table_add(struct table *table, struct table_entry *entry, uint64_t hash);
/* Frees the entries too. */
void table_free(struct table *table);

static inline struct table_entry *table_chain(const struct table *table, uint64_t hash) {
    return table->buckets[hash & table->mask];
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_text(struct text text) {
    uint64_t hash = text.size;
    uint64_t word = 0;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++)
            word = word << 8 | (unsigned char)text.data[i];
        return hash_mix(hash, word << 8);
    }
    const char *last = text.data + text.size - sizeof word;
    for (const char *at = text.data; at < last; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash, word);
    }
    memcpy(&word, last, sizeof word);
    return hash_mix(hash, word);
}

#endif

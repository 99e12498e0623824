#include "profile/util/map.h"

#define XXH_INLINE_ALL
#include <libiberty/hashtab.h>
#include <xxhash.h>

/* The value follows, and then the key. */
struct entry {
    const void *key;
    uint32_t size;
    hashval_t hash;
};

static hashval_t hash_of(const void *entry) {
    return ((const struct entry *)entry)->hash;
}

static int same_key(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    return a->hash == b->hash && a->size == b->size && memcmp(a->key, b->key, a->size) == 0;
}

static struct entry probe_for(const void *key, size_t size) {
    return (struct entry){key, (uint32_t)size, (hashval_t)XXH3_64bits(key, size)};
}

void *map_find_bytes(const struct map *map, const void *key, size_t size) {
    struct entry probe = probe_for(key, size);
    struct entry *entry = map->table ? htab_find_with_hash(map->table, &probe, probe.hash) : NULL;
    return entry ? entry + 1 : NULL;
}

void *map_get_bytes(struct map *map, const void *key, size_t size) {
    if (!map->table)
        map->table = htab_create(64, hash_of, same_key, NULL);
    struct entry probe = probe_for(key, size);
    struct entry **slot =
        (struct entry **)htab_find_slot_with_hash(map->table, &probe, probe.hash, INSERT);
    if (!*slot) {
        struct entry *entry =
            arena_allocate(&map->arena, sizeof *entry + map->value_size + size + 1);
        *entry = probe;
        entry->key = memcpy((char *)(entry + 1) + map->value_size, key, size);
        *slot = entry;
        VECTOR_PUSH(&map->values, entry + 1);
    }
    return *slot + 1;
}

const char *map_key(const struct map *map, const void *value) {
    return (const char *)value + map->value_size;
}

void map_free(struct map *map) {
    if (map->table)
        htab_delete(map->table);
    arena_free(&map->arena);
    free(map->values.items);
    *map = (struct map){.value_size = map->value_size};
}

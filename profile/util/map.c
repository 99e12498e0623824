#include "profile/util/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FIRST_SLOTS 32

/* The value follows, and then the key. */
struct entry {
    uint64_t key_size;
};

/* Open addressing, at most half full. libiberty's table is not installed on every system. */
struct map_slot {
    uint32_t hash;
    uint32_t number; /* Of the value, from 1; 0 if the slot is free. */
};

uint64_t map_hash(const void *key, size_t size) {
    return XXH3_64bits(key, size);
}

static struct map_slot *slot_for(const struct map *map, const void *key, size_t size,
                                 uint32_t hash) {
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->slot_count - 1)];
        if (!slot->number)
            return slot;
        const char *value = slot->hash == hash ? map->values.items[slot->number - 1] : NULL;
        if (value && ((const struct entry *)value)[-1].key_size == size &&
            memcmp(value + map->value_size, key, size) == 0)
            return slot;
    }
}

static void grow(struct map *map) {
    AUTO_FREE struct map_slot *old = map->slots;
    size_t old_count = map->slot_count;
    map->slot_count = old_count ? 2 * old_count : FIRST_SLOTS;
    map->slots = xcalloc(map->slot_count, sizeof *map->slots);
    for (const struct map_slot *slot = old; old && slot < old + old_count; slot++) {
        size_t i = slot->hash;
        while (slot->number && map->slots[i & (map->slot_count - 1)].number)
            i++;
        if (slot->number)
            map->slots[i & (map->slot_count - 1)] = *slot;
    }
}

void *map_find_bytes(const struct map *map, const void *key, size_t size) {
    uint32_t number =
        map->slots ? slot_for(map, key, size, (uint32_t)map_hash(key, size))->number : 0;
    return number ? map->values.items[number - 1] : NULL;
}

void *map_get_bytes(struct map *map, const void *key, size_t size) {
    if (2 * map->values.count >= map->slot_count)
        grow(map);
    uint32_t hash = (uint32_t)map_hash(key, size);
    struct map_slot *slot = slot_for(map, key, size, hash);
    if (!slot->number) {
        struct entry *entry =
            arena_allocate(&map->arena, sizeof *entry + map->value_size + size + 1);
        entry->key_size = size;
        memcpy((char *)(entry + 1) + map->value_size, key, size);
        VECTOR_PUSH(&map->values, entry + 1);
        *slot = (struct map_slot){hash, (uint32_t)map->values.count};
    }
    return map->values.items[slot->number - 1];
}

const char *map_key(const struct map *map, const void *value) {
    return (const char *)value + map->value_size;
}

void map_free(struct map *map) {
    free(map->slots);
    arena_free(&map->arena);
    free(map->values.items);
    *map = (struct map){.value_size = map->value_size};
}

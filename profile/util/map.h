/* A map from strings, or any bytes, to values of one size that never move. */
#ifndef CCPROF_UTIL_MAP_H
#define CCPROF_UTIL_MAP_H

#include "profile/util/memory.h"

/* Set `value_size`, and zero the rest. */
struct map {
    size_t value_size;
    struct map_slot *slots;
    size_t slot_count;
    struct arena arena;
    VECTOR(void *) values; /* In the order in which they were added. */
};

#define MAP_OF(type) ((struct map){.value_size = sizeof(type)})

uint64_t map_hash(const void *key, size_t size);

/* NULL if there is none. */
void *map_find_bytes(const struct map *map, const void *key, size_t size);
/* Adds a zeroed value if there is none. */
void *map_get_bytes(struct map *map, const void *key, size_t size);

static inline void *map_find(const struct map *map, const char *key) {
    return map_find_bytes(map, key, strlen(key));
}

static inline void *map_get(struct map *map, const char *key) {
    return map_get_bytes(map, key, strlen(key));
}

/* The map's copy of the key of `value`, with a NUL after it. */
const char *map_key(const struct map *map, const void *value);

void map_free(struct map *map);

#endif

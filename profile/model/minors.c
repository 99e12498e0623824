#include "profile/model/minors.h"

#include "profile/util/map.h"

/* The slots are in the order of the hashes, so growing walks both tables in order. */
static struct minor *slot_for(const struct minors *minors, uint64_t hash) {
    size_t i = (size_t)((hash >> 32) * minors->slot_count >> 32);
    while (minors->slots[i].hash && minors->slots[i].hash != hash)
        i = i + 1 < minors->slot_count ? i + 1 : 0;
    return &minors->slots[i];
}

void minors_reserve(struct minors *minors, size_t more) {
    size_t wanted = minors->count + more + 1;
    if (wanted < minors->slot_count / 8 * 7)
        return;
    struct minors old = *minors;
    minors->slot_count = wanted + wanted / 4 * 3 + 8;
    minors->slots = xcalloc(minors->slot_count, sizeof *minors->slots);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].hash)
            *slot_for(minors, old.slots[i].hash) = old.slots[i];
    }
    free(old.slots);
}

struct minor *minors_get(struct minors *minors, unsigned kind, const char *text, size_t size) {
    uint64_t hash = (map_hash(text, size) + (uint64_t)kind * 2) | 1;
    struct minor *minor = slot_for(minors, hash);
    minors->count += !minor->hash;
    minor->hash = hash;
    return minor;
}

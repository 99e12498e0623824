#include "profile/model/hashed_names.h"

#include "profile/util/map.h"

/* The slots are in the order of the hashes, so growing walks both tables in order. */
static struct hashed_name *slot_for(const struct hashed_names *names, uint64_t hash) {
    size_t i = (size_t)((hash >> 32) * names->slot_count >> 32);
    while (names->slots[i].hash && names->slots[i].hash != hash)
        i = i + 1 < names->slot_count ? i + 1 : 0;
    return &names->slots[i];
}

void hashed_names_reserve(struct hashed_names *names, size_t more) {
    size_t wanted = names->count + more + 1;
    if (wanted < names->slot_count / 8 * 7)
        return;
    struct hashed_names old = *names;
    names->slot_count = wanted + wanted / 4 * 3 + 8;
    names->slots = xcalloc(names->slot_count, sizeof *names->slots);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].hash)
            *slot_for(names, old.slots[i].hash) = old.slots[i];
    }
    free(old.slots);
}

struct hashed_name *hashed_names_get(struct hashed_names *names, unsigned kind, const char *text,
                                     size_t size) {
    uint64_t hash = (map_hash(text, size) + (uint64_t)kind * 2) | 1;
    struct hashed_name *hashed = slot_for(names, hash);
    names->count += !hashed->hash;
    hashed->hash = hash;
    return hashed;
}

#include "companion/counting/known.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    ref object;
    uint32_t number;
};

static int by_object(const void *left, const void *right) {
    return memcmp(left, right, sizeof(ref));
}

const uint32_t *known_find(const struct known *known, ref object) {
    struct numbered **found = tfind(&object, &known->tree, by_object);
    return found ? &(*found)->number : NULL;
}

void known_add(struct known *known, ref object, uint32_t number) {
    struct numbered *entry = malloc(sizeof *entry);
    if (entry)
        *entry = (struct numbered){object, number};
    struct numbered **added = entry ? tsearch(entry, &known->tree, by_object) : NULL;
    known->has_failed |= !added;
    if (!added || *added != entry)
        free(entry);
} // NOLINT(clang-analyzer-unix.Malloc): the tree has it

void known_free(struct known *known) {
    tdestroy(known->tree, free);
}

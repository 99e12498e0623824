/* A number for each of some LLVM objects. */
#ifndef CCPROF_KNOWN_H
#define CCPROF_KNOWN_H

#include "companion/counting/llvm_c.h"

#include <stdbool.h>

/* Zeroed, it is empty. */
struct known {
    void *tree;
    bool has_failed; /* An addition found no memory. */
};

/* NULL if the object has none. */
const uint32_t *known_find(const struct known *known, ref object);
void known_add(struct known *known, ref object, uint32_t number);
void known_free(struct known *known);

#endif

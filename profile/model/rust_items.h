/* What a build knows of the items of its crates, by their paths. A generic function is described by
 * its own crate, and compiled by those that use it. */
#ifndef CCPROF_MODEL_RUST_ITEMS_H
#define CCPROF_MODEL_RUST_ITEMS_H

#include "profile/model/build.h"

struct rust_item {
    const char *impl_name; /* Empty unless it is an impl. */
    const char *macro;     /* That generated it, or empty. */
    const char *file;      /* Absolute, or empty. */
    uint32_t line;
    bool is_dependency;
};

/* Adds a crate's items, and if it is the user's, its name. */
void rust_items_note(struct build *build, const struct unit *crate);

/* NULL if no crate described it. */
const struct rust_item *rust_items_find(const struct build *build, const char *path);

/* As its source has it, such as `<Config as Deserialize>::deserialize`. The caller frees it. */
char *rust_items_name(const struct build *build, const char *path);

/* Whether an item's path, or the name of a set of functions, is of one of the user's crates. */
bool rust_items_is_own(const struct build *build, const char *name);

#endif

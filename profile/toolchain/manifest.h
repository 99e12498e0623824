/* Where things stand in a Cargo.toml. What they mean is for `cargo metadata` to say. */
#ifndef CCPROF_TOOLCHAIN_MANIFEST_H
#define CCPROF_TOOLCHAIN_MANIFEST_H

#include "profile/util/memory.h"

/* A heading, or a key with its value. It has whole lines. */
struct manifest_entry {
    const char *key;   /* With its table's, and without quotes: `dependencies.serde.version`. */
    const char *value; /* As it is written; NULL for a heading. */
    uint32_t line;
    size_t start;
    size_t end;
};

struct manifest {
    VECTOR(struct manifest_entry) entries; /* None if it cannot be read. */
    struct arena arena;
};

struct manifest manifest_read(const char *path);
void manifest_free(struct manifest *manifest);

/* NULL if there is none. */
const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *key);

/* Whether the entry is the package's dependency on that crate, or a part of that. */
bool manifest_is_dependency(const struct manifest_entry *entry, const char *crate);

/* A package may have dashes where its crate has underscores. `package` has `size` bytes. */
bool manifest_names_crate(const char *package, size_t size, const char *crate);

#endif

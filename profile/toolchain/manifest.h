/* Where things stand in a Cargo.toml. What cargo made of them is in the recorded commands. */
#ifndef CCPROF_TOOLCHAIN_MANIFEST_H
#define CCPROF_TOOLCHAIN_MANIFEST_H

#include "profile/util/word_list.h"

/* A heading, or a key with its value. It has whole lines. */
struct manifest_entry {
    const char *key;   /* With its table's, and without quotes: `dependencies.serde.version`. */
    const char *value; /* As it is written; NULL for a heading. */
    uint32_t line;
    size_t start;
    size_t end;
};

typedef VECTOR(struct manifest_entry) manifest_entries;

struct manifest {
    manifest_entries entries; /* None if it cannot be read. */
    struct arena arena;
};

struct manifest manifest_read(const char *path);
void manifest_free(struct manifest *manifest);

/* NULL if there is none. */
const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *key);

/* Whether the entry is the package's dependency on that crate, or a part of that. */
bool manifest_is_dependency(const struct manifest_entry *entry, const char *crate);

/* The strings in a value, without their quotes. They live in the manifest; free the items. */
word_list manifest_strings(struct manifest *manifest, const char *value);

/* Of a string or an inline table, without what follows it on its line. */
size_t manifest_value_size(const char *value);

/* The fields of an inline table, as entries whose ranges count from the start of `value`. Free the
 * items. */
manifest_entries manifest_fields(struct manifest *manifest, const char *value);

/* What the feature lists. Free the items. */
word_list manifest_feature(struct manifest *manifest, const char *feature);

/* Adds the feature, and all that it turns on: others, `dep:NAME` and `NAME/FEATURE`. */
void manifest_add_implied(struct manifest *manifest, const char *feature, word_list *implied);

/* Whether the package has that crate only with some features, and this is one of them. */
bool manifest_feature_brings(struct manifest *manifest, const char *feature, const char *crate);

/* A package may have dashes where its crate has underscores. `package` has `size` bytes. */
bool manifest_names_crate(const char *package, size_t size, const char *crate);

#endif

/* Finds what is the same in two builds' crates, though it goes by another name. */
#ifndef CCPROF_COMPARE_RUST_NAMES_H
#define CCPROF_COMPARE_RUST_NAMES_H

#include "profile/model/baseline.h"

/* The new names of the crates that were renamed, by their old ones. */
struct map rust_names_find_renamed(struct baseline *base, struct baseline *new);

/* One of the base's names, as the new build would have it. The caller frees it. */
char *rust_names_translate(const struct map *renamed, const char *text);

/* Matches the parts of renamed crates, and items whose impls have other numbers. Call it once
 * the names have their matches by text. */
void rust_names_match(const struct map *renamed, struct baseline *base, struct baseline *new);

#endif

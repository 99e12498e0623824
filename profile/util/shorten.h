/* Makes C++ names shorter, to group them and to fit them on a terminal. */
#ifndef CCPROF_UTIL_SHORTEN_H
#define CCPROF_UTIL_SHORTEN_H

#include <stddef.h>

/* The name with `<$>` for each list of template arguments, and no parameters. The caller frees it.
 */
char *shorten_to_set(const char *name);

/* The same for Rust, where `<T as Trait>` is part of a path. */
char *shorten_to_rust_set(const char *name);

/* A set's name without its `<$>`s. The caller frees it. */
char *shorten_without_arguments(const char *name);

/* Text that is safe on a terminal, and at most `width` columns wide. A name loses its innermost
 * arguments first, and a path its first folders. The caller frees it. */
char *shorten_to_fit(const char *name, size_t width);

/* The columns that safe text takes on a terminal. */
size_t shorten_width(const char *text);

#endif

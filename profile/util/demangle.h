/* Symbols as people write them, without the contents of string literals. Any thread may call these.
 */
#ifndef CCPROF_UTIL_DEMANGLE_H
#define CCPROF_UTIL_DEMANGLE_H

#include <stddef.h>
#include <stdint.h>

/* The C++ or Rust name, or a copy of what is neither or would be vast. The caller frees it. */
char *demangle(const char *symbol);

/* A hash that C++ symbols share if their names differ only in template arguments and parameters,
 * at a tenth of the cost of those names. 0 for the rarer kinds of symbol. */
uint64_t demangle_outline(const char *symbol);

/* The text with each symbol in it demangled: a pass's detail, say. The caller frees it. */
char *demangle_within(const char *text);

#endif

/* Symbols as people write them. Any thread may call these. */
#ifndef CCPROF_DEMANGLE_H
#define CCPROF_DEMANGLE_H

#include <stddef.h>

/* The C++ or Rust name, or a copy of what is neither or would be vast. The caller frees it. */
char *demangle(const char *symbol);

/* The text with each symbol in it demangled: a pass's detail, say. The caller frees it. */
char *demangle_within(const char *text);

#endif

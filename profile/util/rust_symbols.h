/* Rust's symbols, in both of its manglings. This also runs inside the compiler. */
#ifndef CCPROF_UTIL_RUST_SYMBOLS_H
#define CCPROF_UTIL_RUST_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a Rust symbol without the suffixes that LLVM adds to it; 0 for any other. */
size_t rust_symbol_length(const char *symbol);

/* Writes the name, which may not be valid UTF-8, without hashes. Fails if the symbol is not Rust's,
 * or the name does not fit. */
bool rust_symbol_demangle(const char *symbol, char *name, size_t size);

#endif

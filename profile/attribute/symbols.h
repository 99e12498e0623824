/* The compilers' symbols, by which functions are known. */
#ifndef CCPROF_ATTRIBUTE_SYMBOLS_H
#define CCPROF_ATTRIBUTE_SYMBOLS_H

#include "profile/model/costs.h"

/* How much of a symbol says which function it is. */
size_t symbols_key_size(const char *symbol);

/* NULL if no unit had it, or it is a hashed name. A constructor's symbols share a name. */
struct symbol *symbols_find(const struct names *names, const char *symbol);

#endif

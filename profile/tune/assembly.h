/* Reads what a compiler wrote with -S into the functions and objects that it defines, in a form
 * that does not depend on their order, on the numbers of labels, or on the names of local symbols.
 */
#ifndef CCPROF_TUNE_ASSEMBLY_H
#define CCPROF_TUNE_ASSEMBLY_H

#include "profile/util/map.h"

enum print_kind {
    PRINT_STRONG,
    PRINT_WEAK,
    PRINT_LOCAL, /* Code or a constant that something global leads to. */
    PRINT_STATE, /* Likewise, a variable. */
    /* A value or a symbol in the code that initialises variables, which compilers merge. */
    PRINT_STEP,
    PRINT_UNDEFINED, /* It is used, and has no hash. */
};

struct print {
    const char *name; /* Of its symbol; the same name has the same address. */
    uint64_t hash;
    enum print_kind kind;
    bool is_used;
};

struct fingerprint {
    VECTOR(struct print) prints;
    /* A function of the user's that is called as the program starts, or NULL. */
    const char *start_up_call;
};

/* Changes the text. `names` keeps the symbols' names, each with a bool: whether it is known to be a
 * constant. */
struct fingerprint assembly_fingerprint(char *text, struct map *names);

/* Whether the symbol is the C++ library's or the compiler's. */
bool assembly_is_library(const char *symbol);

#endif

/* The facts on code that one source could compile for all: the bodies of inline functions, and the
 * instances of templates. */
#ifndef CCPROF_REWRITE_SCANNER_MOVABLE_H
#define CCPROF_REWRITE_SCANNER_MOVABLE_H

#include "profile/rewrite/scanner/scan.h"

struct movable {
    unsigned name;  /* The place of the function's name, which stands for it. */
    unsigned start; /* Of what would move: its initialisers, or its braces. */
};

/* Zeroed, unless the language would let that function's body be in another file. */
struct movable movable_print_body(struct scan *scan, CXCursor function, CXCursor parent);

/* Prints the instance that a function is, or is a member of, if that can be named anywhere. */
void movable_print_instance(struct scan *scan, CXCursor function);

#endif

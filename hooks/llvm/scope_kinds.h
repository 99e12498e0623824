/* What is known about each name that clang and LLVM give a time-trace scope. */
#ifndef CCPROF_SCOPE_KINDS_H
#define CCPROF_SCOPE_KINDS_H

#include "include/unit_format.h"
#include "preload/base.h"

#define SCOPE_LEGACY_PASS "RunPass"

enum scope_role {
    ROLE_PLAIN,
    ROLE_INCLUDE,     /* The detail is a header. */
    ROLE_LOAD_AST,    /* A precompiled header or module is read. */
    ROLE_FUNCTION,    /* The detail is the function that the passes inside work on. */
    ROLE_LEGACY_PASS, /* The detail is a pass's name. */
    /* In 21 and 22, printing any name now can load declarations and free a table that is in use. */
    ROLE_FRAGILE,
};

struct scope_kind {
    struct text name;
    enum category category;
    unsigned timing; /* enum detail_timing */
    enum scope_role role;
};

/* NULL for a name that needs no special care. */
const struct scope_kind *scope_kind_of(struct text name);

#endif

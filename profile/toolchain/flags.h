/* The flags of a compile, without what differs from one checkout or build to the next. */
#ifndef CCPROF_TOOLCHAIN_FLAGS_H
#define CCPROF_TOOLCHAIN_FLAGS_H

#include "profile/toolchain/tools.h"

/* What a change of flags can account for. A change has a set of these. */
enum flags_reach {
    FLAGS_VALUES = 1, /* The value of a macro, such as a build's number. */
    FLAGS_WARNINGS = 2,
    FLAGS_OPTION = 4, /* It may well cost nothing. */
    FLAGS_CODE = 8,   /* It is known to change the compiler's work, as -O2 does. */
    FLAGS_SOURCE = 16 /* What the compiler reads: a macro, a feature, or the standard. */
};

/* One to a line, each with its value. The caller frees it. */
char *flags_from(const struct invocation *invocation, bool is_link);

/* Those of them that may change the code in ways that the front end's output does not show. The
 * caller frees it. */
char *flags_for_code(const struct invocation *invocation, bool with_optimiser);

/* `-O0 -> -O2`, `+ -g` or `- -g`. The caller frees it. NULL if they are the same, but for their
 * order. */
char *flags_compare(const struct tool *tool, const char *base, const char *new, unsigned *reach);

#endif

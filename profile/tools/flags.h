/* The flags of a compile, without what differs from one checkout or build to the next. */
#ifndef CCPROF_FLAGS_H
#define CCPROF_FLAGS_H

#include "profile/model/unit.h"

/* What a change of flags can account for. */
enum flags_reach {
    FLAGS_SAME,
    FLAGS_VALUES,   /* Only warnings, or the value of a macro, such as a build's number. */
    FLAGS_BACK_END, /* An option, such as -O2. */
    FLAGS_SOURCE    /* What the compiler reads: a macro, a feature, or the standard. */
};

/* One to a line, each with its value. The caller frees it. */
char *flags_from(const struct unit_strings *arguments, bool is_link);

/* `-O0 -> -O2`, `+ -g` or `- -g`. The caller frees it. NULL if they are the same, but for their
 * order. */
char *flags_compare(const char *base, const char *new, enum flags_reach *reach);

#endif

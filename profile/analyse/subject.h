/* Finds what a user means by a name, or by part of one. */
#ifndef CCPROF_SUBJECT_H
#define CCPROF_SUBJECT_H

#include "profile/analyse/analysis.h"

/* A function template is both a template and a function, so several of these can be set. An
 * instance comes with its set. */
struct subject {
    const char *name;
    uint64_t total_ns;
    const struct header *header;
    const struct row *crate;
    const struct row *item;
    const struct row *scope; /* A pass or a phase. */
    const struct template_set *template_set;
    const struct template_row *template;
    const struct function_set *function_set;
    const struct function_row *function;
};

typedef VECTOR(struct subject) subject_list;

/* The subjects that match most closely, costliest first. The functions must be named. */
subject_list subjects_matching(const struct analysis *analysis, const char *wanted);

#endif

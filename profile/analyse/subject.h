/* Finds what a user means by a name, or by part of one. */
#ifndef CCPROF_ANALYSE_SUBJECT_H
#define CCPROF_ANALYSE_SUBJECT_H

#include "profile/model/costs.h"

/* The names that match most closely, costliest first. Several can be spelled alike: a function
 * template is both a template and a function. Free the items. */
table subjects_matching(const struct names *names, const char *wanted);

#endif

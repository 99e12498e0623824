/* Finds what a user means by a name, or by part of one. */
#ifndef CCPROF_QUERY_SUBJECT_H
#define CCPROF_QUERY_SUBJECT_H

#include "profile/graph/rebuild_costs.h"

/* The names that match most closely, costliest first. Several can be spelled alike: a function
 * template is both a template and a function. Free the items. */
table subjects_matching(const struct names *names, const char *wanted);

/* Whether they have one name, as a template's instances and its declaration do. */
bool subjects_are_one(const table *subjects);

/* The source files, which are no headers, that have that path or end in it. */
table subjects_sources(const struct rebuild_costs *costs, const char *wanted);

#endif

/* Finds what a user means by a name, or by part of one. */
#ifndef CCPROF_QUERY_SUBJECT_H
#define CCPROF_QUERY_SUBJECT_H

#include "profile/graph/analysis.h"

#define DEBUG_INFORMATION "debug information"

/* The names that match most closely, costliest first. Several can be spelled alike: a function
 * template is both a template and a function. Free the items. */
table subjects_matching(const struct names *names, const char *wanted);

/* Whether they have one name, as a template's instances and its declaration do. */
bool subjects_are_one(const table *subjects);

/* The source files, which are no headers, that have that path or end in it. */
table subjects_sources(const struct rebuild_costs *costs, const char *wanted);

/* What crates spend on debug information, as a name that `why` can explain. NULL if that is
 * nothing. */
struct name *subject_of_debug_information(struct analysis *analysis);

/* The names that the cost table has for what a unit recorded: a header; a phase, a pass or one of
 * the compiler's functions; and the template, function or item in a scope's detail. The last two
 * are NULL if it has none. */
const struct name *subject_of_include(struct names *names, const struct unit *unit,
                                      const struct unit_include *include);
const struct name *subject_of_step(const struct names *names, const char *step,
                                   enum category category);
const struct name *subject_of_detail(const struct names *names, const struct build_unit *unit,
                                     enum category category, const char *detail);

#endif

/* What `ccprof why` prints. `top` is the most rows in a list, or 0 for all. */
#ifndef CCPROF_EXPLAIN_H
#define CCPROF_EXPLAIN_H

#include "profile/analyse/evidence.h"
#include "profile/util/terminal.h"

void explain_subject(const struct terminal *terminal, const struct build *build,
                     const struct evidence *evidence, size_t top);

void explain_candidates(const struct terminal *terminal, const subject_list *subjects,
                        const char *wanted, size_t top);

#endif

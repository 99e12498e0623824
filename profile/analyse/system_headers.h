/* The finding on system headers that many units read, and of which none stands out. One by one they
 * overlap, and each seems to save little; one precompiled header saves them all. */
#ifndef CCPROF_ANALYSE_SYSTEM_HEADERS_H
#define CCPROF_ANALYSE_SYSTEM_HEADERS_H

#include "profile/analyse/findings.h"

/* Returns whether there is such a finding. */
bool system_headers_find(struct build *build, const struct analysis *analysis,
                         struct finding *finding);

/* Returns the time in them that was claimed already, and with `claims` claims the rest. */
uint64_t system_headers_claim(const struct analysis *analysis, bool claims);

#endif

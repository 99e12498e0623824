/* What an edit to a crate costs, which only a recorded edit can show; and which of the crates that
 * it reached have a use for it. */
#ifndef CCPROF_RECORD_CRATE_EDITS_H
#define CCPROF_RECORD_CRATE_EDITS_H

#include "profile/graph/packages.h"
#include "profile/record/noter.h"

void crate_edits_note(const struct noter *noter, const struct packages *packages);

#endif

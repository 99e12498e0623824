/* Runs the scanner on the units of the recordings, within the budget. */
#ifndef CCPROF_REWRITE_SCANNING_H
#define CCPROF_REWRITE_SCANNING_H

#include "profile/rewrite/codebase.h"

/* Adds all units, also those that it could not scan. Returns NULL, or a sentence on those. */
const char *scanning_run(struct codebase *self, double budget_ns);

#endif

/* What the writers said that they could not record. */
#ifndef CCPROF_READ_LOSSES_H
#define CCPROF_READ_LOSSES_H

#include "profile/model/build.h"

/* Warns of a loss `WHAT-NUMBER`, and marks the build as incomplete. */
void losses_report(struct build *build, const char *loss);

bool losses_is_read_only(const char *loss);

#endif

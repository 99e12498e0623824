/* Warns of the parts of a build that were out of sight, and says what to do about them. */
#ifndef CCPROF_PROCESSES_BLIND_SPOTS_H
#define CCPROF_PROCESSES_BLIND_SPOTS_H

#include "profile/model/build.h"

/* Call it once the units are known. */
void blind_spots_report(struct build *build);

#endif

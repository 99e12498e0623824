/* Cuts the inside of a unit into parts. Nothing that depends on timing decides which parts there
 * are, or their measures. Times leave out the waits for a core. */
#ifndef CCPROF_PARTS_H
#define CCPROF_PARTS_H

#include "profile/analyse/headers.h"
#include "profile/model/baseline.h"

struct cutter {
    struct baseline *baseline;
    struct headers headers;
    struct map symbols;
    VECTOR(struct name_state) states; /* By the index of a name. */
};

void cutter_init(struct cutter *cutter, struct baseline *baseline, const struct build *build);
void cutter_free(struct cutter *cutter);

/* Adds all parts but PART_PROCESS. */
void cutter_cut(struct cutter *cutter, const struct unit *inside, struct baseline_unit *unit);

#endif

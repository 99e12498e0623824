/* The units of a saved baseline, which are nearly all of it. */
#ifndef CCPROF_READ_BASELINE_UNITS_H
#define CCPROF_READ_BASELINE_UNITS_H

#include "profile/model/baseline.h"
#include "profile/util/json_slices.h"

#define UNITS_KEY "units"
#define PACKED_UNITS_KEY "packed_units"

/* Writes one of those two members. */
void baseline_units_write(FILE *file, const struct baseline *baseline);

/* The baseline has its names and files already. If this fails, its last unit is the damaged one. */
bool baseline_units_read(struct json_slice list, bool is_packed, struct baseline *baseline);

static inline bool baseline_is_amount(double value) {
    return value >= 0 && value < (double)LONGEST_NS;
}

#endif

/* Finds what is the same in two builds, which may be of different checkouts. */
#ifndef CCPROF_COMPARE_PAIRING_H
#define CCPROF_COMPARE_PAIRING_H

#include "profile/model/baseline.h"

enum side {
    SIDE_BASE,
    SIDE_NEW
};

/* Either may be NULL. */
struct unit_pair {
    struct baseline_unit *sides[2];
    bool is_renamed;
    bool is_replaced; /* It is part of a replacement. */
};

struct part_pair {
    struct part *sides[2];
};

typedef VECTOR(struct unit_pair) unit_pairs;
typedef VECTOR(struct part_pair) part_pairs;

/* Gives the names of each their matches, and pairs the units. Free the items. */
unit_pairs pairing_make(struct baseline *base, struct baseline *new);

/* The parts of a pair that has both sides, whose order it changes. Free the items. */
part_pairs pairing_parts(const struct unit_pair *pair);

/* Averages another build of the same sources into `baseline`. Returns false if it is a build
 * of other sources. */
bool pairing_merge(struct baseline *baseline, struct baseline *other);

#endif

#include "profile/compare/changes.h"

#include <math.h>

/* The order of symbols, and so a little of the optimiser's work, can depend on a hash of the path.
 */
#define MEASURE_TOLERANCE 0.02
int change_direction(const struct part_change *change, enum measure measure) {
    double base = change_measure(change, SIDE_BASE, measure);
    double new = change_measure(change, SIDE_NEW, measure);
    return fabs(new - base) > MEASURE_TOLERANCE * base ? COMPARE(new, base) : 0;
}

bool change_is_in_input(const struct part_change *change) {
    if (change_name(change)->kind != PART_FUNCTION || !change->sides[SIDE_BASE] ||
        !change->sides[SIDE_NEW])
        return change->has_changed;
    return change_direction(change, MEASURE_COUNT) || change_direction(change, MEASURE_FIRST_SIZE);
}

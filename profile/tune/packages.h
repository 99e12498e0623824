/* The packages of the clean build that cargo's fixes go by. */
#ifndef CCPROF_TUNE_PACKAGES_H
#define CCPROF_TUNE_PACKAGES_H

#include "profile/tune/tuning.h"

static inline const struct packages *tuning_packages(const struct tuning *tuning) {
    return &tuning_first(tuning)->clean->analysis.packages;
}

/* NULL unless cargo ran the step. */
const struct package *package_of_step(const struct tuning *tuning, const struct step *step);

/* Its real folder; and the same, but NULL unless `tune` may edit its manifest. */
const char *package_folder(const struct tuning *tuning, const struct package *package);
const char *package_own_folder(const struct tuning *tuning, const struct package *package);

/* Whether `from` is the package, or needs it by some way. With `is_indirect`, by another. */
bool package_reaches(const struct package *from, const struct package *package, bool is_indirect);

/* Gives the candidate the steps of the package and of all that need it; and with `takes_brought`
 * of those that only it brings. */
void package_give_steps(const struct tuning *tuning, const struct package *package,
                        bool takes_brought, struct candidate *candidate);

#endif

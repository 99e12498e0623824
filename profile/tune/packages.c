#include "profile/tune/packages.h"

const struct package *package_of_step(const struct tuning *tuning, const struct step *step) {
    return step->kind == STEP_CRATE ? packages_of(tuning_packages(tuning),
                                                  &tuning_first(tuning)->clean->build, step->unit)
                                    : NULL;
}

const char *package_folder(const struct tuning *tuning, const struct package *package) {
    struct view *view = tuning_first(tuning)->clean_view;
    return plan_path(view ? view_unspell(view, package->folder) : package->folder, ".");
}

const char *package_own_folder(const struct tuning *tuning, const struct package *package) {
    const char *folder = package_folder(tuning, package);
    return !package->is_dependency &&
                   path_is_below(tuning_first(tuning)->files.top, plan_path(folder, "Cargo.toml"))
               ? folder
               : NULL;
}

bool package_reaches(const struct package *from, const struct package *package, bool is_indirect) {
    struct map seen = MAP_OF(const struct package *);
    *(const struct package **)map_get(&seen, from->folder) = from;
    for (size_t i = 0; i < seen.values.count; i++) {
        const struct package *at = *(const struct package **)seen.values.items[i];
        VECTOR_FOR_EACH (needed, &at->needs) {
            if (!is_indirect || at != from || *needed != package)
                *(const struct package **)map_get(&seen, (*needed)->folder) = *needed;
        }
    }
    bool reaches = map_find(&seen, package->folder) != NULL;
    map_free(&seen);
    return reaches;
}

void package_give_steps(const struct tuning *tuning, const struct package *package,
                        bool takes_brought, struct candidate *candidate) {
    VECTOR_FOR_EACH (step, &tuning_first(tuning)->clean->plan.steps) {
        const struct package *own = package_of_step(tuning, *step);
        const struct package *way = takes_brought ? own : NULL;
        while (way && way != package)
            way = way->dominator;
        if (way || (own && package_reaches(own, package, false)))
            VECTOR_PUSH(&candidate->steps, *step);
    }
}

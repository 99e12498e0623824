/* A dependency that is built in two versions. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 2

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->analysis->packages.all.values) {
        const struct package *package = *item;
        const struct package *other = package->other_version;
        if (!package_is_older(package) ||
            !stands_out(package->saving_ns, survey->units_ns, LEAST_PERCENT))
            continue;
        struct draft draft =
            draft_open(survey, rule, package->row.name, package->saving_ns, survey->units_ns);
        draft_state(&draft, "%s is built beside %s, and costs %s with what only it brings.",
                    quote(draft.arena, package->crate->title),
                    quote(draft.arena, other->crate->title),
                    draft_cost(&draft, package->saving_ns));
        if (package_to_drop(package))
            describe_manifest_line(&draft, package_to_drop(package));
        draft_promise(&draft, package->saving_ns, "Move %s to the version that %s has.",
                      describe_list(&draft, package_needers(package)),
                      describe_list(&draft, package_needers(other)));
    }
}

const struct rule duplicate_version_rule = {"duplicate-version", "dependency", .cuts_across = true,
                                            .find = find};

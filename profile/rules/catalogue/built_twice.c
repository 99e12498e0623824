/* A crate that is built once for macros and scripts, and again for the program. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 2

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->analysis->packages.all.values) {
        const struct package *package = *item;
        uint64_t ns = package->second && !package_is_older(package) ? package->second->busy_ns : 0;
        if (!stands_out(ns, survey->units_ns, LEAST_PERCENT))
            continue;
        AUTO_FREE char *first = package_features(package->crate);
        AUTO_FREE char *second = package_features(package->second);
        struct draft draft = draft_open(survey, rule, package->row.name, ns, survey->units_ns);
        draft_state(&draft, "%s is built twice, with different %s, and the second time costs %s.",
                    quote(draft.arena, package->crate->title),
                    strcmp(first, second) != 0 ? "features" : "settings", draft_cost(&draft, ns));
        draft_advise(&draft,
                     "Cargo builds what macros and build scripts need apart, unless its features, "
                     "its `opt-level` and its target are the same. %s shows both%s.",
                     draft_command(&draft, say(draft.arena, "why %s", package->row.name), ""),
                     strcmp(first, second) != 0
                         ? say(draft.arena, ", and %s tries one build",
                               draft_command(&draft, "tune", "--only feature"))
                         : "");
    }
}

const struct rule built_twice_rule = {"built-twice", "dependency", .cuts_across = true,
                                      .find = find};

/* A crate of the user's, or a dependency, as a whole. */
#include "profile/rules/descriptions.h"

static bool advise_on_dependency(const struct draft *draft, const struct package *package) {
    const struct package *direct = package_to_drop(package);
    const char *needers = describe_list(draft, package_needers(package));
    if (!direct)
        return draft_advise(draft,
                            "It is a dependency%s%s; `cargo tree -e features -i %s` shows who asks "
                            "for each feature.",
                            package->needers.count ? " of " : "",
                            package->needers.count ? needers : "", package->row.name);
    char *features = package_features(direct->crate);
    bool has_features = features[0];
    const char *list = describe_list(draft, features);
    describe_manifest_line(draft, direct);
    return draft_advise(
        draft, "%s. Dropping %s would save %s%s.%s",
        direct == package ? say(draft->arena, "It is a dependency of %s", needers)
                          : say(draft->arena, "It comes with your dependency %s",
                                quote(draft->arena, direct->row.name)),
        direct == package ? "it" : "that", draft_cost(draft, direct->saving_ns),
        direct->brings ? say(draft->arena, ", with the %u crate%s that only it brings",
                             direct->brings, plural(direct->brings))
                       : "",
        has_features
            ? say(draft->arena, " Or turn off what you do not use of its features: %s.", list)
            : "");
}

static bool explain(const struct draft *draft) {
    const struct build_unit *crate = draft->unit;
    bool is_mostly_llvm = crate->backend_ns > crate->frontend_ns;
    if (draft->name->row.units > 1) {
        draft_state(draft, "Compiling %s costs %s %s.%s", draft->quoted, draft->cost, draft->where,
                    draft_largest_part(draft));
    } else if (strcmp(crate->crate_kind, CRATE_DOCUMENTATION) == 0) {
        draft_state(draft, "Documenting %s costs %s.", draft->quoted, draft->cost);
        return draft_advise(
            draft,
            "rustdoc's own work has no phases here. `cargo doc --no-deps` skips the dependencies.");
    } else {
        draft_state(draft, "Compiling %s costs %s, of which %s is in %s.%s",
                    quote(draft->arena, crate->title), draft->cost,
                    draft_share(draft, is_mostly_llvm ? crate->backend_ns : crate->frontend_ns),
                    is_mostly_llvm ? "LLVM" : "the front end", draft_largest_part(draft));
    }
    const struct package *package =
        packages_of(&draft->survey->analysis->packages, draft->survey->build, crate);
    if (package && package->is_dependency)
        return advise_on_dependency(draft, package);
    /* Anything that can be named in it says more. */
    draft->finding->fix.saving_ns /= 4;
    return draft_advise(draft, "%s shows which parts.", draft->why);
}

const struct rule costly_crate_rule = {"costly-crate", .subjects = ABOUT(COST_CRATE),
                                       .explain = explain};

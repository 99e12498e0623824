/* A crate of the user's, or a dependency, as a whole. */
#include "profile/rules/descriptions.h"

/* Of the build. A crate with so much needs no share. */
#define WHOLE_BUILD_PERCENT 90

static bool advise_on_shared(const struct draft *draft, const struct package *package) {
    package_list ways = package_ways_in(package);
    char *names = xstrdup("");
    VECTOR_FOR_EACH (way, &ways)
        names = reconcat(names, names, names[0] ? ", " : "", (*way)->row.name, NULL);
    const char *list = describe_list(draft, names);
    size_t count = ways.count;
    free(ways.items);
    return count
               ? draft_advise(draft, "It goes only if you drop all of your dependencies %s.", list)
               : draft_advise(draft, "It is a dependency; %s shows which parts.", draft->why);
}

/* A sentence on the feature that brings the most, or else on all; or nothing. */
static const char *describe_features(const struct draft *draft, const struct package *direct) {
    const char *costliest = NULL;
    uint64_t most_ns = 0;
    VECTOR_FOR_EACH (needed, &direct->needs) {
        const char *feature = package_feature_for(draft->survey->build, direct, *needed);
        uint64_t ns = feature ? package_feature_cost(draft->survey->build, direct, feature) : 0;
        costliest = ns > most_ns ? feature : costliest;
        most_ns = ns > most_ns ? ns : most_ns;
    }
    const char *trial = draft_command(draft, "tune", "--only feature");
    if (costliest)
        return say(draft->arena, " Its feature %s brings crates that cost %s; %s tries without.",
                   quote(draft->arena, costliest), draft_cost(draft, most_ns), trial);
    char *features = package_features(direct->crate);
    bool has_features = features[0];
    const char *list = describe_list(draft, features);
    return has_features
               ? say(draft->arena, " It has the features %s; %s tries it with fewer.", list, trial)
               : "";
}

static bool advise_on_dependency(const struct draft *draft, const struct package *package) {
    const struct package *direct = package_to_drop(package);
    if (!direct)
        return advise_on_shared(draft, package);
    const char *needers = describe_list(draft, package_needers(package));
    describe_manifest_line(draft, direct);
    return draft_advise(draft, "%s. Dropping %s would save %s%s.%s",
                        direct == package ? say(draft->arena, "It is a dependency of %s", needers)
                                          : say(draft->arena, "It comes with your dependency %s",
                                                quote(draft->arena, direct->row.name)),
                        direct == package ? "it" : "that", draft_cost(draft, direct->saving_ns),
                        direct->brings
                            ? say(draft->arena, ", with the %u crate%s that only it brings",
                                  direct->brings, plural(direct->brings))
                            : "",
                        describe_features(draft, direct));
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
    } else if (reaches(draft->finding->row.total_ns, draft->finding->whole_ns,
                       WHOLE_BUILD_PERCENT)) {
        draft_state(draft, "%s spends %s of its %s in %s.%s", quote(draft->arena, crate->title),
                    draft_share(draft, is_mostly_llvm ? crate->backend_ns : crate->frontend_ns),
                    quantity_time(draft->finding->row.total_ns).text,
                    is_mostly_llvm ? "LLVM" : "the front end", draft_largest_part(draft));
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

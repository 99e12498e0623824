/* What findings say of crates, dependencies and the profile. */
#include "profile/analyse/debug_cost.h"
#include "profile/analyse/finding_words.h"
#include "profile/tools/crates.h"
#include "profile/util/paths.h"

#define LEAST_PERCENT 2
#define LEAST_DEBUG_PERCENT 5
#define LONGEST_LIST 80

static const char *list_of(const struct words *words, char *items) {
    AUTO_FREE char *text = items;
    const char *cut = strlen(text) > LONGEST_LIST ? strchr(text + LONGEST_LIST, ',') : NULL;
    return say(words->arena, "%s%s",
               quote(words->arena,
                     say(words->arena, "%.*s", cut ? (int)(cut - text) : (int)strlen(text), text)),
               cut ? " and more" : "");
}

static const char *cost_of(const struct words *words, uint64_t ns) {
    return say(words->arena, "%s (%s)", quantity_time(ns).text,
               quantity_share(ns, words->finding->whole_ns).text);
}

static void point_at_manifest(const struct words *words, const struct package *direct) {
    const struct package *needer = direct->needers.items[0];
    words->finding->line = package_manifest_line(words->analysis->names.build, needer, direct);
    if (words->finding->line)
        words->finding->file = path_below(words->analysis->names.build->directory,
                                          say(words->arena, "%s/Cargo.toml", needer->folder));
}

static void advise_on_dependency(const struct words *words, const struct package *package) {
    const struct package *direct = package_to_drop(package);
    char *features = package_features(direct ? direct->crate : words->unit);
    bool has_features = features[0];
    const char *list = list_of(words, features);
    if (!direct) {
        ADVICE("It is a dependency%s%s; `cargo tree -e features -i %s` shows who asks for each "
               "feature.",
               package->needers.count ? " of " : "",
               package->needers.count ? list_of(words, package_needers(package)) : "",
               package->row.name);
        return;
    }
    point_at_manifest(words, direct);
    const char *name = quote(words->arena, direct->row.name);
    ADVICE("%s. Dropping %s would save %s%s.%s",
           direct == package ? say(words->arena, "It is a dependency of %s",
                                   list_of(words, package_needers(package)))
                             : say(words->arena, "It comes with your dependency %s", name),
           direct == package ? "it" : "that", cost_of(words, direct->saving_ns),
           direct->brings ? say(words->arena, ", with the %u crate%s that only it brings",
                                direct->brings, plural(direct->brings))
                          : "",
           has_features
               ? say(words->arena, " Or turn off what you do not use of its features: %s.", list)
               : "");
}

void words_on_crate(const struct words *words) {
    const struct build_unit *crate = words->unit;
    bool is_mostly_llvm = crate->backend_ns > crate->frontend_ns;
    if (words->name->row.units > 1) {
        SUMMARY("Compiling %s costs %s %s.%s", words->quoted, words->cost, words->where,
                words_largest_part(words));
    } else if (strcmp(crate->crate_kind, CRATE_DOCUMENTATION) == 0) {
        SUMMARY("Documenting %s costs %s.", words->quoted, words->cost);
        ADVICE(
            "rustdoc's own work has no phases here. `cargo doc --no-deps` skips the dependencies.");
        return;
    } else {
        SUMMARY("Compiling %s costs %s, of which %s is in %s.%s", quote(words->arena, crate->title),
                words->cost,
                words_share(words, is_mostly_llvm ? crate->backend_ns : crate->frontend_ns),
                is_mostly_llvm ? "LLVM" : "the front end", words_largest_part(words));
    }
    const struct package *package =
        packages_of(&words->analysis->packages, words->analysis->names.build, crate);
    if (package && package->is_dependency)
        advise_on_dependency(words, package);
    else {
        /* Anything that can be named in it says more. */
        words->finding->saving_ns /= 4;
        ADVICE("%s shows which parts.", words->why);
    }
}

static void on_debug_information(const struct words *words, const struct build *build) {
    const uint64_t *ns = words->analysis->debug_ns;
    const char *profile = NULL;
    VECTOR_FOR_EACH (unit, &build->units)
        profile = !profile && debug_is_full(*unit) ? crates_profile(*unit) : profile;
    SUMMARY("Debug information costs about %s, across all else%s.", cost_of(words, ns[0] + ns[1]),
            ns[0] && ns[1]
                ? say(words->arena, ": %s of it is in dependencies", words_share(words, ns[1]))
                : "");
    if (profile)
        SAVING(ns[0] + ns[1],
               "Set `debug = 0` in `[profile.%s]`, which loses a debugger's variables and a "
               "backtrace's lines. "
               "`debug = \"line-tables-only\"` keeps the lines, and saves three quarters as much; "
               "%s measures it.",
               profile, words_command(words, "tune", ""));
    else
        SAVING(ns[0] + ns[1],
               "Compile without `-g`, which loses a debugger's variables and a backtrace's lines.");
}

static void on_versions(const struct words *words, const struct package *package) {
    const struct package *other = package->other_version;
    SUMMARY("%s is built beside %s, and costs %s with what only it brings.",
            quote(words->arena, package->crate->title), quote(words->arena, other->crate->title),
            cost_of(words, package->saving_ns));
    if (package_to_drop(package))
        point_at_manifest(words, package_to_drop(package));
    SAVING(package->saving_ns, "Move %s to the version that %s has.",
           list_of(words, package_needers(package)), list_of(words, package_needers(other)));
}

static void on_second_build(const struct words *words, const struct package *package) {
    AUTO_FREE char *first = package_features(package->crate);
    AUTO_FREE char *second = package_features(package->second);
    bool differ = strcmp(first, second) != 0;
    SUMMARY("%s is built twice, with %s, and the second time costs %s.",
            quote(words->arena, package->crate->title),
            differ ? "different features" : "different settings",
            cost_of(words, package->second->busy_ns));
    ADVICE("Cargo builds what macros and build scripts need apart, unless its features, its "
           "`opt-level` and "
           "its target are the same. %s shows both.",
           words_command(words, say(words->arena, "why %s", package->row.name), ""));
    words->finding->is_guess = true;
    words->finding->saving_ns = package->second->busy_ns / 4;
}

void finding_words_on_cargo(table *rows, struct build *build, const struct analysis *analysis) {
    uint64_t whole_ns = build_unit_time(build);
    struct words words = {&build->arena, .analysis = analysis};
    uint64_t debug_ns = analysis->debug_ns[0] + analysis->debug_ns[1];
    if (debug_ns >= SHORTEST_FINDING_NS && reaches(debug_ns, whole_ns, LEAST_DEBUG_PERCENT)) {
        words.finding = findings_add(rows, build,
                                     (struct finding){{"debug", .total_ns = debug_ns},
                                                      "profile",
                                                      .whole_ns = whole_ns,
                                                      .cuts_across = true});
        on_debug_information(&words, build);
    }
    VECTOR_FOR_EACH (item, &analysis->packages.all.values) {
        const struct package *package = *item;
        const struct package *other = package->other_version;
        bool is_older = other && package->needers.count && other->needers.count &&
                        strverscmp(package->crate->crate_version, other->crate->crate_version) < 0;
        uint64_t ns = is_older          ? package->saving_ns
                      : package->second ? package->second->busy_ns
                                        : 0;
        if (ns < SHORTEST_FINDING_NS || !reaches(ns, whole_ns, LEAST_PERCENT))
            continue;
        words.finding = findings_add(rows, build,
                                     (struct finding){{package->row.name, .total_ns = ns},
                                                      "dependency",
                                                      .whole_ns = whole_ns,
                                                      .cuts_across = true});
        (is_older ? on_versions : on_second_build)(&words, package);
    }
}

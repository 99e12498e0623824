/* The features of cargo's dependencies: fewer of them, or the same wherever one is built twice. */
#include "profile/buildsys/cargo.h"
#include "profile/buildsys/cargo_features.h"
#include "profile/graph/forecast.h"
#include "profile/toolchain/manifest.h"
#include "profile/tune/confirm.h"
#include "profile/tune/packages.h"
#include "profile/tune/searches.h"

#define MOST_DEPENDENCIES 3
#define MOST_CHECKS 5
/* A guess at the part of a crate's own code that is behind its features. */
#define GATED_SHARE 0.2
/* A few checks, and a build of each side. */
#define BUILDS_FOR_TRIAL 3

#define GATE_NOTE "gated behind the `"

/* A dependency of the user's packages, with the features that it has. */
struct subject {
    const struct package *package;
    struct manifest manifest;
    word_list enabled;
    double predicted_ns;
    bool is_critical;
};

/* Free the items. */
static word_list features_of(struct tuning *tuning, const struct build_unit *crate) {
    AUTO_FREE char *list = package_features(crate);
    word_list features = {0};
    for (char *rest = list, *feature; (feature = strtok_r(rest, ", ", &rest));)
        VECTOR_PUSH(&features, arena_copy(&tuning->arena, feature));
    return features;
}

static const char *joined(struct tuning *tuning, const word_list *words) {
    const char *text = "";
    VECTOR_FOR_EACH (word, words)
        text = say(&tuning->arena, "%s%s%s", text, text[0] ? ", " : "", *word);
    return text;
}

/* Of each package of the user's that needs it. Returns false unless there is one. */
static bool ask_for(struct tuning *tuning, const struct package *package,
                    const struct feature_request *request, edit_list *edits) {
    bool has_asked = false;
    VECTOR_FOR_EACH (needer, &package->needers) {
        const char *folder = package_own_folder(tuning, *needer);
        has_asked |=
            folder && cargo_features_ask(&tuning_first(tuning)->files, folder, request, edits);
    }
    return has_asked;
}

/* Tests and other members may need what the recorded build does not. So a fix for the patches must
 * also leave all of those compiling. */
static void measure(struct tuning *tuning, struct candidate *candidate, const char *price) {
    const char *what = candidate->reason;
    confirm_trade(tuning, candidate);
    if (candidate->status != FIX_VERIFIED)
        return;
    if (candidate->program <= SAMENESS_EQUIVALENT &&
        !cargo_check(&tuning_first(tuning)->files, &candidate->edits, true)) {
        candidate->is_trade = false;
        candidate->status = FIX_CHOSEN;
        candidate->reason = what;
    } else {
        candidate->reason = price;
    }
}

static bool is_spoken_for(const struct tuning *tuning, const edit_list *edits) {
    VECTOR_FOR_EACH (other, &tuning->candidates) {
        if ((*other)->status == FIX_CHOSEN && edits_overlap(&(*other)->edits, edits))
            return true;
    }
    return false;
}

/* Adds what one build of the package has and the other lacks. */
static bool ask_for_both(struct tuning *tuning, const struct package *package, edit_list *edits) {
    word_list sides[] = {features_of(tuning, package->crate), features_of(tuning, package->second)};
    struct feature_request request = {package->row.name, {0}, false};
    for (int side = 0; side < 2; side++) {
        VECTOR_FOR_EACH (feature, &sides[side]) {
            if (!words_have(&sides[!side], *feature))
                VECTOR_PUSH(&request.features, *feature);
        }
    }
    bool has_asked = request.features.count && ask_for(tuning, package, &request, edits);
    free(sides[0].items);
    free(sides[1].items);
    free(request.features.items);
    return has_asked;
}

/* All that needs such a package is built twice too, and an edit pays for those of the user's. */
static void try_building_once(struct tuning *tuning) {
    edit_list edits = {0};
    word_list names = {0};
    struct candidate reached = {0};
    double ns = 0;
    VECTOR_FOR_EACH (item, &tuning_packages(tuning)->all.values) {
        const struct package *package = *item;
        if (!package->second)
            continue;
        ns += tuning->is_for_edits && package->is_dependency ? 0 : (double)package->second->busy_ns;
        if (ask_for_both(tuning, package, &edits)) {
            VECTOR_PUSH(&names, package->row.name);
            package_give_steps(tuning, package, false, &reached);
        }
    }
    const char *list = joined(tuning, &names);
    free(names.items);
    if (!list[0] || !ns || is_spoken_for(tuning, &edits) ||
        (!tuning->is_for_edits && ns < SLIGHTEST_FIX * tuning_build_ns(tuning))) {
        free(edits.items);
        free(reached.steps.items);
        return;
    }
    struct candidate *candidate =
        candidate_open(tuning, FIX_FEATURE, say(&tuning->arena, "one build of %s", list),
                       tuning->is_for_edits ? 0 : ns);
    candidate->edits = edits;
    candidate->steps = reached.steps;
    candidate->is_trade = true;
    candidate->subject = say(&tuning->arena, "Build %s once", list);
    candidate->reason = "all of your packages ask for the same features, so cargo shares one build";
    if (candidate_begin(tuning, candidate, BUILDS_FOR_TRIAL * tuning_build_ns(tuning)))
        measure(tuning, candidate, "crates that gain features may behave otherwise");
}

/* Those that it has now, and would not with only the kept ones. Free the items. */
static word_list lost_with(struct subject *subject, const word_list *kept) {
    word_list left = {0};
    word_list lost = {0};
    VECTOR_FOR_EACH (feature, kept)
        manifest_add_implied(&subject->manifest, *feature, &left);
    VECTOR_FOR_EACH (feature, &subject->enabled) {
        if (!words_have(&left, *feature) && strcmp(*feature, "default") != 0)
            VECTOR_PUSH(&lost, *feature);
    }
    free(left.items);
    return lost;
}

static bool implies(struct subject *subject, const char *feature, const char *other) {
    word_list implied = {0};
    manifest_add_implied(&subject->manifest, feature, &implied);
    bool is_implied = words_have(&implied, other);
    free(implied.items);
    return is_implied;
}

/* Leaves out each that another of them turns on. */
static void keep_outermost(struct subject *subject, word_list *features) {
    for (size_t i = features->count; i-- > 0;) {
        bool is_implied = false;
        VECTOR_FOR_EACH (other, features)
            is_implied |=
                other != &features->items[i] && implies(subject, *other, features->items[i]);
        if (is_implied)
            memmove(&features->items[i], &features->items[i + 1],
                    (--features->count - i) * sizeof *features->items);
    }
}

/* rustc says which feature a missing item is behind. Returns whether it has named a new one. */
static bool keep_named(struct subject *subject, const char *errors, word_list *kept) {
    size_t count = kept->count;
    for (const char *at = errors; (at = strstr(at, GATE_NOTE));) {
        at += strlen(GATE_NOTE);
        VECTOR_FOR_EACH (feature, &subject->enabled) {
            if (strlen(*feature) == strcspn(at, "`") &&
                strncmp(*feature, at, strlen(*feature)) == 0 && !words_have(kept, *feature))
                VECTOR_PUSH(kept, *feature);
        }
    }
    return kept->count > count;
}

static uint64_t cost_of(struct tuning *tuning, const struct subject *subject, const char *feature) {
    return package_feature_cost(&tuning_first(tuning)->clean->build, subject->package, feature);
}

/* Without a word from rustc, it keeps all but the one that brings the most. Returns false if none
 * brings anything. */
static bool keep_all_but_costliest(struct tuning *tuning, struct subject *subject,
                                   word_list *kept) {
    const char *costliest = NULL;
    VECTOR_FOR_EACH (feature, &subject->enabled) {
        if (cost_of(tuning, subject, *feature) >
            (costliest ? cost_of(tuning, subject, costliest) : 0))
            costliest = *feature;
    }
    kept->count = 0;
    for (size_t i = 0; costliest && i < subject->enabled.count; i++) {
        const char *feature = subject->enabled.items[i];
        if (!implies(subject, feature, costliest) && !implies(subject, costliest, feature))
            VECTOR_PUSH(kept, feature);
    }
    return costliest != NULL;
}

/* Gives the candidate its edits. Returns NULL, or what cargo printed. */
static const char *check_with(struct tuning *tuning, struct subject *subject, word_list *kept,
                              struct candidate *candidate) {
    keep_outermost(subject, kept);
    candidate->edits.count = 0;
    ask_for(tuning, subject->package,
            &(struct feature_request){subject->package->row.name, *kept, true}, &candidate->edits);
    return cargo_check(&tuning_first(tuning)->files, &candidate->edits, false);
}

/* It starts from next to none. Returns NULL, or the errors with the most that it has tried. */
static const char *find_fewest(struct tuning *tuning, struct subject *subject, word_list *kept,
                               struct candidate *candidate) {
    VECTOR_FOR_EACH (feature, &subject->enabled) {
        if (MATCHES(*feature, "std", "use[-_]std", "alloc"))
            VECTOR_PUSH(kept, *feature);
    }
    const char *errors = check_with(tuning, subject, kept, candidate);
    for (int checks = 1; errors && checks < MOST_CHECKS && keep_named(subject, errors, kept);
         checks++)
        errors = check_with(tuning, subject, kept, candidate);
    return errors && keep_all_but_costliest(tuning, subject, kept)
               ? check_with(tuning, subject, kept, candidate)
               : errors;
}

static bool changes_anything(struct tuning *tuning, const edit_list *edits) {
    struct build_files *files = &tuning_first(tuning)->files;
    const char *lists[] = {cargo_list_features(files, &(edit_list){0}),
                           cargo_list_features(files, edits)};
    return !lists[0] || !lists[1] || strcmp(lists[0], lists[1]) != 0;
}

static void try_fewer(struct tuning *tuning, struct subject *subject) {
    struct arena *arena = &tuning->arena;
    const char *name = subject->package->row.name;
    edit_list edits = {0};
    if (!ask_for(tuning, subject->package, &(struct feature_request){name, {0}, true}, &edits) ||
        is_spoken_for(tuning, &edits) || !changes_anything(tuning, &edits)) {
        free(edits.items);
        return;
    }
    struct candidate *candidate = candidate_open(
        tuning, FIX_FEATURE, say(arena, "%s with fewer features", name), subject->predicted_ns);
    candidate->edits = edits;
    candidate->is_trade = true;
    /* The settings' trades come later, and must have room for one. */
    double builds = (tuning->is_wanted[FIX_TRADE] ? 2 : 1) * BUILDS_FOR_TRIAL;
    if (!candidate_begin(tuning, candidate, builds * tuning_build_ns(tuning)))
        return;
    word_list kept = {0};
    const char *errors = find_fewest(tuning, subject, &kept, candidate);
    word_list lost = lost_with(subject, &kept);
    keep_outermost(subject, &lost);
    const char *list = joined(tuning, &lost);
    free(kept.items);
    free(lost.items);
    if (tuning->runner->stop)
        return;
    if (errors || !list[0] || !changes_anything(tuning, &candidate->edits)) {
        candidate_reject(tuning, candidate,
                         (struct objection){.reason = "the build needs those that were tried"});
        return;
    }
    candidate->name = say(arena, "%s without %s", name, list);
    candidate->subject = say(arena, "Ask for fewer features of %s", name);
    candidate->reason = say(arena, "nothing uses %s", list);
    package_give_steps(tuning, subject->package, true, candidate);
    measure(tuning, candidate, "it compiles, but may behave otherwise");
}

/* Its keys are their folders. */
static struct map find_critical(struct tuning *tuning) {
    const struct recorded *clean = tuning_first(tuning)->clean;
    struct forecast forecast = {0};
    forecast_make(&forecast, &clean->analysis.jobs, clean->build.cores);
    struct map critical = MAP_OF(bool);
    VECTOR_FOR_EACH (link, &forecast.chain) {
        const struct build_unit *crate = job_crate(link->job);
        const struct package *package =
            crate ? packages_of(tuning_packages(tuning), &clean->build, crate) : NULL;
        for (; package; package = package->dominator)
            map_get(&critical, package->folder);
    }
    free(forecast.chain.items);
    return critical;
}

/* What is on the critical path shortens the wait, and not only the work. */
static int likeliest_first(const void *left, const void *right) {
    const struct subject *a = left;
    const struct subject *b = right;
    int order = COMPARE(b->is_critical, a->is_critical);
    return order ? order : COMPARE(b->predicted_ns, a->predicted_ns);
}

static void try_dependencies(struct tuning *tuning) {
    struct map critical = find_critical(tuning);
    VECTOR(struct subject) subjects = {0};
    VECTOR_FOR_EACH (item, &tuning_packages(tuning)->all.values) {
        const struct package *package = *item;
        if (!package->is_dependency || !package->crate)
            continue;
        struct subject subject = {package, .enabled = features_of(tuning, package->crate),
                                  .is_critical = map_find(&critical, package->folder) != NULL};
        VECTOR_FOR_EACH (feature, &subject.enabled)
            subject.predicted_ns += (double)cost_of(tuning, &subject, *feature);
        if (subject.enabled.count)
            subject.predicted_ns +=
                GATED_SHARE * ((double)package->saving_ns - subject.predicted_ns);
        VECTOR_PUSH(&subjects, subject);
    }
    VECTOR_SORT(&subjects, likeliest_first);
    size_t most = tuning->candidates.count + MOST_DEPENDENCIES;
    VECTOR_FOR_EACH (subject, &subjects) {
        if (tuning->candidates.count < most &&
            subject->predicted_ns >= SLIGHTEST_FIX * tuning_build_ns(tuning)) {
            subject->manifest =
                manifest_read(plan_path(package_folder(tuning, subject->package), "Cargo.toml"));
            try_fewer(tuning, subject);
            manifest_free(&subject->manifest);
        }
        free(subject->enabled.items);
    }
    free(subjects.items);
    map_free(&critical);
}

/* A dependency is built once, whatever is edited. */
void search_features(struct tuning *tuning) {
    try_building_once(tuning);
    if (!tuning->is_for_edits)
        try_dependencies(tuning);
}

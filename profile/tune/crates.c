/* Fixes for cargo: dependencies that nothing uses, the profile's settings, and the linker. */
#include "profile/processes/crates.h"
#include "profile/buildsys/cargo.h"
#include "profile/tune/confirm.h"
#include "profile/tune/searches.h"
#include "profile/util/files.h"
#include "profile/util/source_text.h"
#include <fts.h>

/* What the recording says of the crates. */
struct facts {
    double shared_out_ns; /* LLVM's, on dependencies that have several codegen units. */
    double optimised_host_ns;
    double slow_link_ns;
};

enum reach {
    REACH_HOST,
    REACH_DEPENDENCIES,
    REACH_OWN,
    REACH_LINKS,
    REACH_ALL
};

struct setting {
    enum fix_kind kind;
    enum reach reach;
    const char *table; /* After `profile.NAME`, unless it is the linker's. */
    const char *key;
    const char *value;
    double predicted_ns;
    const char *subject;
    const char *price;
};

static bool is_named_in(struct tuning *tuning, const char *folder, const char *crate) {
    FTS *tree =
        fts_open((char *[]){(char *)view_file(&tuning_first(tuning)->snapshot.view, folder), NULL},
                 FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool is_named = !tree;
    for (FTSENT *entry; !is_named && (entry = fts_read(tree));) {
        AUTO_FREE char *text =
            entry->fts_info == FTS_F && MATCHES(entry->fts_name, "*.rs", "README*")
                ? files_read(entry->fts_path, NULL)
                : NULL;
        is_named = source_has_word(text, crate);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' || files_exist(entry->fts_path, "CACHEDIR.TAG")))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
    return is_named;
}

static const struct package *package_of(struct tuning *tuning, const struct step *step) {
    struct recorded *recorded = &tuning_first(tuning)->recorded;
    return step->kind == STEP_CRATE
               ? packages_of(&recorded->analysis.packages, &recorded->build, step->unit)
               : NULL;
}

static void choose_if_unused(struct tuning *tuning, const struct package *package) {
    struct configuration *first = tuning_first(tuning);
    edit_list edits = {0};
    bool is_unused =
        package->is_dependency && package->crate && package_to_drop(package) == package;
    for (size_t i = 0; is_unused && i < package->needers.count; i++) {
        const char *folder = plan_path(package->needers.items[i]->folder, ".");
        is_unused = path_is_below(first->files.top, plan_path(folder, "Cargo.toml")) &&
                    !is_named_in(tuning, folder, package->row.name) &&
                    cargo_drop(&first->files, folder, package->row.name, &edits);
    }
    if (!is_unused) {
        free(edits.items);
        return;
    }
    struct candidate *candidate =
        candidate_open(tuning, FIX_DEPENDENCY, package->crate->title, (double)package->saving_ns);
    candidate->edits = edits;
    if (!candidate_begin(tuning, candidate, 0))
        return;
    candidate->status = FIX_CHOSEN;
    candidate->subject = say(&tuning->arena, "Drop the unused dependency %s", package->row.name);
    candidate->reason = say(
        &tuning->arena, "no source names it%s",
        package->brings ? say(&tuning->arena, ", and %u more go with it", package->brings) : "");
    VECTOR_FOR_EACH (step, &first->recorded.plan.steps) {
        const struct package *at = package_of(tuning, *step);
        while (at && at != package)
            at = at->dominator;
        if (at)
            VECTOR_PUSH(&candidate->steps, *step);
    }
}

static enum reach reach_of(struct tuning *tuning, const struct step *step) {
    const struct package *package = package_of(tuning, step);
    if (step->unit->kind == UNIT_LINK)
        return REACH_LINKS;
    if (MATCHES(step_crate(step)->crate_kind, "proc macro", CRATE_BUILD_SCRIPT))
        return REACH_HOST;
    return package && package->is_dependency ? REACH_DEPENDENCIES : REACH_OWN;
}

static struct facts find_facts(const struct build *build) {
    struct facts facts = {0};
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        const struct invocation *rustc = &unit->process->invocation;
        double optimising_ns =
            invocation_setting(rustc, "opt-level") ? (double)unit->backend_ns : 0;
        facts.shared_out_ns +=
            unit->is_dependency && !invocation_setting(rustc, "codegen-units") ? optimising_ns : 0;
        facts.optimised_host_ns +=
            MATCHES(unit->crate_kind, "proc macro", CRATE_BUILD_SCRIPT) ? optimising_ns : 0;
        facts.slow_link_ns +=
            unit->kind == UNIT_LINK && !rustc->tool->is_fast ? (double)unit->cpu_ns : 0;
    }
    return facts;
}

static struct candidate *open_setting(struct tuning *tuning, const struct setting *setting) {
    struct configuration *first = tuning_first(tuning);
    if (!tuning->is_wanted[setting->kind] ||
        setting->predicted_ns < SLIGHTEST_FIX * tuning_build_ns(tuning))
        return NULL;
    struct build_change *change = arena_allocate(&tuning->arena, sizeof *change);
    *change = (struct build_change){
        CHANGE_SETTING, .key = setting->key, .value = setting->value,
        .table = setting->kind == FIX_LINKER
                     ? setting->table
                     : say(&tuning->arena, "profile.%s%s",
                           crates_profile(cargo_main_crate(&first->recorded)), setting->table)};
    struct candidate *candidate = candidate_open(
        tuning, setting->kind, cargo_setting_line(&tuning->arena, change), setting->predicted_ns);
    candidate->change = change;
    candidate->subject = setting->subject;
    candidate->reason = setting->price;
    VECTOR_FOR_EACH (step, &first->recorded.plan.steps) {
        if ((*step)->kind == STEP_CRATE &&
            (setting->reach == REACH_ALL || reach_of(tuning, *step) == setting->reach))
            VECTOR_PUSH(&candidate->steps, *step);
    }
    return candidate;
}

/* Flags in a file of cargo's would take the place of others, or be overruled by them. */
static bool has_own_flags(struct configuration *first) {
    const char *text =
        build_files_read(&first->files, plan_path(first->files.top, ".cargo/config.toml"));
    return source_has_word(text, "rustflags") || getenv("RUSTFLAGS") ||
           files_exist(first->files.top, ".cargo/config");
}

/* They are built with all at once, and each is measured on the crates that it alone changes. */
void search_crates(struct tuning *tuning) {
    struct configuration *first = tuning_first(tuning);
    const struct analysis *analysis = &first->recorded.analysis;
    for (size_t i = 0; tuning->is_wanted[FIX_DEPENDENCY] && i < analysis->packages.all.values.count;
         i++)
        choose_if_unused(tuning, analysis->packages.all.values.items[i]);
    struct facts facts = find_facts(&first->recorded.build);
    bool is_debug_larger = (double)analysis->debug_ns[1] > 0.25 * facts.shared_out_ns;
    const struct setting settings[] = {
        {FIX_PROFILE, REACH_HOST, ".build-override", "opt-level", "0", facts.optimised_host_ns,
         "Build macros and scripts without the optimiser",
         "macros and build scripts run more slowly"},
        {FIX_PROFILE, REACH_DEPENDENCIES, ".package.\"*\"", "debug", "false",
         is_debug_larger ? (double)analysis->debug_ns[1] : 0,
         "Leave debug information out of dependencies",
         "a debugger and a backtrace lose the lines and variables of dependencies"},
        {FIX_PROFILE, REACH_DEPENDENCIES, ".package.\"*\"", "codegen-units", "1",
         is_debug_larger ? 0 : 0.25 * facts.shared_out_ns, "Give each dependency one codegen unit",
         "LLVM works on each dependency with one core"},
        {FIX_PROFILE, REACH_OWN, "", "debug", "\"line-tables-only\"",
         0.75 * (double)analysis->debug_ns[0], "Keep only line tables as debug information",
         "a debugger loses your variables, and a backtrace keeps its lines"},
        {FIX_LINKER, REACH_LINKS, "build", "rustflags", "[\"-Clink-arg=-fuse-ld=lld\"]",
         has_own_flags(first) ? 0 : 0.7 * facts.slow_link_ns, "Link with lld",
         "whoever builds it must have lld"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct candidate *candidate = open_setting(tuning, &settings[i]);
        if (candidate && candidate_begin(tuning, candidate, 0))
            candidate->status = FIX_CHOSEN;
    }
}

static double time_in(const struct analysis *analysis, enum cost_kind kind, const char *name) {
    const struct row *row = map_find(&analysis->names.of[kind], name);
    return row ? (double)row->total_ns : 0;
}

void search_crate_trades(struct tuning *tuning) {
    const struct analysis *analysis = &tuning_first(tuning)->recorded.analysis;
    double macros_ns = time_in(analysis, COST_PHASE, SCOPE_PROC_MACRO);
    const struct setting settings[] = {
        {FIX_TRADE, REACH_ALL, "", "debug", "0", 0.25 * (double)analysis->debug_ns[0],
         .price = "a backtrace loses its lines too"},
        {FIX_TRADE, REACH_ALL, "", "lto", "false", time_in(analysis, COST_STAGE, SCOPE_FAT_LTO),
         .price = "the program may run more slowly"},
        {FIX_TRADE, REACH_ALL, ".build-override", "opt-level", "3", macros_ns / 2,
         .price = "macros take longer to build, and run faster"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct candidate *candidate = open_setting(tuning, &settings[i]);
        if (candidate && candidate_begin(tuning, candidate, 2.5 * tuning_build_ns(tuning)))
            confirm_trade(tuning, candidate);
    }
}

/* Cargo's settings: those of the profile, and the linker. */
#include "profile/buildsys/cargo.h"
#include "profile/processes/crates.h"
#include "profile/tune/confirm.h"
#include "profile/tune/packages.h"
#include "profile/tune/searches.h"
#include "profile/util/files.h"
#include "profile/util/source_text.h"
#include "profile/util/spawn.h"

/* A trade takes a build of each side; or beside a warm copy, one build and some edits. */
#define BUILDS_FOR_TRADE 2.5
#define BUILDS_FOR_TIMED_EDITS 1.5

#define DEPENDENCIES ".package.\"*\""

/* What the clean build says of the crates. */
struct facts {
    double shared_out_ns; /* LLVM's, on dependencies that have several codegen units. */
    double optimised_host_ns;
    double slow_link_ns;
    double link_ns;
    bool has_debug; /* These four are of the user's crates. */
    bool is_split;
    bool is_optimised;
    bool is_incremental;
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
    double predicted_ns; /* For a clean build. */
    bool may_shorten_edits;
    const char *subject;
    const char *price;
};

static enum reach reach_of(struct tuning *tuning, const struct step *step) {
    const struct package *package = package_of_step(tuning, step);
    if (step->unit->kind == UNIT_LINK)
        return REACH_LINKS;
    if (MATCHES(step_crate(step)->crate_kind, "proc macro", CRATE_BUILD_SCRIPT))
        return REACH_HOST;
    return package && package->is_dependency ? REACH_DEPENDENCIES : REACH_OWN;
}

static struct facts find_facts(const struct recorded *clean) {
    struct facts facts = {0};
    VECTOR_FOR_EACH (item, &clean->build.units) {
        const struct build_unit *unit = *item;
        const struct invocation *rustc = &unit->process->invocation;
        bool is_host = MATCHES(unit->crate_kind, "proc macro", CRATE_BUILD_SCRIPT);
        double optimising_ns =
            invocation_setting(rustc, "opt-level") ? (double)unit->backend_ns : 0;
        facts.shared_out_ns +=
            unit->is_dependency && !invocation_setting(rustc, "codegen-units") ? optimising_ns : 0;
        facts.optimised_host_ns += is_host ? optimising_ns : 0;
        facts.link_ns += unit->kind == UNIT_LINK ? (double)unit->cpu_ns : 0;
        facts.slow_link_ns +=
            unit->kind == UNIT_LINK && !rustc->tool->is_fast ? (double)unit->cpu_ns : 0;
        if (!build_unit_is_crate(unit) || unit->is_dependency || is_host)
            continue;
        facts.has_debug |= crates_has_debug(unit) && unit->backend_ns;
        facts.is_optimised |= optimising_ns > 0;
        facts.is_split |= invocation_setting(rustc, "split-debuginfo") != NULL;
        facts.is_incremental |= crates_is_incremental(unit);
    }
    return facts;
}

/* An edit's saving is not predicted, since a clean build says little of it. */
static struct candidate *open_setting(struct tuning *tuning, const struct setting *setting) {
    struct configuration *first = tuning_first(tuning);
    if (!tuning->is_wanted[setting->kind] ||
        (tuning->is_for_edits ? !setting->may_shorten_edits
                              : setting->predicted_ns < SLIGHTEST_FIX * tuning_build_ns(tuning)))
        return NULL;
    struct build_change *change = arena_allocate(&tuning->arena, sizeof *change);
    *change = (struct build_change){
        CHANGE_SETTING, .key = setting->key, .value = setting->value,
        .table = setting->kind == FIX_LINKER
                     ? setting->table
                     : say(&tuning->arena, "profile.%s%s",
                           crates_profile(cargo_main_crate(&first->recorded)), setting->table)};
    struct candidate *candidate =
        candidate_open(tuning, setting->kind, cargo_setting_line(&tuning->arena, change),
                       tuning->is_for_edits ? 0 : setting->predicted_ns);
    candidate->change = change;
    candidate->subject = setting->subject;
    candidate->reason = setting->price;
    VECTOR_FOR_EACH (step, &first->clean->plan.steps) {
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
    return source_has_word(text, "rustflags") || source_has_word(text, "linker") ||
           getenv("RUSTFLAGS") || files_exist(first->files.top, ".cargo/config");
}

static bool is_installed(const char *linker) {
    return spawn_succeeds(NULL, LIST(linker, "--version"), "/dev/null");
}

/* mold gains little on lld, which only an edit may notice. */
static struct setting linker_setting(struct tuning *tuning, const struct facts *facts) {
    bool is_free =
        facts->link_ns && tuning->is_wanted[FIX_LINKER] && !has_own_flags(tuning_first(tuning));
    const char *linker = is_free && facts->slow_link_ns && is_installed("ld.lld") ? "lld"
                         : is_free && is_installed("ld.mold")                     ? "mold"
                                                                                  : NULL;
    if (!linker)
        return (struct setting){.kind = FIX_LINKER};
    struct arena *arena = &tuning->arena;
    return (struct setting){FIX_LINKER,
                            REACH_LINKS,
                            "build",
                            "rustflags",
                            say(arena, "[\"-Clink-arg=-fuse-ld=%s\"]", linker),
                            0.7 * facts->slow_link_ns,
                            true,
                            say(arena, "Link with %s", linker),
                            say(arena, "whoever builds it must have %s", linker)};
}

/* They are built with all at once, and each is measured on the crates that it alone changes. */
void search_settings(struct tuning *tuning) {
    struct facts facts = find_facts(tuning_first(tuning)->clean);
    const struct setting settings[] = {
        {FIX_PROFILE, REACH_HOST, ".build-override", "opt-level", "0", facts.optimised_host_ns,
         false, "Build macros and scripts without the optimiser",
         "macros and build scripts run more slowly"},
        {FIX_PROFILE, REACH_DEPENDENCIES, DEPENDENCIES, "codegen-units", "1",
         0.25 * facts.shared_out_ns, false, "Give each dependency one codegen unit",
         "LLVM works on each dependency with one core"},
        linker_setting(tuning, &facts),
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

/* Those that most often save most come first, for a short budget. */
void search_setting_trades(struct tuning *tuning, struct warm_copy *copy) {
    const struct recorded *clean = tuning_first(tuning)->clean;
    const struct analysis *analysis = &clean->analysis;
    struct facts facts = find_facts(clean);
    const double debug_ns[] = {(double)analysis->debug_ns[0], (double)analysis->debug_ns[1]};
    double macros_ns = time_in(analysis, COST_PHASE, SCOPE_PROC_MACRO);
    double lto_ns = time_in(analysis, COST_STAGE, SCOPE_FAT_LTO);
    const struct setting settings[] = {
        {FIX_TRADE, REACH_ALL, "", "incremental", "true", 0, !facts.is_incremental,
         .price = "it takes room, and optimised code may be slower"},
        {FIX_TRADE, REACH_ALL, "", "lto", "false", lto_ns, false,
         .price = "the program may run more slowly"},
        {FIX_TRADE, REACH_ALL, "", "lto", "\"off\"", 0, facts.is_optimised,
         .price = "the program runs more slowly"},
        {FIX_TRADE, REACH_ALL, "", "debug", "0", debug_ns[0] + debug_ns[1], facts.has_debug,
         .price = "no variables in a debugger, no lines in a backtrace"},
        {FIX_TRADE, REACH_ALL, "", "debug", "\"line-tables-only\"",
         0.75 * (debug_ns[0] + debug_ns[1]), facts.has_debug && debug_ns[0],
         .price = "no variables in a debugger"},
        {FIX_TRADE, REACH_ALL, "", "split-debuginfo", "\"unpacked\"", 0,
         facts.has_debug && facts.link_ns && !facts.is_split,
         .price = "a copied program has no debug information"},
        {FIX_TRADE, REACH_DEPENDENCIES, DEPENDENCIES, "debug", "false", debug_ns[1],
         debug_ns[1] && facts.link_ns, .price = "dependencies have no variables or lines"},
        {FIX_TRADE, REACH_ALL, ".build-override", "opt-level", "3", macros_ns / 2,
         macros_ns >= SLIGHTEST_FIX * tuning_build_ns(tuning),
         .price = "macros take longer to build, and run faster"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct candidate *candidate = open_setting(tuning, &settings[i]);
        double builds = copy ? BUILDS_FOR_TIMED_EDITS : BUILDS_FOR_TRADE;
        if (!candidate || !candidate_begin(tuning, candidate, builds * tuning_build_ns(tuning)))
            continue;
        if (copy)
            warm_copy_try(copy, candidate);
        else
            confirm_trade(tuning, candidate);
    }
}

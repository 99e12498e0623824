/* Fixes for cargo: dependencies that nothing uses, the profile's settings, and the linker. */
#include "profile/processes/crates.h"
#include "profile/tune/unused_crates.h"
#include "profile/tune/workspace.h"
#include "profile/util/quantities.h"

#include <math.h>

/* A crate's own checks count as much as the build's once they take this long. */
#define OWN_CHECKS_NS 300e6
/* Standard deviations of a scaled time: of each step by itself, and of all alike. */
#define STEP_NOISE 0.07
#define SHARED_NOISE 0.02

struct trials {
    struct tune *tune;
    struct workspace workspace;
    struct map costs; /* With all that is accepted. */
    double plain_ns;
    double edit_ns; /* 0 if it could not be measured. */
};

/* What the recording says of the crates. */
struct facts {
    double own_ns;
    double dependencies_ns;
    double shared_out_ns; /* LLVM's, on dependencies that have several codegen units. */
    double optimised_host_ns;
    double macros_ns;
    double slow_link_ns;
    double link_time_ns;
};

static struct step_cost total_of(const struct map *costs) {
    struct step_cost total = {0};
    VECTOR_FOR_EACH (item, &costs->values) {
        const struct step_cost *cost = *item;
        total.ns += cost->ns;
        total.wall_ns = fmax(total.wall_ns, fmin(cost->wall_ns, cost->ns));
        total.peak_rss_bytes = cost->peak_rss_bytes > total.peak_rss_bytes ? cost->peak_rss_bytes
                                                                           : total.peak_rss_bytes;
    }
    return total;
}

static void set_price(const struct trials *self, struct tried_fix *fix, int side,
                      const struct map *costs, double edit_ns) {
    struct step_cost total = total_of(costs);
    fix->price.edit_ns[side] = edit_ns;
    fix->price.wall_ns[side] = fmax(total.wall_ns, total.ns / fmax(self->tune->build.cores, 1));
    fix->price.peak_rss_bytes[side] = total.peak_rss_bytes;
}

/* What the machine's times must be multiplied by to be the recording's. */
static double factor_of(const struct trials *self, const struct rebuild *rebuild) {
    double ns[2] = {1, 1};
    VECTOR_FOR_EACH (item, &rebuild->costs.values) {
        const struct step_cost *now = *item;
        const struct step_cost *before = map_find(&self->costs, map_key(&rebuild->costs, now));
        ns[0] += before && now->checking_ns > 0 ? before->checking_ns : 0;
        ns[1] += before && before->checking_ns > 0 ? now->checking_ns : 0;
    }
    return ns[0] / ns[1];
}

/* Returns the costs so far, with those of the steps that ran again in their place, and gives the
 * fix its figures. The load comes and goes, so a large crate goes by its own checks. */
static struct map judge(const struct trials *self, struct tried_fix *fix,
                        const struct rebuild *rebuild) {
    struct map costs = MAP_OF(struct step_cost);
    VECTOR_FOR_EACH (item, &self->costs.values)
        *(struct step_cost *)map_get(&costs, map_key(&self->costs, *item)) =
            *(struct step_cost *)*item;
    double common = factor_of(self, rebuild);
    double after_ns = 0;
    double squares = 0;
    VECTOR_FOR_EACH (item, &rebuild->costs.values) {
        const struct step_cost *now = *item;
        struct step_cost *cost = map_get(&costs, map_key(&rebuild->costs, now));
        double checking_ns = cost->checking_ns > 0 ? cost->checking_ns : now->checking_ns * common;
        double factor = now->checking_ns > 0 ? (checking_ns + OWN_CHECKS_NS * common) /
                                                   (now->checking_ns + OWN_CHECKS_NS)
                                             : common;
        fix->measured_ns += cost->ns - now->ns * factor;
        *cost = (struct step_cost){now->ns * factor, checking_ns, now->wall_ns * factor,
                                   now->peak_rss_bytes, cost->package};
        after_ns += cost->ns;
        squares += cost->ns * cost->ns;
    }
    fix->margin_ns = 2 * hypot(STEP_NOISE * sqrt(squares), SHARED_NOISE * after_ns);
    fix->status = FIX_VERIFIED;
    if (fix->measured_ns <= fix->margin_ns)
        trial_reject(self->tune, fix,
                     fix->measured_ns < -fix->margin_ns ? "it is slower"
                                                        : "it saves no more than the times vary");
    return costs;
}

static double time_edit(struct trials *self, double factor) {
    struct rebuild rebuild = workspace_edit(&self->workspace, &self->tune->settings);
    map_free(&rebuild.costs);
    return rebuild.error ? 0 : rebuild.cpu_ns * factor;
}

static void keep_costs(struct trials *self, struct map costs) {
    map_free(&self->costs);
    self->costs = costs;
}

/* It also shows that the copy builds, and what an edit costs. */
static bool build_plainly(struct trials *self) {
    struct tune *tune = self->tune;
    tune->announce("building a copy of the workspace as it is");
    if (!workspace_copy(&self->workspace))
        return false;
    struct rebuild rebuild = workspace_build(&self->workspace, &tune->settings, true);
    if (rebuild.error && !tune->runner.stop)
        tune->runner.stop = SAY("a copy of the workspace does not build: %s", rebuild.error);
    if (rebuild.costs.values.count > self->costs.values.count)
        tune->runner.stop = "the recorded build was not a clean one";
    if (!tune->runner.stop) {
        double factor = factor_of(self, &rebuild);
        keep_costs(self, judge(self, &(struct tried_fix){0}, &rebuild));
        self->plain_ns = total_of(&self->costs).ns;
        self->edit_ns = time_edit(self, factor);
    }
    map_free(&rebuild.costs);
    return !tune->runner.stop;
}

static bool goes_with(const struct trials *self, const struct step_cost *cost,
                      const struct package *dropped) {
    const struct package *at =
        cost->package ? map_find(&self->tune->analysis.packages.all, cost->package) : NULL;
    while (at && at != dropped)
        at = at->dominator;
    return at != NULL;
}

static bool apply_edits(struct trials *self, size_t count) {
    struct tune *tune = self->tune;
    bool is_applied = true;
    VECTOR_FOR_EACH (edit, &tune->edits)
        is_applied &= workspace_apply(&self->workspace, edit->path,
                                      &(line_edit_list){tune->edits.items, count, count});
    return is_applied;
}

/* The trial shows that it still builds. What it saves is what its packages cost. */
static void try_dropping(struct trials *self, const struct package *package,
                         const struct facts *facts) {
    struct tune *tune = self->tune;
    size_t accepted = tune->edits.count;
    if ((double)package->saving_ns < SLIGHTEST_FIX * self->plain_ns ||
        !unused_crate_find(tune, package, &tune->edits))
        return;
    struct tried_fix *fix =
        trial_open(tune, FIX_DEPENDENCY, package->crate->title, (double)package->saving_ns);
    struct rebuild rebuild = {.error = "its Cargo.toml cannot be copied"};
    bool is_begun = trial_begin(tune, fix, facts->own_ns);
    if (is_begun && apply_edits(self, tune->edits.count))
        rebuild = workspace_build(&self->workspace, &tune->settings, false);
    map_free(&rebuild.costs);
    if (rebuild.error) {
        if (is_begun)
            trial_reject(tune, fix, SAY("without it: %s", rebuild.error));
        apply_edits(self, accepted);
        tune->edits.count = accepted;
        return;
    }
    set_price(self, fix, 0, &self->costs, self->edit_ns);
    VECTOR_FOR_EACH (item, &self->costs.values) {
        struct step_cost *cost = *item;
        if (goes_with(self, cost, package)) {
            fix->measured_ns += cost->ns;
            *cost = (struct step_cost){0};
        }
    }
    set_price(self, fix, 1, &self->costs, self->edit_ns);
    fix->status = FIX_VERIFIED;
    fix->reason = SAY("no source names it%s",
                      package->brings ? SAY(", and %u more go with it", package->brings) : "");
    tune->saved_ns += fix->measured_ns;
}

struct setting {
    enum fix_kind kind;
    const char *line; /* After `profile.NAME.`, unless it is the linker's. */
    double predicted_ns;
    double cost_ns;
    const char *price;
};

static void try_setting(struct trials *self, const struct setting *setting) {
    struct tune *tune = self->tune;
    const char *line = setting->kind == FIX_LINKER
                           ? setting->line
                           : SAY("profile.%s.%s", tune->profile, setting->line);
    struct tried_fix *fix = trial_open(tune, setting->kind, line, setting->predicted_ns);
    double share = total_of(&self->costs).ns / self->plain_ns;
    if (!trial_begin(tune, fix, setting->cost_ns * share + self->edit_ns))
        return;
    VECTOR_PUSH(&tune->settings, line);
    struct rebuild rebuild = workspace_build(&self->workspace, &tune->settings, false);
    if (rebuild.error || !rebuild.costs.values.count) {
        trial_reject(tune, fix, rebuild.error ? rebuild.error : "it changes no command");
        tune->settings.count--;
        map_free(&rebuild.costs);
        return;
    }
    struct map costs = judge(self, fix, &rebuild);
    double edit_ns = time_edit(self, factor_of(self, &rebuild));
    set_price(self, fix, 0, &self->costs, self->edit_ns);
    set_price(self, fix, 1, &costs, edit_ns);
    if (fix->status == FIX_VERIFIED)
        fix->reason = setting->price;
    else if (fix->measured_ns < -fix->margin_ns && edit_ns > 0)
        fix->reason =
            SAY("a clean build costs %s more, and an edit costs %s, from %s",
                quantity_time((uint64_t)-fix->measured_ns).text,
                quantity_time((uint64_t)edit_ns).text, quantity_time((uint64_t)self->edit_ns).text);
    if (fix->status == FIX_VERIFIED && fix->kind != FIX_TRADE) {
        keep_costs(self, costs);
        self->edit_ns = edit_ns;
        tune->saved_ns += fix->measured_ns;
    } else {
        map_free(&costs);
        tune->settings.count--;
    }
    map_free(&rebuild.costs);
}

static double phase_time(const struct tune *tune, enum cost_kind kind, const char *name) {
    const struct row *row = map_find(&tune->analysis.names.of[kind], name);
    return row ? (double)row->total_ns : 0;
}

static struct facts find_facts(const struct tune *tune) {
    struct facts facts = {.macros_ns = phase_time(tune, COST_PHASE, SCOPE_PROC_MACRO),
                          .link_time_ns = phase_time(tune, COST_STAGE, SCOPE_FAT_LTO)};
    VECTOR_FOR_EACH (item, &tune->build.units) {
        const struct build_unit *unit = *item;

        const struct package *package = packages_of(&tune->analysis.packages, &tune->build, unit);
        *(package && package->is_dependency ? &facts.dependencies_ns : &facts.own_ns) +=
            (double)unit->cpu_ns;
        if (unit->is_dependency && !invocation_setting(&unit->process->invocation, "codegen-units"))
            facts.shared_out_ns += invocation_setting(&unit->process->invocation, "opt-level")
                                       ? (double)unit->backend_ns
                                       : 0;
        if (MATCHES(unit->crate_kind, "proc macro", CRATE_BUILD_SCRIPT) &&
            invocation_setting(&unit->process->invocation, "opt-level"))
            facts.optimised_host_ns += (double)unit->backend_ns;
        if (unit->kind == UNIT_LINK && MATCHES(unit->tool, "ld", "*-ld", "*ld.bfd") &&
            !strstr(unit->tool, "lld"))
            facts.slow_link_ns += (double)unit->cpu_ns;
    }
    return facts;
}

static void try_settings(struct trials *self, const struct facts *facts,
                         const bool wanted[FIX_KIND_COUNT]) {
    struct tune *tune = self->tune;
    double own_debug_ns = (double)tune->analysis.debug_ns[0];
    double all_ns = facts->own_ns + facts->dependencies_ns;
    const struct setting settings[] = {
        {FIX_PROFILE, "build-override.opt-level = 0", facts->optimised_host_ns, all_ns,
         "macros and build scripts run more slowly"},
        {FIX_PROFILE, "package.\"*\".debug = false", (double)tune->analysis.debug_ns[1],
         0.7 * all_ns, "a debugger and a backtrace lose the lines and variables of dependencies"},
        {FIX_PROFILE, "debug = \"line-tables-only\"", 0.75 * own_debug_ns, facts->own_ns,
         "a debugger loses your variables, and a backtrace keeps its lines"},
        {FIX_PROFILE, "package.\"*\".codegen-units = 1", 0.25 * facts->shared_out_ns, all_ns,
         "LLVM works on each dependency with one core"},
        {FIX_LINKER, "build.rustflags = [\"-Clink-arg=-fuse-ld=lld\"]", 0.7 * facts->slow_link_ns,
         all_ns, "the program links as before"},
        {FIX_TRADE, "debug = 0", 0.25 * own_debug_ns, facts->own_ns,
         "a backtrace loses its lines too"},
        {FIX_TRADE, "lto = false", facts->link_time_ns, all_ns, "the program may run more slowly"},
        {FIX_TRADE, "build-override.opt-level = 3",
         facts->macros_ns > 0.1 * facts->own_ns ? facts->macros_ns / 2 : 0, 2 * all_ns,
         "macros run faster"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (wanted[settings[i].kind] && settings[i].predicted_ns >= SLIGHTEST_FIX * self->plain_ns)
            try_setting(self, &settings[i]);
    }
}

/* Settings act on each other, and change which crates cargo shares between host and target. */
static void confirm(struct trials *self, const struct map *plain) {
    struct tune *tune = self->tune;
    if (tune->settings.count < 2 || total_of(&self->costs).ns * 1.2 > replayer_room(&tune->runner))
        return;
    tune->announce("building from clean with all that is accepted");
    struct rebuild rebuild = workspace_build(&self->workspace, &tune->settings, true);
    struct tried_fix all = {0};
    struct map costs = judge(&(struct trials){tune, .costs = *plain}, &all, &rebuild);
    /* What no longer runs is saved too. */
    VECTOR_FOR_EACH (cost, &costs.values)
        all.measured_ns +=
            map_find(&rebuild.costs, map_key(&costs, *cost)) ? 0 : ((struct step_cost *)*cost)->ns;
    tune->saved_ns = rebuild.error ? tune->saved_ns : all.measured_ns;
    map_free(&costs);
    map_free(&rebuild.costs);
}

void try_cargo(struct tune *tune, const bool wanted[FIX_KIND_COUNT]) {
    struct trials self = {.tune = tune};
    const char *problem = workspace_find(&self.workspace, tune);
    if (problem) {
        build_warn(&tune->build, NULL, "nothing was tried: %s", problem);
        return;
    }
    self.costs = workspace_recorded_costs(&self.workspace);
    struct facts facts = find_facts(tune);
    if (build_plainly(&self)) {
        struct map plain = judge(&self, &(struct tried_fix){0}, &(struct rebuild){0});
        for (size_t i = 0; wanted[FIX_DEPENDENCY] && i < tune->analysis.packages.all.values.count;
             i++)
            try_dropping(&self, tune->analysis.packages.all.values.items[i], &facts);
        try_settings(&self, &facts, wanted);
        confirm(&self, &plain);
        map_free(&plain);
    }
    map_free(&self.costs);
    free(self.workspace.caches.items);
}

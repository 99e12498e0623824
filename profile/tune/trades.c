/* Fixes that give something up. */
#include "profile/tune/searches.h"
#include "profile/tune/trial.h"
#include <math.h>

/* The compiles that stand for a whole build, as a share of its cost. */
#define SAMPLE 0.15
/* A flag for one source is worth a trial if its work is this much of the unit, and of the build. */
#define LEAST_REMEDY_SHARE 0.15
#define LEAST_REMEDY_OF_BUILD 0.01

struct trade {
    const char *const *flags;
    double share; /* That it is expected to save. */
    const char *name;
    const char *price;
};

/* Measures the flag on some of the compiles, and scales that to all. */
static void try_flag(struct tuning *tuning, const step_list *compiles, struct trade trade) {
    double whole_ns = 0;
    double sample_ns = 0;
    VECTOR_FOR_EACH (step, compiles)
        whole_ns += (*step)->cpu_ns;
    if (whole_ns * trade.share < SLIGHTEST_FIX * tuning_build_ns(tuning))
        return;
    struct trial trial = trial_begin(tuning, tuning_first(tuning));
    trial.leaves_out_links = true;
    for (size_t i = 0; i < compiles->count && sample_ns < SAMPLE * whole_ns;
         i += compiles->count / 4 + 1) {
        trial_add_flags(&trial, compiles->items[i], trade.flags, "");
        sample_ns += compiles->items[i]->cpu_ns;
    }
    struct candidate *candidate =
        candidate_open(tuning, FIX_TRADE, trade.name, whole_ns * trade.share);
    if (candidate_begin(tuning, candidate, 3 * sample_ns) && trial_time(&trial, candidate) &&
        trial_judge(&trial, candidate, 0)) {
        candidate->status = FIX_VERIFIED;
        candidate->reason = trade.price;
    }
    candidate->program = SAMENESS_UNKNOWN;
    candidate->measured_ns *= whole_ns / sample_ns;
    candidate->margin_ns *= whole_ns / sample_ns;
    struct price *prices = candidate->prices;
    prices[SIDE_NEW].edit_ns =
        fmax(prices[SIDE_BASE].edit_ns +
                 (prices[SIDE_NEW].edit_ns - prices[SIDE_BASE].edit_ns) * whole_ns / sample_ns,
             0);
    prices[SIDE_NEW].wall_ns =
        fmax(prices[SIDE_BASE].wall_ns +
                 (prices[SIDE_NEW].wall_ns - prices[SIDE_BASE].wall_ns) * whole_ns / sample_ns,
             0);
    trial_end(&trial);
}

static bool has_variables(const struct step *step) {
    bool has = false;
    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        if (argument.kind == ARGUMENT_DEBUG &&
            MATCHES(argument.words[0], "-g", "-g[0-9]", "-ggdb*", "-gline*"))
            has = MATCHES(argument.words[0], "-g", "-g[23]", "-ggdb", "-ggdb[23]");
    }
    return has;
}

/* The flags that a report's findings advise. */
static void try_remedies(struct tuning *tuning, struct step *step) {
    const struct remedy *remedies = unit_compiler(step->unit)->remedies;
    for (const struct remedy *remedy = remedies; remedy->steps; remedy++) {
        double share = usage_of(&tuning->usage, step)->remedy_shares[remedy - remedies];
        if (!remedy->flags || share < LEAST_REMEDY_SHARE ||
            share * step->cpu_ns < LEAST_REMEDY_OF_BUILD * tuning_build_ns(tuning))
            continue;
        const char *name = "";
        for (const char *const *flag = remedy->flags; *flag; flag++)
            name = say(&tuning->arena, "%s%s ", name, *flag);
        try_flag(tuning, &(step_list){&step, 1, 0},
                 (struct trade){remedy->flags, share,
                                say(&tuning->arena, "%sfor %s", name, step->name), remedy->price});
    }
}

void search_trades(struct tuning *tuning) {
    step_list with_debug = {0};
    struct step *costliest = NULL;
    VECTOR_FOR_EACH (item, &tuning_first(tuning)->sides[SIDE_BASE].plan.steps) {
        struct step *step = *item;
        /* A precompiled header is made for its flags. */
        if (!step->language || step->refusal || step->precompiled || step_precompiles(step))
            continue;
        try_remedies(tuning, step);
        if (has_variables(step))
            VECTOR_PUSH(&with_debug, step);
        if (usage_of(&tuning->usage, step)->spendings.count &&
            (!costliest || step->cpu_ns > costliest->cpu_ns))
            costliest = step;
    }
    try_flag(tuning, &with_debug,
             (struct trade){LIST("-g1"), 0.2, "-g1", "a debugger has lines and no variables"});
    free(with_debug.items);
    if (!costliest)
        return;
    step_list one = {&costliest, 1, 0};
    if (MATCHES(invocation_last(&costliest->invocation, ARGUMENT_OPTIMISATION).value, "[23s]",
                "fast"))
        try_flag(tuning, &one,
                 (struct trade){LIST("-O1"),
                                (double)costliest->unit->backend_ns /
                                    (double)(costliest->unit->cpu_ns + 1) / 3,
                                say(&tuning->arena, "-O1 for %s", costliest->name),
                                "its code may run more slowly"});
}

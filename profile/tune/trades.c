/* Fixes that give something up. They are measured, and left for the user to choose. */
#include "profile/tune/trial.h"

#include <math.h>

/* The compiles that stand for a whole build, as a share of its cost. */
#define SAMPLE 0.15
#define LEAST_SAVING 0.02

/* The last flag that matches, or "". */
static const char *last_flag(const struct compile *compile, const char *const *patterns) {
    const char *last = "";
    VECTOR_FOR_EACH (flag, &compile->members.items[0]->flags)
        last = matches_any(*flag, patterns) ? *flag : last;
    return last;
}

/* Measures the flag on some of the compiles, and scales that to all. */
static void try_flag(struct tune *tune, const compile_list *compiles, const char *flag,
                     double share, const char *name, const char *price) {
    double whole_ns = 0;
    double sample_ns = 0;
    VECTOR_FOR_EACH (compile, compiles)
        whole_ns += (*compile)->cost_ns;
    if (whole_ns * share < LEAST_SAVING * (double)tune->build.cpu_ns)
        return;
    compile_list sample = {0};
    for (size_t i = 0, step = compiles->count / 4 + 1;
         i < compiles->count && sample_ns < SAMPLE * whole_ns; i += step) {
        struct compile *copy = VECTOR_PUSH(&sample, trial_copy(tune, compiles->items[i]));
        copy->extra_flag = flag;
        sample_ns += compiles->items[i]->cost_ns;
    }
    struct tried_fix *fix = trial_open(tune, FIX_TRADE, name, whole_ns * share);
    if (trial_begin(tune, fix, 2 * sample_ns) && trial_time(tune, fix, &sample, NULL)) {
        fix->measured_ns *= whole_ns / sample_ns;
        fix->margin_ns *= whole_ns / sample_ns;
        fix->price.wall_ns[1] =
            fmax(fix->price.wall_ns[0] - fix->measured_ns / fmax(tune->build.cores, 1),
                 fix->price.edit_ns[1]);
        fix->reason = fix->status == FIX_VERIFIED ? price : fix->reason;
    }
    free(sample.items);
}

/* Its gain is in links of objects that only a whole build would make. */
static void suggest_split_dwarf(struct tune *tune) {
    double links_ns = 0;
    VECTOR_FOR_EACH (unit, &tune->build.units)
        links_ns += (*unit)->kind == UNIT_LINK ? (double)(*unit)->cpu_ns : 0;
    if (!tune->relinks.count && links_ns / 2 >= LEAST_SAVING * (double)tune->build.cpu_ns)
        trial_open(tune, FIX_TRADE, "-gsplit-dwarf", links_ns / 2)->reason =
            "it takes a whole build to measure; a debugger then needs the `.dwo` files";
}

void try_trades(struct tune *tune) {
    compile_list all = sources_compiles(tune);
    compile_list with_debug = {0};
    struct compile *costliest = NULL;
    VECTOR_FOR_EACH (item, &all) {
        struct compile *compile = *item;
        /* A precompiled header is made for its flags. */
        if (compile->precompiled)
            continue;
        if (MATCHES(last_flag(compile, LIST("-g", "-g[0-9]", "-ggdb*", "-gline*")), "-g", "-g[23]",
                    "-ggdb", "-ggdb[23]"))
            VECTOR_PUSH(&with_debug, compile);
        if (compile->members.count == 1 && (!costliest || compile->cost_ns > costliest->cost_ns))
            costliest = compile;
    }
    try_flag(tune, &with_debug, "-g1", 0.2, "-g1", "a debugger has lines and no variables");
    if (with_debug.count && !last_flag(with_debug.items[0], LIST("-gsplit-dwarf*"))[0])
        suggest_split_dwarf(tune);
    const struct build_unit *unit = costliest ? costliest->members.items[0]->unit : NULL;
    compile_list one = {&costliest, 1, 0};
    if (unit && MATCHES(last_flag(costliest, LIST("-O*")), "-O[23s]", "-Ofast"))
        try_flag(tune, &one, "-O1", (double)unit->backend_ns / (double)(unit->cpu_ns + 1) / 3,
                 SAY("-O1 for %s", unit->name), "its code may run more slowly");
    if (unit && costliest->members.items[0]->warnings_ns)
        try_flag(tune, &one, "-w",
                 costliest->members.items[0]->warnings_ns / (double)(unit->cpu_ns + 1),
                 SAY("-w for %s", unit->name), "it raises no warnings");
    free(with_debug.items);
    free(all.items);
}

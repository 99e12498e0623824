#include "profile/graph/stall.h"

/* A shorter silence may be a wait for a core, or a program that is being loaded. */
#define SHORTEST_SILENCE_NS 200000000
#define LEAST_DIVISOR 5 /* Of the build. */
/* A process is taken to have slept only if no likely load explains its time. */
#define MOST_LOAD 8

struct sleeper {
    uint64_t own_ns;
    uint64_t silence_ns;
};

static bool slept(const struct process *process, const struct sleeper *sleepers, double slowdown) {
    double load = 2 * slowdown > MOST_LOAD ? 2 * slowdown : MOST_LOAD;
    return !process->unit && !process_outer_unit(process) && process->has_ended &&
           (process->lock ||
            (double)sleepers[process->index].own_ns > load * (double)process->cpu_ns);
}

static int earliest_first(const void *left, const void *right) {
    return COMPARE(((const struct own_span *)left)->start_ns,
                   ((const struct own_span *)right)->start_ns);
}

/* One that was there before the last to begin, such as a `tee`, only waits for that one. */
static void charge(struct sleeper *sleepers, const own_spans *sleeps, uint64_t from_ns,
                   uint64_t until_ns) {
    for (size_t i = sleeps->count; until_ns >= from_ns + SHORTEST_SILENCE_NS && i-- > 0;) {
        const struct own_span *sleep = &sleeps->items[i];
        uint64_t ns = time_less(sleep->end_ns < until_ns ? sleep->end_ns : until_ns,
                                sleep->start_ns > from_ns ? sleep->start_ns : from_ns);
        if (ns >= SHORTEST_SILENCE_NS) {
            sleepers[sleep->process->index].silence_ns += ns;
            until_ns = sleep->start_ns;
        }
    }
}

struct stall stall_find(const struct build *build, own_spans *spans) {
    AUTO_FREE struct sleeper *sleepers = xcalloc(build->processes.count + 1, sizeof *sleepers);
    VECTOR_FOR_EACH (span, spans)
        sleepers[span->process->index].own_ns += span->end_ns - span->start_ns;
    VECTOR_SORT(spans, earliest_first);
    double slowdown = build_slowdown(build);
    own_spans sleeps = {0};
    uint64_t busy_until_ns = 0;
    VECTOR_FOR_EACH (span, spans) {
        if (!slept(span->process, sleepers, slowdown)) {
            charge(sleepers, &sleeps, busy_until_ns, span->start_ns);
            busy_until_ns = span->end_ns > busy_until_ns ? span->end_ns : busy_until_ns;
        } else if (span->end_ns - span->start_ns >= SHORTEST_SILENCE_NS) {
            VECTOR_PUSH(&sleeps, *span);
        }
    }
    charge(sleepers, &sleeps, busy_until_ns, build->wall_ns);
    free(sleeps.items);

    struct stall longest = {0};
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        uint64_t ns = sleepers[process->index].silence_ns;
        /* One whose sleep was measured has it among the tools. */
        ns = process->lock         ? (ns < process->lock_ns ? ns : process->lock_ns)
             : process->waiting_ns ? 0
                                   : time_less(ns, (uint64_t)(slowdown * (double)process->cpu_ns));
        if (ns > longest.ns && ns >= build->wall_ns / LEAST_DIVISOR)
            longest = (struct stall){process, ns, process->first_child ? ns : 0};
    }
    return longest;
}

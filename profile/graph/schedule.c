#include "profile/graph/schedule.h"
#include "profile/model/memory_use.h"

/* A build tool pauses between any two jobs. A pause of less than this share of the build is not
 * worth a step of its own, and goes to the job before it. */
#define SHORTEST_PAUSE_DIVISOR 200
#define DEEPEST_RECURSION 256

struct change {
    uint64_t time_ns;
    int jobs;
};
typedef VECTOR(struct change) change_list;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Such as a `tee` that the build's output is piped through. */
static bool only_waits(const struct process *process) {
    return !process->unit && !process->first_child && process->wall_ns > PIPE_DELAY_NS &&
           process->cpu_ns < process->wall_ns / 20;
}

static void add_own_spans(const struct process *process, own_spans *spans) {
    uint64_t from_ns = process->start_ns;
    for (const struct process *child = process->first_child;; child = child->next_sibling) {
        uint64_t until_ns =
            child ? smaller(child->start_ns, process_end(process)) : process_end(process);
        if (until_ns > from_ns)
            VECTOR_PUSH(spans, (struct own_span){process, from_ns, until_ns});
        if (!child)
            return;
        from_ns = process_end(child) > from_ns ? process_end(child) : from_ns;
    }
}

static void add_jobs(struct schedule *schedule, const struct build *build, change_list *changes) {
    own_spans spans = {0};
    VECTOR_FOR_EACH (process, &build->processes)
        add_own_spans(*process, &spans);
    VECTOR_FOR_EACH (span, &spans) {
        if (only_waits(span->process))
            continue;
        schedule->job_ns += span->end_ns - span->start_ns;
        VECTOR_PUSH(changes, (struct change){span->start_ns, 1});
        VECTOR_PUSH(changes, (struct change){span->end_ns, -1});
    }
    /* A job that waits for memory leaves no core to be filled. */
    VECTOR_FOR_EACH (process, &build->processes) {
        if (!process_was_held(*process))
            continue;
        VECTOR_PUSH(changes, (struct change){process_arrival(*process), 1});
        VECTOR_PUSH(changes, (struct change){(*process)->start_ns, -1});
    }
    schedule->stall = stall_find(build, &spans);
    free(spans.items);
}

static void add_threads(struct schedule *schedule, const struct build_unit *unit,
                        change_list *changes) {
    VECTOR_FOR_EACH (span, &unit->thread_spans) {
        uint64_t start_ns =
            smaller(unit->process->start_ns + span->start_ns, process_end(unit->process));
        uint64_t end_ns = smaller(start_ns + span->duration_ns, process_end(unit->process));
        VECTOR_PUSH(changes, (struct change){start_ns, span->threads});
        VECTOR_PUSH(changes, (struct change){end_ns, -span->threads});
        schedule->job_ns = span->threads > 0 ? schedule->job_ns + end_ns - start_ns
                                             : time_less(schedule->job_ns, end_ns - start_ns);
    }
}

static bool runs_under_same_tool(const struct process *process, const char *tool) {
    int level = 0;
    for (const struct process *at = process->parent; at && level++ < DEEPEST_RECURSION;
         at = at->parent) {
        if (strcmp(process_name(at), tool) == 0)
            return true;
    }
    return false;
}

/* `totals_ns` has each process's time with its descendants'. */
static void add_tool(struct schedule *schedule, const struct process *process,
                     const uint64_t *totals_ns) {
    const char *name = process_name(process);
    struct tool_row *tool = row_get(&schedule->tools, name);
    tool->row.count++;
    tool->row.total_ns += runs_under_same_tool(process, name) ? 0 : totals_ns[process->index];
    tool->row.self_ns += process->cpu_ns + process->waiting_ns;
    tool->cpu_ns += process->cpu_ns;
    if (!process->unit && !process->is_superseded && !process_outer_unit(process))
        tool->outside_units_ns += process->cpu_ns + process->waiting_ns;
    schedule->all_tools_ns += process->cpu_ns + process->waiting_ns;
}

static int in_time_order(const void *left, const void *right) {
    return COMPARE(((const struct change *)left)->time_ns, ((const struct change *)right)->time_ns);
}

static void measure_idleness(struct schedule *schedule, change_list *changes, int cores) {
    VECTOR_SORT(changes, in_time_order);
    uint64_t since_ns = 0;
    int jobs = 0;
    VECTOR_FOR_EACH (change, changes) {
        if (jobs < cores) {
            schedule->underused_ns += change->time_ns - since_ns;
            struct idle_span span = {since_ns, change->time_ns, jobs > 0 ? cores - jobs : cores};
            schedule->idle_core_ns += (span.end_ns - span.start_ns) * (uint64_t)span.cores;
            VECTOR_PUSH(&schedule->idle_spans, span);
        }
        since_ns = change->time_ns;
        jobs += change->jobs;
    }
}

/* A time at which a job may have let another start. */
struct release {
    const struct process *job;
    uint64_t time_ns;
};
typedef VECTOR(struct release) release_list;

/* Cargo starts a crate once those that it needs have written their metadata. */
static void add_releases(release_list *releases, const struct process *job) {
    const struct build_unit *unit = job->unit;
    VECTOR_PUSH(releases, (struct release){job, process_end(job)});
    if (unit && unit->metadata_ns && unit->metadata_ns < job->wall_ns &&
        strcmp(unit->crate_kind, "library") == 0)
        VECTOR_PUSH(releases, (struct release){job, job->start_ns + unit->metadata_ns});
}

static int earliest_first(const void *left, const void *right) {
    return COMPARE(((const struct release *)left)->time_ns,
                   ((const struct release *)right)->time_ns);
}

/* The path is found from its end, and so stored backwards at first. */
struct tracer {
    struct schedule *schedule;
    uint64_t shortest_pause_ns;
    uint64_t reached_ns; /* The time from here on is accounted for. */
};

static void add_step(struct tracer *tracer, const struct process *process, uint64_t start_ns) {
    const char *name = process->unit ? process->unit->name : process_name(process);
    uint64_t total_ns = time_less(tracer->reached_ns, start_ns);
    tracer->reached_ns -= total_ns;
    VECTOR_PUSH(&tracer->schedule->path,
                (struct path_step){{.name = name, .total_ns = total_ns, .subject = process},
                                   tracer->reached_ns,
                                   false});
}

static void add_pause(struct tracer *tracer, const struct process *parent, uint64_t start_ns) {
    if (parent && time_less(tracer->reached_ns, start_ns) > tracer->shortest_pause_ns)
        add_step(tracer, parent, start_ns);
}

/* Where the recording has no dependencies, each job is taken to have waited for the one that ended
 * last before it began. Takes the list. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void trace_back(struct tracer *tracer, const struct process *parent, release_list jobs,
                       int depth) {
    VECTOR_SORT(&jobs, earliest_first);
    uint64_t deadline_ns = parent ? process_end(parent) : UINT64_MAX;
    for (size_t i = jobs.count; i-- > 0;) {
        const struct process *job = jobs.items[i].job;
        uint64_t end_ns = jobs.items[i].time_ns;
        /* A daemon that was left running held nothing up. */
        if (end_ns > deadline_ns ||
            (parent && parent->has_ended && !job->has_ended && !job->unit && !job->first_child))
            continue;
        if (i > 0 && only_waits(job) && end_ns - jobs.items[i - 1].time_ns < PIPE_DELAY_NS)
            continue;
        /* A driver's pause between two steps of a unit belongs to the unit. */
        if (!job->next_step)
            add_pause(tracer, parent, end_ns);
        release_list children = {0};
        for (struct process *child = job->first_child;
             child && !job->unit && depth < DEEPEST_RECURSION; child = child->next_sibling)
            add_releases(&children, child);
        if (children.count)
            trace_back(tracer, job, children, depth + 1);
        else
            add_step(tracer, job, job->start_ns);
        deadline_ns = job->start_ns;
    }
    if (parent)
        add_pause(tracer, parent, parent->start_ns);
    free(jobs.items);
}

/* Turns the path forward, and joins the steps of one unit, such as gcc's compiler and assembler. */
static void finish_path(struct schedule *schedule, uint64_t lead_ns) {
    __typeof__(schedule->path) forward = {0};
    for (size_t i = schedule->path.count; i-- > 0;) {
        struct path_step step = schedule->path.items[i];
        struct path_step *last = forward.count ? &forward.items[forward.count - 1] : NULL;
        const struct build_unit *unit = ((const struct process *)step.row.subject)->unit;
        if (last && unit && unit == ((const struct process *)last->row.subject)->unit)
            last->row.total_ns += step.row.total_ns;
        else
            VECTOR_PUSH(&forward, step);
    }
    if (forward.count) {
        forward.items[0].start_ns = 0;
        forward.items[0].row.total_ns += lead_ns;
    }
    free(schedule->path.items);
    schedule->path = forward;
}

static void add_gap(struct schedule *schedule, const struct process *beside, uint64_t from_ns,
                    uint64_t until_ns) {
    const struct process *runner = beside->parent ? beside->parent : beside;
    VECTOR_PUSH(&schedule->path, (struct path_step){{.name = process_name(runner),
                                                     .total_ns = until_ns - from_ns,
                                                     .subject = runner},
                                                    from_ns,
                                                    true});
}

/* The job's command may be a shell around the one that waited. Returns how far the path reaches. */
static uint64_t add_hold(struct schedule *schedule, const struct process *job, uint64_t from_ns) {
    const struct process *held = job;
    while (held && !process_was_held(held))
        held = held->first_child;
    if (!held || held->start_ns <= from_ns)
        return from_ns;
    add_gap(schedule, job, from_ns, held->start_ns);
    schedule->path.items[schedule->path.count - 1].row.name = "(held back for lack of memory)";
    return held->start_ns;
}

/* The jobs of the chain as they ran, with the times between them. */
static void follow_chain(struct schedule *schedule, const struct build *build) {
    uint64_t reached_ns = 0;
    const struct chain_link *end = schedule->forecast.chain.items + schedule->forecast.chain.count;
    VECTOR_FOR_EACH (link, &schedule->forecast.chain) {
        const struct process *process = link->job->process;
        if (process_arrival(process) > reached_ns + build->wall_ns / SHORTEST_PAUSE_DIVISOR) {
            add_gap(schedule, process, reached_ns, process_arrival(process));
            reached_ns = process_arrival(process);
        }
        reached_ns = add_hold(schedule, process, reached_ns);
        uint64_t until_ns = process_end(process);
        const struct process *subject = process;
        VECTOR_FOR_EACH (unit, &link->job->units) {
            subject = (*unit)->name == link->job->name ? (*unit)->process : subject;
            until_ns = link->is_metadata && (*unit)->metadata_ns
                           ? (*unit)->process->start_ns + (*unit)->metadata_ns
                           : until_ns;
        }
        until_ns =
            smaller(until_ns, link + 1 < end ? link[1].job->process->start_ns : build->wall_ns);
        if (link + 1 == end && build->wall_ns <= until_ns + build->wall_ns / SHORTEST_PAUSE_DIVISOR)
            until_ns = build->wall_ns;
        VECTOR_PUSH(&schedule->path,
                    (struct path_step){{.name = link->job->name,
                                        .total_ns = time_less(until_ns, reached_ns),
                                        .subject = subject},
                                       reached_ns,
                                       false});
        reached_ns += time_less(until_ns, reached_ns);
        if (link + 1 == end && reached_ns < build->wall_ns)
            add_gap(schedule, process, reached_ns, build->wall_ns);
    }
}

void schedule_analyse(struct schedule *schedule, struct build *build,
                      const struct job_graph *graph) {
    *schedule = (struct schedule){.tools = MAP_OF(struct tool_row)};
    change_list changes = {0};
    release_list roots = {0};
    AUTO_FREE uint64_t *totals_ns = xcalloc(build->processes.count + 1, sizeof *totals_ns);
    for (size_t i = build->processes.count; i-- > 0;) {
        const struct process *process = build->processes.items[i];
        totals_ns[i] += process->cpu_ns + process->waiting_ns;
        if (process->parent)
            totals_ns[process->parent->index] += totals_ns[i];
    }
    add_jobs(schedule, build, &changes);
    VECTOR_FOR_EACH (process, &build->processes) {
        add_tool(schedule, *process, totals_ns);
        if (!(*process)->parent)
            add_releases(&roots, *process);
    }
    VECTOR_FOR_EACH (unit, &build->units)
        add_threads(schedule, *unit, &changes);
    measure_idleness(schedule, &changes, (int)build->cores);
    free(changes.items);

    reasons_find(&schedule->reasons, build, graph);
    forecast_make(&schedule->forecast, graph, build->cores);
    if (schedule->forecast.chain.count) {
        follow_chain(schedule, build);
        free(roots.items);
        return;
    }
    struct tracer tracer = {schedule, build->wall_ns / SHORTEST_PAUSE_DIVISOR, build->wall_ns};
    trace_back(&tracer, NULL, roots, 0);
    finish_path(schedule, tracer.reached_ns);
}

void schedule_free(struct schedule *schedule) {
    map_free(&schedule->tools);
    free(schedule->path.items);
    free(schedule->idle_spans.items);
    free(schedule->forecast.chain.items);
    reasons_free(&schedule->reasons);
}

uint64_t schedule_idle_time(const struct schedule *schedule, const struct build *build) {
    return build->cores ? time_less(schedule->idle_core_ns + schedule->stall.job_ns,
                                    build->cores * schedule->stall.ns) /
                              build->cores
                        : 0;
}

#include "profile/graph/forecast.h"

#include "profile/util/heap.h"

/* rustc's default for a crate that is not incremental. */
#define CODEGEN_UNITS 16

struct task {
    const struct job *job;
    uint64_t ns;
    VECTOR(uint32_t) followers; /* They come later. */
    uint32_t needs;
    uint64_t tail_ns; /* The longest chain that starts with it. */
    uint32_t next;    /* In that chain, or 0. */
};

struct plan {
    VECTOR(struct task) tasks;
    uint32_t (*ends)[2]; /* For each job, its last task and the one that writes its metadata. */
};

static void follow(struct plan *plan, uint32_t earlier, uint32_t later) {
    VECTOR_PUSH(&plan->tasks.items[earlier].followers, later);
    plan->tasks.items[later].needs++;
}

static uint32_t add_task(struct plan *plan, const struct job *job, uint64_t ns) {
    VECTOR_PUSH(&plan->tasks, (struct task){job, .ns = ns});
    return (uint32_t)plan->tasks.count - 1;
}

/* A crate is its front end up to the metadata, its codegen units, and the rest. What links it needs
 * all of those that it needs, and of theirs in turn, so an empty task stands for that. */
static void add_crate(struct plan *plan, const struct job *job, const struct build_unit *crate,
                      uint32_t first) {
    uint64_t back_ns = crate->backend_ns < job->busy_ns ? crate->backend_ns : job->busy_ns;
    uint64_t front_ns = job->busy_ns - back_ns;
    double share = crate->metadata_ns && crate->metadata_ns < crate->wall_ns
                       ? (double)crate->metadata_ns / (double)crate->wall_ns
                       : 1;
    uint64_t early_ns = (uint64_t)(share * (double)job->busy_ns);
    early_ns = early_ns < crate->frontend_ns ? early_ns : crate->frontend_ns;
    plan->tasks.items[first].ns = early_ns = early_ns < front_ns ? early_ns : front_ns;
    size_t threads = 0;
    VECTOR_FOR_EACH (span, &crate->thread_spans)
        threads += span->threads > 0;
    /* A codegen unit is optimised, and then generated. */
    threads = threads / 2 < 1 ? 1 : threads / 2 < CODEGEN_UNITS ? threads / 2 : CODEGEN_UNITS;
    for (size_t i = 0; i < threads; i++)
        follow(plan, first, add_task(plan, job, back_ns / threads));
    uint32_t rest = add_task(plan, job, front_ns - early_ns);
    follow(plan, first, rest);
    uint32_t last = add_task(plan, job, 0);
    for (uint32_t task = first + 1; task < last; task++)
        follow(plan, task, last);
    VECTOR_FOR_EACH (need, &job->needs)
        follow(plan, plan->ends[need->job->index][0], last);
}

static void make_plan(struct plan *plan, const struct job_graph *graph, bool with_guesses) {
    plan->ends = xcalloc(graph->jobs.count + 1, sizeof *plan->ends);
    VECTOR_FOR_EACH (item, &graph->jobs) {
        const struct job *job = *item;
        uint32_t first = add_task(plan, job, job->busy_ns);
        VECTOR_FOR_EACH (need, &job->needs)
            follow(plan, plan->ends[need->job->index][need->is_metadata], first);
        if (with_guesses && job->held_by)
            follow(plan, plan->ends[job->held_by->index][0], first);
        const struct build_unit *crate = NULL;
        VECTOR_FOR_EACH (unit, &job->units)
            crate = build_unit_is_crate(*unit) ? *unit : crate;
        if (crate)
            add_crate(plan, job, crate, first);
        plan->ends[job->index][0] = (uint32_t)plan->tasks.count - 1;
        plan->ends[job->index][1] = first;
    }
    for (size_t i = plan->tasks.count; i-- > 0;) {
        struct task *task = &plan->tasks.items[i];
        VECTOR_FOR_EACH (follower, &task->followers) {
            if (!task->next ||
                plan->tasks.items[*follower].tail_ns > plan->tasks.items[task->next].tail_ns)
                task->next = *follower;
        }
        task->tail_ns = task->ns + (task->next ? plan->tasks.items[task->next].tail_ns : 0);
    }
}

/* Each free core takes the ready task that began first in the recording, or else that with the
 * longest chain. */
static uint64_t simulate(const struct plan *plan, unsigned cores, bool longest_first) {
    struct task *tasks = plan->tasks.items;
    AUTO_FREE uint32_t *needs = xcalloc(plan->tasks.count + 1, sizeof *needs);
    heap ready = {0};
    heap running = {0};
#define RANK(index) \
    (longest_first ? -(int64_t)(tasks[index].tail_ns & INT64_MAX) : (int64_t)(index))
    for (uint32_t i = 0; i < plan->tasks.count; i++) {
        needs[i] = tasks[i].needs;
        if (!needs[i])
            heap_push(&ready, RANK(i), &tasks[i]);
    }
    uint64_t now_ns = 0;
    while (running.count || (cores && ready.count)) {
        while (running.count < cores && ready.count) {
            struct task *task = heap_pop(&ready).item;
            heap_push(&running, (int64_t)((now_ns + task->ns) & INT64_MAX), task);
        }
        struct heap_entry next = heap_pop(&running);
        const struct task *ended = next.item;
        now_ns = (uint64_t)next.key;
        VECTOR_FOR_EACH (follower, &ended->followers) {
            if (--needs[*follower] == 0)
                heap_push(&ready, RANK(*follower), &tasks[*follower]);
        }
    }
    free(ready.items);
    free(running.items);
    return now_ns;
}

/* A build tool does some of its work before any job, and the rest beside them. More cores do not
 * make its own process quicker. */
static uint64_t predict(const struct plan *plan, const struct job_graph *graph, unsigned cores,
                        bool longest_first) {
    uint64_t first_ns = graph->jobs.items[0]->process->start_ns;
    uint64_t lead_ns = first_ns < graph->tools_ns ? first_ns : graph->tools_ns;
    uint64_t ns =
        lead_ns + (graph->tools_ns - lead_ns) / cores + simulate(plan, cores, longest_first);
    return ns > graph->longest_tool_ns ? ns : graph->longest_tool_ns;
}

static void free_plan(struct plan *plan) {
    VECTOR_FOR_EACH (task, &plan->tasks)
        free(task->followers.items);
    free(plan->tasks.items);
    free(plan->ends);
    *plan = (struct plan){0};
}

static void find_chain(struct forecast *forecast, const struct plan *plan) {
    const struct task *tasks = plan->tasks.items;
    const struct task *task = tasks;
    if (!task)
        return;
    VECTOR_FOR_EACH (other, &plan->tasks)
        task = other->tail_ns > task->tail_ns ? other : task;
    forecast->chain_ns = task->tail_ns;
    for (const struct job *last = NULL; task; task = task->next ? &tasks[task->next] : NULL) {
        if (task->job != last && task->ns)
            VECTOR_PUSH(&forecast->chain, (struct chain_link){last = task->job, false, 0});
        if (task->ns)
            forecast->chain.items[forecast->chain.count - 1].ns += task->ns;
        if (last && task->job == last)
            forecast->chain.items[forecast->chain.count - 1].is_metadata =
                task->next && (uint32_t)(task - tasks) == plan->ends[last->index][1] &&
                plan->ends[last->index][0] != plan->ends[last->index][1];
    }
}

void forecast_make(struct forecast *forecast, const struct job_graph *graph, unsigned cores) {
    *forecast = (struct forecast){0};
    if (!graph->jobs.count)
        return;
    struct plan plan = {0};
    cores = cores ? cores : 1;
    make_plan(&plan, graph, false);
    find_chain(forecast, &plan);
    forecast->by_files_alone_ns = predict(&plan, graph, cores, false);
    free_plan(&plan);
    make_plan(&plan, graph, true);
    unsigned used = graph->most_at_once < cores ? graph->most_at_once : cores;
    forecast->as_it_ran_ns = predict(&plan, graph, used ? used : 1, false);
    for (unsigned i = 0; i < FORECAST_COUNT; i++)
        forecast->wall_ns[i] = predict(&plan, graph, 1U << i, false);
    forecast->on_own_cores_ns = predict(&plan, graph, cores, false);
    forecast->on_twice_the_cores_ns = predict(&plan, graph, 2 * cores, false);
    forecast->in_best_order_ns = predict(&plan, graph, cores, true);
    free_plan(&plan);
}

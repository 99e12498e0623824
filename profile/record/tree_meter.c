#include "profile/record/tree_meter.h"

#include "include/resident.h"
#include "include/times.h"

/* What the kernel keeps for a process: its stack, its descriptors and its page tables. */
#define KERNEL_BYTES (128 << 10)
#define PAGE_TABLE_DIVISOR 512
#define DEEPEST_TREE 256

struct meter {
    struct metered_job *jobs;
    size_t count;
    struct tree_reading reading;
};

/* What a process hands down to its children. */
struct level {
    struct meter *meter;
    struct metered_job *job; /* Or NULL. */
    struct resident parent;
    int depth;
    bool has_child;
};

bool tree_meter_works(void) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getpid(), getpid());
    return access(path, R_OK) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void visit(void *context, pid_t pid) {
    struct level *outer = context;
    struct meter *meter = outer->meter;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    struct resident own = resident_read(path);
    struct level level = {meter, outer->job, own, outer->depth + 1, false};
    outer->has_child = true;
    for (struct metered_job *job = meter->jobs; job < meter->jobs + meter->count; job++) {
        if (job->keeper == pid) {
            *job = (struct metered_job){pid, true, 0};
            level.job = job;
            level.parent = (struct resident){0};
        }
    }
    if (level.depth < DEEPEST_TREE)
        resident_visit_children(pid, visit, &level);
    /* A keeper shares its pages with its child, as a child of vfork does with its parent. */
    bool is_shared = level.job != outer->job ? level.has_child
                                             : own.own_bytes == outer->parent.own_bytes &&
                                                   own.mapped_bytes == outer->parent.mapped_bytes;
    *(outer->job ? &outer->job->bytes : &meter->reading.other_bytes) +=
        KERNEL_BYTES + (is_shared ? 0 : own.own_bytes + own.own_bytes / PAGE_TABLE_DIVISOR);
    if (own.mapped_bytes > meter->reading.mapped_bytes)
        meter->reading.mapped_bytes = own.mapped_bytes;
    clockid_t clock;
    if (outer->job && clock_getcpuclockid(pid, &clock) == 0)
        meter->reading.jobs_cpu_ns += clock_ns(clock);
}

struct tree_reading tree_meter_read(struct metered_job *jobs, size_t count) {
    struct meter meter = {jobs, count, {0}};
    for (size_t i = 0; i < count; i++)
        jobs[i].is_measured = false;
    visit(&(struct level){.meter = &meter}, getpid());
    /* A cache's server has left the tree, and runs compilers all the same. */
    for (size_t i = 0; i < count; i++) {
        if (!jobs[i].is_measured)
            visit(&(struct level){.meter = &meter}, jobs[i].keeper);
    }
    return meter.reading;
}

#include "profile/model/memory_use.h"

#include "profile/util/heap.h"

#include <signal.h>

#define RESERVE_DIVISOR 12
#define RESERVE_BYTES (16 << 20)
#define LARGEST_RESERVE_DIVISOR 4
/* Between a link and its driver stand collect2 and perhaps a script. */
#define FARTHEST_KEEPER 3

struct change {
    uint64_t time_ns;
    int64_t bytes;
    const struct process *starter; /* NULL unless the process starts with it. */
};
typedef VECTOR(struct change) change_list;

static uint64_t own_peak(const struct process *process) {
    for (const struct process *at = process_next(process, process);
         at && process->peak_has_children; at = process_next(process, at)) {
        /* The kernel's figures for one process differ a little. */
        if (at->peak_rss_bytes >= process->peak_rss_bytes - process->peak_rss_bytes / 16)
            return 0;
    }
    return time_less(process->peak_rss_bytes, process->mapped_bytes);
}

/* What it has beyond its last step, it may have had from then on. */
static uint64_t bytes_of_step(const struct process *process, size_t index, uint64_t peak_bytes) {
    uint64_t bytes = index + 1 < process->memory_steps.count
                         ? process->memory_steps.items[index].own_bytes
                         : peak_bytes;
    return bytes < peak_bytes ? bytes : peak_bytes;
}

static uint64_t time_of_step(const struct process *process, size_t index) {
    uint64_t ns =
        index ? time_less(process->memory_steps.items[index].epoch_ns, process->start_epoch_ns) : 0;
    return process->start_ns + (ns < process->wall_ns ? ns : time_less(process->wall_ns, 1));
}

static void add_changes(change_list *changes, const struct process *process) {
    uint64_t peak_bytes = process->wall_ns ? own_peak(process) : 0;
    uint64_t last_bytes = 0;
    for (size_t i = 0; peak_bytes && (!i || i < process->memory_steps.count); i++) {
        uint64_t bytes = bytes_of_step(process, i, peak_bytes);
        VECTOR_PUSH(changes, (struct change){time_of_step(process, i),
                                             (int64_t)(bytes - last_bytes), i ? NULL : process});
        last_bytes = bytes;
    }
    if (peak_bytes)
        VECTOR_PUSH(changes, (struct change){process_end(process), -(int64_t)peak_bytes, NULL});
}

static uint64_t bytes_at(const struct process *process, uint64_t time_ns) {
    if (time_ns < process->start_ns || time_ns >= process_end(process))
        return 0;
    size_t index = 0;
    while (index + 1 < process->memory_steps.count && time_of_step(process, index + 1) <= time_ns)
        index++;
    return bytes_of_step(process, index, own_peak(process));
}

static int in_time_order(const void *left, const void *right) {
    return COMPARE(((const struct change *)left)->time_ns, ((const struct change *)right)->time_ns);
}

/* Takes the changes. */
static memory_curve sum_changes(change_list changes, bool with_mapped) {
    VECTOR_SORT(&changes, in_time_order);
    memory_curve curve = {0};
    heap mappers = {0};
    uint64_t bytes = 0;
    VECTOR_FOR_EACH (change, &changes) {
        bytes += (uint64_t)change->bytes;
        if (with_mapped && change->starter && change->starter->mapped_bytes)
            heap_push(&mappers, -(int64_t)change->starter->mapped_bytes, (void *)change->starter);
        if (change + 1 < changes.items + changes.count && change[1].time_ns == change->time_ns)
            continue;
        while (mappers.count && process_end(mappers.items->item) <= change->time_ns)
            heap_pop(&mappers);
        VECTOR_PUSH(&curve, (struct memory_point){
                                change->time_ns,
                                bytes + (mappers.count ? (uint64_t)-mappers.items->key : 0)});
    }
    free(mappers.items);
    free(changes.items);
    return curve;
}

static struct memory_point highest(const memory_curve *curve) {
    struct memory_point peak = {0};
    VECTOR_FOR_EACH (point, curve)
        peak = point->bytes > peak.bytes ? *point : peak;
    return peak;
}

uint64_t memory_use_of_tree(const struct process *root) {
    if (!root->first_child)
        return own_peak(root);
    change_list changes = {0};
    for (const struct process *at = root; at; at = process_next(root, at))
        add_changes(&changes, at);
    memory_curve curve = sum_changes(changes, false);
    uint64_t bytes = highest(&curve).bytes;
    free(curve.items);
    return bytes;
}

static int largest_first(const void *left, const void *right) {
    const struct memory_holder *a = left;
    const struct memory_holder *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes)
                                : strcmp(a->unit->title, b->unit->title);
}

static void add_unit(struct memory_use *use, const struct build_unit *unit) {
    struct memory_holder job = {unit, 0};
    struct memory_holder at_peak = {unit, 0};
    for (const struct process *step = unit->process; step; step = step->next_step) {
        uint64_t bytes = memory_use_of_tree(step);
        job.bytes = bytes > job.bytes ? bytes : job.bytes;
        for (const struct process *at = step; at; at = process_next(step, at))
            at_peak.bytes += bytes_at(at, use->peak.time_ns);
    }
    if (job.bytes)
        VECTOR_PUSH(&use->jobs, job);
    if (at_peak.bytes)
        VECTOR_PUSH(&use->at_peak, at_peak);
    use->other_bytes = time_less(use->other_bytes, at_peak.bytes);
}

void memory_use_find(struct memory_use *use, const struct build *build) {
    *use = (struct memory_use){.holds = memory_use_holds(build)};
    change_list changes = {0};
    AUTO_FREE bool *is_elsewhere = xcalloc(build->processes.count + 1, sizeof *is_elsewhere);
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        is_elsewhere[process->index] =
            process->remote.client || (process->parent && is_elsewhere[process->parent->index]);
        if (!is_elsewhere[process->index])
            add_changes(&changes, process);
    }
    use->curve = sum_changes(changes, true);
    use->peak = highest(&use->curve);
    use->other_bytes = use->peak.bytes;
    VECTOR_FOR_EACH (unit, &build->units) {
        if (!process_outer_unit((*unit)->process) && !is_elsewhere[(*unit)->process->index])
            add_unit(use, *unit);
    }
    VECTOR_SORT(&use->jobs, largest_first);
    VECTOR_SORT(&use->at_peak, largest_first);
}

void memory_use_free(struct memory_use *use) {
    free(use->curve.items);
    free(use->at_peak.items);
    free(use->jobs.items);
}

memory_curve memory_curve_outline(const memory_curve *curve, size_t most) {
    memory_curve outline = {0};
    if (!curve->count)
        return outline;
    const struct memory_point *end = curve->items + curve->count;
    uint64_t step_ns = curve->count > most ? end[-1].time_ns / (most / 2) : 0;
    for (const struct memory_point *point = curve->items; point < end;) {
        struct memory_point top = *point;
        for (point++; point < end && point->time_ns < top.time_ns + step_ns; point++)
            top.bytes = point->bytes > top.bytes ? point->bytes : top.bytes;
        VECTOR_PUSH(&outline, top);
        /* The last of them may hold for much longer than the step. */
        if (point[-1].bytes != top.bytes &&
            (point == end || point->time_ns > top.time_ns + 2 * step_ns))
            VECTOR_PUSH(&outline, point[-1]);
    }
    return outline;
}

memory_curve memory_use_held_jobs(const struct build *build) {
    change_list changes = {0};
    VECTOR_FOR_EACH (process, &build->processes) {
        if (!process_was_held(*process))
            continue;
        uint64_t start_ns = process_arrival(*process);
        VECTOR_PUSH(&changes, (struct change){start_ns, 1, NULL});
        VECTOR_PUSH(&changes, (struct change){start_ns + (*process)->hold.ns, -1, NULL});
    }
    return sum_changes(changes, false);
}

uint64_t memory_usable(uint64_t bytes) {
    uint64_t reserve = bytes / RESERVE_DIVISOR + RESERVE_BYTES;
    uint64_t largest = bytes / LARGEST_RESERVE_DIVISOR;
    return bytes - (reserve < largest ? reserve : largest);
}

size_t memory_use_safe_jobs(const struct memory_use *use, uint64_t capacity_bytes) {
    uint64_t bytes = use->other_bytes;
    size_t count = 0;
    while (count < use->jobs.count &&
           (bytes += use->jobs.items[count].bytes) <= memory_usable(capacity_bytes))
        count++;
    return count;
}

struct holds memory_use_holds(const struct build *build) {
    struct holds holds = {0};
    VECTOR_FOR_EACH (process, &build->processes) {
        if (!process_was_held(*process))
            continue;
        holds.jobs++;
        holds.ns += (*process)->hold.ns;
        holds.stops += (*process)->hold.stops;
        holds.lost_cpu_ns += (*process)->hold.lost_cpu_ns;
    }
    return holds;
}

bool memory_use_was_fatal(const struct build *build, const struct build_unit *unit) {
    for (const struct process *step = unit->process; step; step = step->next_step) {
        for (const struct process *at = step; at; at = process_next(step, at)) {
            if (at->signal == SIGKILL && build->memory.kills)
                return unit->status != STATUS_OK;
        }
    }
    return false;
}

const struct process *memory_use_held_for(const struct build_unit *unit) {
    const struct process *at = unit->process;
    for (int level = 0; at && level <= FARTHEST_KEEPER && (!at->unit || at->unit == unit);
         level++, at = at->parent) {
        if (process_was_held(at))
            return at;
        /* A driver with several sources waited once, before the first. */
        if (at->previous_sibling && at->previous_sibling->unit &&
            at->previous_sibling->unit != unit)
            break;
    }
    return NULL;
}

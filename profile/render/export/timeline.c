#include "profile/render/export/timeline.h"

#include "profile/model/memory_use.h"
#include "profile/processes/shown_commands.h"
#include "profile/read/load.h"
#include "profile/render/export/chrome.h"
#include "profile/render/export/lanes.h"

#include <inttypes.h>

#define BUILD_PID 1
#define TOTALS_PID 2
#define HOLDS_PID 3
#define MOST_MEMORY_POINTS 500
/* A lane's first row has its processes and their first threads. Later rows have, in turn, a
 * thread's includes and the next thread. */
#define ROWS_PER_LANE 4096
#define EVENT_BYTES 100
#define LONGEST_COMMAND 8192

static unsigned class_of(uint64_t duration_ns) {
    if (duration_ns < 4)
        return 0;
    unsigned doublings = 63 - (unsigned)__builtin_clzll(duration_ns);
    return doublings * 4 + (unsigned)(duration_ns >> (doublings - 2) & 3);
}

static uint64_t start_of_class(unsigned class) {
    return class < 8 ? 0 : (uint64_t)(4 + class % 4) << (class / 4 - 2);
}

static void count_event(struct timeline *timeline, uint64_t duration_ns, size_t text_size) {
    timeline->bytes[class_of(duration_ns)] += EVENT_BYTES + text_size;
    timeline->events[class_of(duration_ns)]++;
}

void timeline_measure(void *context, const struct build_unit *summary, const struct unit *unit) {
    (void)summary;
    struct timeline *timeline = context;
    for (size_t i = 0; i < unit->event_count; i++) {
        const struct unit_event *event = &unit->events[i];
        if (event->duration_ns >= unit->granularity_ns)
            count_event(timeline, event->duration_ns,
                        strlen(unit->nodes[event->node].name) + strlen(event->detail));
    }
    for (size_t i = 0; i < unit->probe_event_count; i++)
        count_event(timeline, unit->probe_events[i].duration_ns,
                    strlen(unit->probe_events[i].probe->name));
    for (size_t i = 0; i < 2 * unit->include_count; i++) {
        struct chrome_span span = chrome_span_of_include(unit, i);
        if (span.name && span.duration_ns >= unit->granularity_ns)
            count_event(timeline, span.duration_ns, strlen(span.detail));
    }

    size_t count;
    AUTO_FREE struct name_total *totals = must(totals_by_name(unit, &count));
    timeline->totals.value_size = sizeof *totals;
    for (size_t i = 0; i < count; i++) {
        struct name_total *sum = map_get(&timeline->totals, totals[i].name);
        sum->name = map_key(&timeline->totals, sum);
        sum->outermost_count += totals[i].outermost_count;
        sum->total_ns += totals[i].total_ns;
    }
}

struct timeline_cut timeline_choose_cut(struct timeline *timeline, const struct build *build,
                                        uint64_t max_bytes) {
    uint64_t bytes = 0;
    VECTOR_FOR_EACH (item, &build->processes) {
        AUTO_FREE char *command = shown_command(*item, LONGEST_COMMAND);
        size_t size = EVENT_BYTES + strlen(command) + strlen((*item)->directory);
        if ((*item)->unit)
            bytes += EVENT_BYTES + size;
        else
            count_event(timeline, (*item)->wall_ns, size);
    }
    unsigned first = TIMELINE_CLASSES;
    while (first > 0 &&
           (timeline->bytes[first - 1] == 0 || bytes + timeline->bytes[first - 1] <= max_bytes))
        bytes += timeline->bytes[--first];
    struct timeline_cut cut = {.shortest_ns = start_of_class(first)};
    for (unsigned class = 0; class < first; class ++)
        cut.left_out += timeline->events[class];
    return cut;
}

struct writer {
    struct chrome chrome;
    struct timeline_cut cut;
    struct lane_place *places;
    struct map named_rows;
};

static struct chrome_row row_of(struct writer *writer, const struct process *process,
                                uint32_t offset) {
    uint32_t lane = writer->places[process->index].lane;
    struct chrome_row row = {BUILD_PID, (lane + 1) * ROWS_PER_LANE + offset % ROWS_PER_LANE, 0};
    bool *named = map_get_bytes(&writer->named_rows, &row.tid, sizeof row.tid);
    if (!*named) {
        AUTO_FREE char *thread =
            offset > 1 ? text_format(" thread %u", offset / 2 + 1) : xstrdup("");
        AUTO_FREE char *name =
            text_format("lane %u%s%s", lane + 1, thread, offset % 2 ? " includes" : "");
        chrome_name(&writer->chrome, row, "thread_name", name);
    }
    *named = true;
    return row;
}

static void write_process(struct writer *writer, const struct process *process) {
    if (!process->unit && process->wall_ns < writer->cut.shortest_ns)
        return;
    AUTO_FREE char *command = shown_command(process, LONGEST_COMMAND);
    const char *tool = process_name(process);
    AUTO_FREE char *name =
        process->unit ? concat(tool, " ", process->unit->title, NULL) : xstrdup(tool);
    json_t *more = json_pack("{ss ss sI sI sI sI}", "folder", process->directory, "status",
                             status_name(process->status), "pid", (json_int_t)process->pid,
                             "parent pid", (json_int_t)(process->parent ? process->parent->pid : 0),
                             "cpu ms", (json_int_t)(process->cpu_ns / 1000000), "peak MB",
                             (json_int_t)(process->peak_rss_bytes >> 20));
    chrome_span(&writer->chrome, row_of(writer, process, 0),
                &(struct chrome_span){.name = name,
                                      .category = "process",
                                      .detail = command,
                                      .start_ns = process->start_ns,
                                      .duration_ns = process->wall_ns,
                                      .more = must(more)});
    json_decref(more);
}

/* The unit's clock is not the log's, so its events are held inside their process. */
static void write_inside(struct writer *writer, const struct process *process,
                         const struct unit *unit, uint32_t row_offset, struct chrome_span span) {
    uint64_t lead_ns = unit->start_epoch_ns > process->start_epoch_ns
                           ? unit->start_epoch_ns - process->start_epoch_ns
                           : 0;
    uint64_t start_ns = lead_ns + span.start_ns;
    uint64_t end_ns = start_ns + span.duration_ns;
    if (start_ns >= process->wall_ns)
        return;
    span.start_ns = process->start_ns + start_ns;
    span.duration_ns = (end_ns < process->wall_ns ? end_ns : process->wall_ns) - start_ns;
    chrome_span(&writer->chrome, row_of(writer, process, row_offset), &span);
}

/* rustc starts a thread for each step of each codegen unit. Those that never overlap share a row.
 * The caller frees it. */
static uint32_t *pack_threads(const struct unit *unit) {
    struct span {
        uint64_t start_ns;
        uint64_t end_ns;
    };
    AUTO_FREE struct span *spans = xcalloc(unit->thread_count + 1, sizeof *spans);
    for (size_t i = 0; i < unit->event_count; i++) {
        const struct unit_event *event = &unit->events[i];
        struct span *span = &spans[unit->nodes[event->node].thread];
        if (!span->end_ns || event->start_ns < span->start_ns)
            span->start_ns = event->start_ns;
        if (event->start_ns + event->duration_ns >= span->end_ns)
            span->end_ns = event->start_ns + event->duration_ns + 1;
    }
    uint32_t *rows = xcalloc(unit->thread_count + 1, sizeof *rows);
    uint64_t free_from_ns[ROWS_PER_LANE / 2 - 1] = {UINT64_MAX};
    for (size_t thread = 1; thread < unit->thread_count; thread++) {
        uint32_t *row = &rows[thread];
        while (*row + 1 < COUNT_OF(free_from_ns) && spans[thread].end_ns &&
               free_from_ns[*row] > spans[thread].start_ns)
            ++*row;
        if (spans[thread].end_ns)
            free_from_ns[*row] = spans[thread].end_ns;
    }
    return rows;
}

static void write_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    (void)summary;
    struct writer *writer = context;
    uint64_t shortest_ns = writer->cut.shortest_ns > unit->granularity_ns ? writer->cut.shortest_ns
                                                                          : unit->granularity_ns;
    /* A program's own scopes need not nest with the children that it runs. */
    uint32_t first_row = unit->process->first_child ? 2 : 0;
    AUTO_FREE uint32_t *rows = pack_threads(unit);
    for (size_t i = unit->event_count; i-- > 0;) {
        const struct unit_event *event = &unit->events[i];
        const struct unit_node *node = &unit->nodes[event->node];
        if (event->duration_ns >= shortest_ns || event->open || node->category == CATEGORY_COMPILER)
            write_inside(writer, unit->process, unit, first_row + rows[node->thread] * 2,
                         chrome_span_of_event(unit, event));
    }
    for (size_t i = unit->probe_event_count; i-- > 0;) {
        const struct unit_probe_event *event = &unit->probe_events[i];
        if (event->duration_ns >= shortest_ns)
            write_inside(writer, unit->process, unit,
                         first_row + rows[unit->nodes[event->node].thread] * 2,
                         chrome_span_of_probe(event));
    }
    for (size_t i = 0; i < 2 * unit->include_count; i++) {
        uint32_t thread = unit->includes[i % unit->include_count].thread;
        struct chrome_span span = chrome_span_of_include(unit, i);
        if (span.name && span.duration_ns >= shortest_ns)
            write_inside(writer, unit->process, unit, first_row + rows[thread] * 2 + 1, span);
    }
}

/* A job that waits has no lane yet, so these have rows of their own. */
static void write_holds(struct writer *writer, const struct build *build) {
    VECTOR(uint64_t) busy_from_ns = {0};
    VECTOR_FOR_EACH (unit, &build->units) {
        const struct process *process = memory_use_held_for(*unit);
        if (!process)
            continue;
        struct chrome_span span = {"held back for lack of memory", "held", (*unit)->title,
                                   process_arrival(process), .duration_ns = process->hold.ns};
        /* The latest units come first. */
        uint32_t lane = 0;
        while (lane < busy_from_ns.count &&
               busy_from_ns.items[lane] < span.start_ns + span.duration_ns)
            lane++;
        struct chrome_row row = {HOLDS_PID, lane + 1, 0};
        if (!busy_from_ns.count)
            chrome_name(&writer->chrome, row, "process_name", "held back");
        if (lane == busy_from_ns.count)
            VECTOR_PUSH(&busy_from_ns, 0);
        busy_from_ns.items[lane] = span.start_ns;
        chrome_span(&writer->chrome, row, &span);
    }
    free(busy_from_ns.items);
}

static void write_memory(struct writer *writer, const struct build *build) {
    struct memory_use use;
    memory_use_find(&use, build);
    memory_curve outline = memory_curve_outline(&use.curve, MOST_MEMORY_POINTS);
    VECTOR_FOR_EACH (point, &outline)
        chrome_megabytes(&writer->chrome,
                         (struct chrome_row){BUILD_PID, ROWS_PER_LANE, point->time_ns}, "memory",
                         point->bytes);
    free(outline.items);
    memory_use_free(&use);
}

static void write_totals(struct writer *writer, const struct timeline *timeline) {
    VECTOR(struct name_total) totals = {0};
    VECTOR_FOR_EACH (total, &timeline->totals.values)
        VECTOR_PUSH(&totals, *(struct name_total *)*total);
    VECTOR_SORT(&totals, totals_longest_first);
    struct chrome_row row = {TOTALS_PID, 1, 0};
    chrome_name(&writer->chrome, row, "process_name", "totals of all units");
    chrome_totals(&writer->chrome, row, totals.items, totals.count);
    free(totals.items);
}

bool timeline_write(FILE *file, const struct timeline *timeline, struct build *build,
                    struct timeline_cut cut, const char *remark) {
    uint32_t lane_count;
    struct writer writer = {chrome_begin(file), cut, lanes_assign(build, &lane_count),
                            MAP_OF(uint64_t)};
    struct chrome_row first_row = {BUILD_PID, ROWS_PER_LANE, 0};
    chrome_name(&writer.chrome, first_row, "process_name", "build");
    VECTOR_FOR_EACH (process, &build->processes)
        write_process(&writer, *process);
    load_revisit(build, &(struct unit_visitor){write_unit, &writer});
    write_holds(&writer, build);
    write_memory(&writer, build);
    write_totals(&writer, timeline);
    AUTO_FREE char *outcome = build_outcome(build);
    if (outcome)
        chrome_note(&writer.chrome, first_row, outcome);
    if (remark)
        chrome_note(&writer.chrome, first_row, remark);
    for (size_t i = 0; i < build->warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(build, i);
        chrome_note(&writer.chrome, first_row, warning);
    }
    free(writer.places);
    map_free(&writer.named_rows);
    return chrome_end(&writer.chrome, build->start_epoch_ns);
}

void timeline_free(struct timeline *timeline) {
    map_free(&timeline->totals);
}

#include "profile/read/time_trace_file.h"

#include "profile/read/time_trace_events.h"
#include "profile/read/time_trace_spans.h"
#include "profile/util/json_file.h"
#include "profile/util/paths.h"

#define TOTAL_PREFIX "Total "
/* In microseconds: thirty years. */
#define LONGEST_US 1e15

const char time_trace_other_json[] = "not a trace from -ftime-trace";

struct scan {
    struct unit *unit;
    span_list spans;
    VECTOR(size_t) unended; /* Includes from clang 19 on, whose "b" has come but not their "e". */
    VECTOR(struct stated_total) totals;
    size_t compiles;
    bool has_frontend;
    size_t unreadable;
};

static bool read_time(double us, uint64_t *ns) {
    if (us < 0 || us > LONGEST_US)
        return false;
    *ns = (uint64_t)(us * 1000 + 0.5);
    return true;
}

static uint64_t count_of(double number) {
    return number > 0 && number < 1e18 ? (uint64_t)number : 0;
}

static const char *keep(struct unit *unit, const char *text) {
    return text[0] ? must((void *)unit_copy_text(unit, text, strlen(text))) : "";
}

/* Returns whether the event made sense. */
static bool scan_span(struct scan *scan, const struct trace_event *event, char phase) {
    struct span span = {.name = event->texts[TRACE_NAME],
                        .detail = event->texts[TRACE_DETAIL],
                        .file = event->texts[TRACE_FILE],
                        .line = (uint32_t)count_of(event->numbers[TRACE_LINE]),
                        .tid = (uint32_t)count_of(event->numbers[TRACE_TID]),
                        .order = scan->spans.count};
    if (!read_time(event->numbers[TRACE_START], &span.start_ns) ||
        (phase == 'X' && !read_time(event->numbers[TRACE_DURATION], &span.duration_ns)))
        return false;
    if (phase == 'e') {
        if (scan->unended.count == 0)
            return false;
        struct span *begun = &scan->spans.items[scan->unended.items[--scan->unended.count]];
        begun->duration_ns = time_less(span.start_ns, begun->start_ns);
    } else if (strncmp(span.name, TOTAL_PREFIX, strlen(TOTAL_PREFIX)) == 0) {
        const char *name = keep(scan->unit, span.name + strlen(TOTAL_PREFIX));
        scan->has_frontend |= strcmp(name, "Frontend") == 0 || strcmp(name, "ExecuteCompiler") == 0;
        VECTOR_PUSH(&scan->totals, (struct stated_total){name, time_trace_category_of(name),
                                                         count_of(event->numbers[TRACE_COUNT]),
                                                         span.duration_ns, 0});
    } else {
        scan->compiles += strcmp(span.name, "ExecuteCompiler") == 0;
        scan->has_frontend |= strcmp(span.name, "Frontend") == 0;
        if (phase == 'b')
            VECTOR_PUSH(&scan->unended, scan->spans.count);
        if (strcmp(span.name, "OptModule") == 0 && span.detail[0] && !scan->unit->name[0])
            scan->unit->name = keep(scan->unit, span.detail);
        VECTOR_PUSH(&scan->spans, span);
    }
    return true;
}

static void scan_event(void *context, const struct trace_event *event) {
    struct scan *scan = context;
    const char *phase = event->texts[TRACE_PHASE];
    if (phase[0] == 'X' || phase[0] == 'b' || phase[0] == 'e') {
        scan->unreadable += !scan_span(scan, event, phase[0]);
        scan->unit->pid = (uint32_t)count_of(event->numbers[TRACE_PID]);
    } else if (phase[0] == 'M' && strcmp(event->texts[TRACE_NAME], "process_name") == 0) {
        scan->unit->tool = keep(scan->unit, event->texts[TRACE_ARGUMENT_NAME]);
    } else {
        scan->unreadable += !phase[0];
    }
}

/* Clang names a trace after its object file. */
static void name_unit(struct unit *unit, const char *path) {
    AUTO_FREE char *stem = xstrdup(path);
    static const char *const suffixes[] = {".gz", ".json"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (has_suffix(stem, suffixes[i]))
            stem[strlen(stem) - strlen(suffixes[i])] = '\0';
    }
    unit->output = keep(unit, stem);
    if (!unit->name[0])
        unit->name = unit->output;
    if (!unit->tool[0])
        unit->tool = "clang";
}

static char *read_text(const char *text, size_t size, struct unit *unit) {
    struct scan scan = {.unit = unit};
    struct trace_reader reader = {.visit = scan_event, .context = &scan};
    char *problem = NULL;
    if (!trace_reader_read(&reader, text, size)) {
        problem = json_text_fault(text, size);
    } else if (!reader.has_events) {
        problem = xstrdup(time_trace_other_json);
    } else if (scan.compiles > 1 || (scan.compiles == 0 && !scan.has_frontend)) {
        problem = xstrdup(scan.unreadable ? "its events lack a valid phase or time"
                                          : "a trace, but not of one compile by clang");
    } else {
        time_trace_fill_unit(unit, &scan.spans);
        unit->stated_total_count = scan.totals.count;
        unit->stated_totals =
            must(unit_allocate(unit, scan.totals.count, sizeof *scan.totals.items));
        for (size_t i = 0; i < scan.totals.count; i++)
            unit->stated_totals[i] = scan.totals.items[i];
        uint64_t start_us = count_of(reader.beginning_us);
        unit->start_epoch_ns = start_us < LONGEST_NS / 500 ? start_us * 1000 : 0;
        unit->closed = true;
        const char *refusal = unit_check_nesting(unit);
        problem = refusal ? xstrdup(refusal) : NULL;
    }
    if (!problem && scan.unreadable) {
        static const char *note = "some events lack a valid phase or time, and were left out";
        unit->notes = (struct string_list){&note, 1};
    }
    arena_free(&reader.texts);
    free(scan.spans.items);
    free(scan.unended.items);
    free(scan.totals.items);
    return problem;
}

char *time_trace_file_read(const char *path, struct unit *unit) {
    unit_init(unit);
    char *problem;
    size_t size;
    AUTO_FREE char *text = json_file_text(path, "\"traceEvents\"", &size, &problem);
    if (!problem)
        problem = text ? read_text(text, size, unit) : xstrdup(time_trace_other_json);
    if (problem)
        unit_free(unit);
    else
        name_unit(unit, path);
    return problem;
}

/* Clang's profiler reads no CPU clock, so the process's waits are spread evenly. */
static void spread_stalls(struct unit *unit, const struct unit *outside) {
    double share =
        outside->closed && outside->wall_ns
            ? (double)time_less(outside->wall_ns, outside->cpu_ns) / (double)outside->wall_ns
            : 0;
#define SPREAD(records, count, time)         \
    for (size_t i = 0; i < unit->count; i++) \
    unit->records[i].stalled_ns = (uint64_t)(share * (double)unit->records[i].time)
    SPREAD(nodes, node_count, total_ns);
    SPREAD(events, event_count, duration_ns);
    SPREAD(includes, include_count, duration_ns);
    SPREAD(functions, function_count, total_ns);
    SPREAD(stated_totals, stated_total_count, total_ns);
    unit->cpu_ns = outside->cpu_ns;
}

void time_trace_unpack_harvest(struct unit *unit) {
    const struct unit outside = *unit;
    AUTO_FREE char *problem = read_text(unit->harvest, strlen(unit->harvest), unit);
    spread_stalls(unit, &outside);
    unit->name = outside.name;
    unit->tool = outside.tool;
    unit->pid = outside.pid;
    unit->start_epoch_ns = outside.start_epoch_ns;
    unit->wall_ns = outside.wall_ns > unit->wall_ns ? outside.wall_ns : unit->wall_ns;
    if (problem) {
        unit->node_count = unit->event_count = unit->include_count = 0;
        static const char *note = "has times only: its own trace cannot be read";
        unit->notes = (struct string_list){&note, 1};
    }
}

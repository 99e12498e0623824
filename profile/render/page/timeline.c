#include "profile/render/page/timeline.h"

#include "profile/model/events.h"
#include "profile/processes/shown_commands.h"
#include "profile/render/export/lanes.h"
#include "profile/render/page/flames.h"
#include "profile/render/page/memory_track.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"
#include "profile/util/shorten.h"

/* These keep the page small. */
#define MOST_PROCESS_BARS 12000
#define MOST_INNER_BARS 20000
#define MOST_IDLE_BARS 2000
/* Of the build: a gap that is shorter than this is hardly a pixel. */
#define UNSEEN_GAP_DIVISOR 1000
#define DEEPEST_IN_LANE 6
#define DEEPEST_SCOPE 24
#define LONGEST_LABEL 80
#define LONGEST_COMMAND 100

struct inner_bar {
    const struct process *process;
    uint32_t track; /* 0 for headers, and then one for each thread. */
    uint32_t depth;
    uint64_t offset_ns; /* From the start of the process. */
    uint64_t duration_ns;
    const char *kind;
    char *name;
    char *detail;
};

static int longest_bar_first(const void *left, const void *right) {
    const struct inner_bar *a = left;
    const struct inner_bar *b = right;
    return a->duration_ns != b->duration_ns ? COMPARE(b->duration_ns, a->duration_ns)
                                            : COMPARE(a->depth, b->depth);
}

static void keep_longest(struct page_timeline *self, size_t count) {
    VECTOR_SORT(&self->bars, longest_bar_first);
    for (; self->bars.count > count; self->bars.count--) {
        struct inner_bar *last = &self->bars.items[self->bars.count - 1];
        self->shortest_ns = last->duration_ns;
        free(last->name);
        free(last->detail);
    }
}

void page_timeline_free(struct page_timeline *self) {
    keep_longest(self, 0);
    free(self->bars.items);
}

static void add_inner(struct page_timeline *self, const struct unit *unit, struct inner_bar bar,
                      const char *name, const char *detail) {
    if (bar.duration_ns <= self->shortest_ns || bar.depth >= DEEPEST_SCOPE)
        return;
    bar.process = unit->process;
    bar.offset_ns += time_less(unit->start_epoch_ns, unit->process->start_epoch_ns);
    bar.name = xstrdup(name);
    bar.detail = xstrdup(detail);
    VECTOR_PUSH(&self->bars, bar);
}

struct walker {
    struct page_timeline *timeline;
    uint32_t depth;
};

/* What only holds others would push those out of sight. */
static bool is_shown(const struct walk_frame *frame) {
    return frame->node->category != CATEGORY_COMPILER && !llvm_is_pass_manager(frame->node->name);
}

static void enter(struct walk *walk) {
    struct walker *walker = walk->context;
    const struct walk_frame *frame = walk_current(walk);
    if (is_shown(frame))
        add_inner(walker->timeline, walk->unit,
                  (struct inner_bar){.track = frame->node->thread + 1,
                                     .depth = walker->depth++,
                                     .offset_ns = frame->event->start_ns,
                                     .duration_ns = frame->event->duration_ns,
                                     .kind = flames_kinds[frame->node->category]},
                  frame->node->name, frame->event->detail);
}

static void leave(struct walk *walk) {
    ((struct walker *)walk->context)->depth -= is_shown(walk_current(walk));
}

void page_timeline_add_unit(struct page_timeline *self, const struct unit *unit) {
    events_walk(unit, enter, leave, &(struct walker){self, 0});
    AUTO_FREE uint32_t *depths = xcalloc(unit->include_count + 1, sizeof *depths);
    for (size_t i = 0; i < unit->include_count; i++) {
        const struct unit_include *include = &unit->includes[i];
        depths[i] = include->parent == NO_INDEX ? 0 : depths[include->parent] + 1;
        if (include->duration_ns >= unit->granularity_ns)
            add_inner(self, unit,
                      (struct inner_bar){.depth = depths[i],
                                         .offset_ns = include->start_ns,
                                         .duration_ns = include->duration_ns,
                                         .kind = "library"},
                      "Source", include->path);
    }
    if (self->bars.count > 4 * MOST_INNER_BARS)
        keep_longest(self, MOST_INNER_BARS);
}

/* Labels repeat, so each stands once, and bars have its index. */
struct labels {
    struct map indexes;
    json_t *list;
};

static json_int_t label_of(struct labels *labels, const char *text) {
    size_t *index = map_get(&labels->indexes, text);
    if (!*index) {
        json_array_append_new(labels->list, json_string(text));
        *index = json_array_size(labels->list);
    }
    return (json_int_t)*index - 1;
}

static const char *kind_of_process(const struct process *process) {
    if (!process->unit)
        return "tool";
    if (process->unit->status != STATUS_OK)
        return "failed";
    return process->unit->kind == UNIT_RUN ? "tool" : unit_kind_name(process->unit->kind);
}

static int longest_process_first(const void *left, const void *right) {
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;
    return !a->unit != !b->unit ? COMPARE(!a->unit, !b->unit) : COMPARE(b->wall_ns, a->wall_ns);
}

#define MICROSECONDS(ns) ((json_int_t)((ns) / 1000))

/* One or more jobs in a row of the chart. */
struct stretch {
    struct lane_place place;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t jobs; /* 0 for a process that has a bar of its own. */
};

static int by_row_and_time(const void *left, const void *right) {
    const struct stretch *a = left;
    const struct stretch *b = right;
    return a->place.lane != b->place.lane     ? COMPARE(a->place.lane, b->place.lane)
           : a->place.depth != b->place.depth ? COMPARE(a->place.depth, b->place.depth)
                                              : COMPARE(a->start_ns, b->start_ns);
}

static bool continues(const struct stretch *stretch, const struct stretch *next, uint64_t gap_ns) {
    return next->jobs && next->place.lane == stretch->place.lane &&
           next->place.depth == stretch->place.depth && next->start_ns <= stretch->end_ns + gap_ns;
}

/* Jobs that have no bar of their own share one with their neighbours, or the cores would look idle.
 */
static void add_shared_bars(json_t *bars, struct labels *labels, const struct build *build,
                            const struct lane_place *places, const process_list *ranked) {
    VECTOR(struct stretch) all = {0};
    for (size_t i = 0; i < ranked->count; i++) {
        const struct process *process = ranked->items[i];
        if (i < MOST_PROCESS_BARS || (process->unit && process->unit->process == process))
            VECTOR_PUSH(&all, (struct stretch){places[process->index], process->start_ns,
                                               process_end(process), i >= MOST_PROCESS_BARS});
    }
    VECTOR_SORT(&all, by_row_and_time);
    for (size_t i = 0; i < all.count;) {
        struct stretch stretch = all.items[i++];
        if (!stretch.jobs)
            continue;
        for (; i < all.count &&
               continues(&stretch, &all.items[i], build->wall_ns / UNSEEN_GAP_DIVISOR);
             stretch.jobs++)
            stretch.end_ns = all.items[i++].end_ns;
        AUTO_FREE char *label = text_format("%s shorter job%s", quantity_count(stretch.jobs).text,
                                            plural(stretch.jobs));
        json_array_append_new(
            bars, must(json_pack("[iiIIIIIb[]]", stretch.place.lane, stretch.place.depth,
                                 MICROSECONDS(stretch.start_ns),
                                 MICROSECONDS(time_less(stretch.end_ns, stretch.start_ns)),
                                 label_of(labels, "tool"), label_of(labels, label),
                                 label_of(labels, ""), false)));
    }
    free(all.items);
}

/* Sets each drawn process's list of inner bars in `insides`. */
static json_t *make_processes(const struct report *report, struct labels *labels, json_t **insides,
                              size_t *drawn) {
    const struct build *build = &report->build;
    AUTO_FREE struct lane_place *places = lanes_assign(build, &(uint32_t){0});
    AUTO_FREE bool *is_critical = xcalloc(build->processes.count + 1, sizeof *is_critical);
    VECTOR_FOR_EACH (step, &report->schedule.path)
        is_critical[((const struct process *)step->row.subject)->index] |= !step->is_gap;
    process_list chosen = {0};
    VECTOR_FOR_EACH (process, &build->processes) {
        if (places[(*process)->index].depth < DEEPEST_IN_LANE || (*process)->unit)
            VECTOR_PUSH(&chosen, *process);
    }
    VECTOR_SORT(&chosen, longest_process_first);
    json_t *bars = must(json_array());
    for (size_t i = 0; i < chosen.count && i < MOST_PROCESS_BARS; i++) {
        const struct process *process = chosen.items[i];
        const struct build_unit *unit = process->unit;
        AUTO_FREE char *command = unit ? NULL : shown_command(process, LONGEST_COMMAND);
        bool is_marked = is_critical[(unit ? unit->process : process)->index] &&
                         (unit || !process->first_child || report->schedule.forecast.chain.count);
        json_array_append_new(
            bars,
            must(json_pack("[iiIIIIIbo]", places[process->index].lane, places[process->index].depth,
                           MICROSECONDS(process->start_ns), MICROSECONDS(process->wall_ns),
                           label_of(labels, kind_of_process(process)),
                           label_of(labels, unit ? unit->title : process_name(process)),
                           label_of(labels, unit ? unit->output : command), is_marked,
                           insides[process->index] = must(json_array()))));
    }
    *drawn = json_array_size(bars);
    add_shared_bars(bars, labels, build, places, &chosen);
    free(chosen.items);
    return bars;
}

static int longest_span_first(const void *left, const void *right) {
    const struct idle_span *a = left;
    const struct idle_span *b = right;
    return COMPARE(b->end_ns - b->start_ns, a->end_ns - a->start_ns);
}

static json_t *make_idle(const struct schedule *schedule) {
    VECTOR(struct idle_span) spans = {0};
    VECTOR_FOR_EACH (span, &schedule->idle_spans)
        VECTOR_PUSH(&spans, *span);
    VECTOR_SORT(&spans, longest_span_first);
    json_t *bars = must(json_array());
    for (size_t i = 0; i < spans.count && i < MOST_IDLE_BARS; i++)
        json_array_append_new(
            bars, json_pack("[IIi]", MICROSECONDS(spans.items[i].start_ns),
                            MICROSECONDS(spans.items[i].end_ns - spans.items[i].start_ns),
                            spans.items[i].cores));
    free(spans.items);
    return bars;
}

json_t *page_timeline_make(struct page_timeline *self, const struct report *report) {
    struct labels labels = {MAP_OF(size_t), must(json_array())};
    AUTO_FREE json_t **insides = xcalloc(report->build.processes.count + 1, sizeof(void *));
    size_t drawn;
    json_t *processes = make_processes(report, &labels, insides, &drawn);
    keep_longest(self, MOST_INNER_BARS);
    VECTOR_FOR_EACH (bar, &self->bars) {
        AUTO_FREE char *detail = bar->track ? demangle_within(bar->detail)
                                            : path_resolve(bar->process->directory, bar->detail);
        AUTO_FREE char *label = shorten_to_fit(
            bar->track ? detail : path_below(report->build.directory, detail), LONGEST_LABEL);
        json_array_append_new(
            insides[bar->process->index],
            json_pack("[iiIIIII]", bar->track, bar->depth, MICROSECONDS(bar->offset_ns),
                      MICROSECONDS(bar->duration_ns), label_of(&labels, bar->kind),
                      label_of(&labels, bar->name), label_of(&labels, label)));
    }
    map_free(&labels.indexes);
    return must(json_pack("{so so so sI so sI}", "memory", memory_track_make(report), "labels",
                          labels.list, "processes", processes, "drawn", (json_int_t)drawn, "idle",
                          make_idle(&report->schedule), "shortest_ns",
                          (json_int_t)(self->shortest_ns & INT64_MAX)));
}

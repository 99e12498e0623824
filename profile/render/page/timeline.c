#include "profile/render/page/timeline.h"

#include "profile/model/events.h"
#include "profile/processes/shown_commands.h"
#include "profile/query/subject.h"
#include "profile/render/export/lanes.h"
#include "profile/render/page/answers.h"
#include "profile/render/page/flames.h"
#include "profile/render/page/packing.h"
#include "profile/render/page/tracks.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/shorten.h"

/* These keep the page small. */
#define MOST_PROCESS_BARS 12000
#define LEAST_INNER_BARS 4000
#define INNER_BARS_FOR_UNIT 80
#define MOST_INNER_BARS 40000
/* Of the build: a gap that is shorter than this is hardly a pixel. */
#define UNSEEN_GAP_DIVISOR 1000
#define DEEPEST_IN_LANE 6
#define DEEPEST_SCOPE 24
#define LONGEST_LABEL 100
#define LONGEST_COMMAND 100

struct inner_bar {
    const struct process *process;
    uint32_t track; /* 0 for headers, and then one for each thread. */
    uint32_t depth;
    uint64_t offset_ns; /* From the start of the process. */
    uint64_t duration_ns;
    uint64_t own_ns; /* As the cost table has it, without waits for a core. */
    const struct build_unit *unit;
    const struct name *header; /* NULL for a scope, which has the rest. */
    enum category category;
    char *name;
    char *detail;
};

static int costliest_bar_first(const void *left, const void *right) {
    const struct inner_bar *a = left;
    const struct inner_bar *b = right;
    return a->own_ns != b->own_ns ? COMPARE(b->own_ns, a->own_ns) : COMPARE(a->depth, b->depth);
}

/* On a busy machine the longest would be those in which a wait for a core happened to fall. */
static void keep_costliest(struct page_timeline *self, size_t count) {
    VECTOR_SORT(&self->bars, costliest_bar_first);
    for (; self->bars.count > count; self->bars.count--) {
        struct inner_bar *last = &self->bars.items[self->bars.count - 1];
        self->least_ns = last->own_ns;
        free(last->name);
        free(last->detail);
    }
}

void page_timeline_free(struct page_timeline *self) {
    keep_costliest(self, 0);
    free(self->bars.items);
}

static void add_inner(struct page_timeline *self, const struct unit *unit, struct inner_bar bar,
                      const char *name, const char *detail) {
    if (bar.own_ns <= self->least_ns || bar.depth >= DEEPEST_SCOPE)
        return;
    bar.process = unit->process;
    bar.offset_ns += time_less(unit->start_epoch_ns, unit->process->start_epoch_ns);
    bar.name = name ? xstrdup(name) : NULL;
    bar.detail = detail ? xstrdup(detail) : NULL;
    VECTOR_PUSH(&self->bars, bar);
}

struct walker {
    struct page_timeline *timeline;
    const struct build_unit *unit;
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
                                     .own_ns = OWN_DURATION(frame->event),
                                     .unit = walker->unit,
                                     .category = frame->node->category},
                  frame->node->name, frame->event->detail);
}

static void leave(struct walk *walk) {
    ((struct walker *)walk->context)->depth -= is_shown(walk_current(walk));
}

void page_timeline_add_unit(struct page_timeline *self, const struct build_unit *summary,
                            const struct unit *unit) {
    events_walk(unit, enter, leave, &(struct walker){self, summary, 0});
    AUTO_FREE uint32_t *depths = xcalloc(unit->include_count + 1, sizeof *depths);
    for (size_t i = 0; i < unit->include_count; i++) {
        const struct unit_include *include = &unit->includes[i];
        depths[i] = include->parent == NO_INDEX ? 0 : depths[include->parent] + 1;
        if (include->duration_ns >= unit->granularity_ns)
            add_inner(
                self, unit,
                (struct inner_bar){.depth = depths[i],
                                   .offset_ns = include->start_ns,
                                   .duration_ns = include->duration_ns,
                                   .own_ns = OWN_DURATION(include) + OWN_DURATION(&include->lexing),
                                   .header = subject_of_include(self->names, unit, include)},
                NULL, NULL);
    }
    if (self->bars.count > 2 * MOST_INNER_BARS)
        keep_costliest(self, MOST_INNER_BARS);
}

struct drawing {
    struct report *report;
    struct page_subjects *subjects;
    const json_t *answers;
    /* Labels repeat, so each stands once, and bars have its index. */
    struct map label_indexes;
    json_t *labels;
    json_t **insides; /* Each drawn process's list of inner bars. */
    size_t drawn;
};

static json_int_t label_of(struct drawing *self, const char *text) {
    size_t *index = map_get(&self->label_indexes, text);
    if (!*index) {
        json_array_append_new(self->labels, json_string(text));
        *index = json_array_size(self->labels);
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
static void add_shared_bars(struct drawing *self, json_t *bars, const struct lane_place *places,
                            const process_list *ranked) {
    const struct build *build = &self->report->build;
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
            bars, must(json_pack("[iiIIIIIbiii[]]", stretch.place.lane, stretch.place.depth,
                                 page_microseconds(stretch.start_ns),
                                 page_microseconds(time_less(stretch.end_ns, stretch.start_ns)),
                                 label_of(self, "tool"), label_of(self, label), label_of(self, ""),
                                 false, 0, 0, 0)));
    }
    free(all.items);
}

static json_t *describe_process(struct drawing *self, const struct process *process,
                                struct lane_place place, bool is_critical) {
    const struct build_unit *unit = process->unit;
    AUTO_FREE char *command = unit ? NULL : shown_command(process, LONGEST_COMMAND);
    const struct name *name = unit ? names_get_unit(&self->report->analysis.names, unit) : NULL;
    bool is_step = unit && unit->process != process;
    AUTO_FREE char *label = is_step ? concat(process_name(process), " ", unit->title, NULL)
                                    : xstrdup(unit ? unit->title : process_name(process));
    uint64_t own_ns = unit && !is_step ? unit->busy_ns : process->total_cpu_ns;
    return must(json_pack("[iiIIIIIbIIIo]", place.lane, place.depth,
                          page_microseconds(process->start_ns), page_microseconds(process->wall_ns),
                          label_of(self, kind_of_process(process)), label_of(self, label),
                          label_of(self, unit ? unit->output : command), is_critical,
                          page_microseconds(own_ns), page_subjects_number(self->subjects, name),
                          (json_int_t)(unit ? unit->process->index + 1 : 0),
                          self->insides[process->index] = must(json_array())));
}

static json_t *make_processes(struct drawing *self) {
    const struct build *build = &self->report->build;
    const struct schedule *schedule = &self->report->schedule;
    AUTO_FREE struct lane_place *places = lanes_assign(build, &(uint32_t){0});
    AUTO_FREE bool *is_critical = xcalloc(build->processes.count + 1, sizeof *is_critical);
    VECTOR_FOR_EACH (step, &schedule->path)
        is_critical[((const struct process *)step->row.subject)->index] |= !step->is_gap;
    process_list chosen = {0};
    VECTOR_FOR_EACH (process, &build->processes) {
        if (places[(*process)->index].depth < DEEPEST_IN_LANE || (*process)->unit)
            VECTOR_PUSH(&chosen, *process);
    }
    VECTOR_SORT(&chosen, longest_process_first);
    json_t *bars = must(json_array());
    for (; self->drawn < chosen.count && self->drawn < MOST_PROCESS_BARS; self->drawn++) {
        const struct process *process = chosen.items[self->drawn];
        const struct build_unit *unit = process->unit;
        bool is_marked = is_critical[(unit ? unit->process : process)->index] &&
                         (unit || !process->first_child || schedule->forecast.chain.count);
        json_array_append_new(bars,
                              describe_process(self, process, places[process->index], is_marked));
    }
    add_shared_bars(self, bars, places, &chosen);
    free(chosen.items);
    return bars;
}

/* An instance that the page does not explain leads to its set. */
static json_int_t subject_of_scope(struct drawing *self, const struct inner_bar *bar) {
    const struct name *name =
        subject_of_detail(&self->report->analysis.names, bar->unit, bar->category, bar->detail);
    return page_subjects_number(
        self->subjects,
        !name || page_answers_have(self->answers, self->subjects, name) ? name : name->set);
}

static json_t *describe_inner(struct drawing *self, const struct inner_bar *bar) {
    json_t *figures =
        must(json_pack("[iiIII]", bar->track, bar->depth, page_microseconds(bar->offset_ns),
                       page_microseconds(bar->duration_ns),
                       page_microseconds(bar->duration_ns) - page_microseconds(bar->own_ns)));
    if (bar->header) {
        json_array_append_new(figures,
                              json_integer(page_subjects_number(self->subjects, bar->header)));
        return figures;
    }
    AUTO_FREE char *detail = demangle_within(bar->detail);
    AUTO_FREE char *label = shorten_to_fit(detail, LONGEST_LABEL);
    const struct name *step =
        subject_of_step(&self->report->analysis.names, bar->name, bar->category);
    json_int_t rest[] = {subject_of_scope(self, bar), label_of(self, label),
                         page_subjects_number(self->subjects, step), label_of(self, bar->name),
                         label_of(self, flames_kinds[bar->category])};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        json_array_append_new(figures, json_integer(rest[i]));
    return figures;
}

static int by_track_and_time(const void *left, const void *right) {
    const struct inner_bar *a = left;
    const struct inner_bar *b = right;
    return a->track != b->track           ? COMPARE(a->track, b->track)
           : a->offset_ns != b->offset_ns ? COMPARE(a->offset_ns, b->offset_ns)
                                          : COMPARE(a->depth, b->depth);
}

json_t *page_timeline_make(struct page_timeline *self, struct report *report,
                           struct page_subjects *subjects, const json_t *answers) {
    AUTO_FREE json_t **insides = xcalloc(report->build.processes.count + 1, sizeof(void *));
    struct drawing drawing = {report,  subjects, answers, MAP_OF(size_t), must(json_array()),
                              insides, 0};
    json_t *processes = make_processes(&drawing);
    size_t most = LEAST_INNER_BARS + INNER_BARS_FOR_UNIT * report->build.units.count;
    keep_costliest(self, most < MOST_INNER_BARS ? most : MOST_INNER_BARS);
    VECTOR_SORT(&self->bars, by_track_and_time);
    VECTOR_FOR_EACH (bar, &self->bars) {
        if (insides[bar->process->index])
            json_array_append_new(insides[bar->process->index], describe_inner(&drawing, bar));
    }
    map_free(&drawing.label_indexes);
    return must(json_pack("{so so sI so sI}", "labels", drawing.labels, "processes", processes,
                          "drawn", (json_int_t)drawing.drawn, "tracks", page_tracks_make(report),
                          "least_ns", (json_int_t)(self->least_ns & INT64_MAX)));
}

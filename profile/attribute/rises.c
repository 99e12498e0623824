#include "profile/attribute/rises.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/headers.h"
#include "profile/attribute/rise_groups.h"
#include "profile/attribute/steps.h"
#include "profile/attribute/templates.h"
#include "profile/model/events.h"

/* Every link needs some, and its row has all of that, where a compile's have only parts. */
#define SMALLEST_PROGRAM_BYTES (64 << 20)
/* The scope in which GCC's C++ compiler lexes all of its input, before it parses any. */
#define LEXING "Preprocess"

/* A rise, with what was open around it. */
struct rise {
    struct unit_rise seen;
    double bytes;
    struct name *template; /* The outermost of the user's, or else the outermost. */
    uint32_t crate_row;    /* Of the innermost item or macro, or 0. */
};
typedef VECTOR(struct rise) rise_list;

struct blamer {
    struct cost_table *costs;
    const struct unit *inside;
    const struct places *places;
    const struct crate_rows *crate;
    const struct map *functions;
    rise_list rises;
    blame_list blames;
    /* What the source file took as it was lexed ahead of the parser. */
    double lexed_bytes;
    const struct unit_node *lexer;
};

static int earliest_first(const void *left, const void *right) {
    return COMPARE(((const struct rise *)left)->seen.time_ns,
                   ((const struct rise *)right)->seen.time_ns);
}

/* A scope that had not ended may have been where the rest went: no hook came to look. */
static void add_last_rise(struct blamer *self) {
    const struct unit *inside = self->inside;
    const struct process *process = inside->process;
    struct unit_rise last = {.node = NO_INDEX, .subject = "", .faults = 1};
    VECTOR_FOR_EACH (rise, &self->rises)
        last.from_bytes =
            rise->seen.to_bytes > last.from_bytes ? rise->seen.to_bytes : last.from_bytes;
    last.to_bytes = time_less(process->peak_rss_bytes, process->mapped_bytes);
    for (size_t i = inside->event_count; i-- > 0 && inside->events[i].open;) {
        const struct unit_event *event = &inside->events[i];
        if (event->start_ns < last.time_ns)
            continue;
        last.node = event->node;
        last.thread = inside->nodes[event->node].thread;
        last.time_ns = event->start_ns;
        last.subject = event->detail[0] ? event->detail : last.subject;
    }
    last.time_ns = last.time_ns + 1 < inside->wall_ns ? inside->wall_ns - 1 : last.time_ns;
    if (last.node != NO_INDEX && last.to_bytes > last.from_bytes)
        VECTOR_PUSH(&self->rises, (struct rise){.seen = last});
}

struct edge {
    uint64_t level;
    struct rise *rise;
    bool is_start;
};

static int lowest_first(const void *left, const void *right) {
    return COMPARE(((const struct edge *)left)->level, ((const struct edge *)right)->level);
}

/* Each thread sees the whole process grow. A stretch of the peak is shared among those that saw it,
 * by how many faults each had for a byte. */
static void share_among_threads(rise_list *rises) {
    VECTOR(struct edge) edges = {0};
    VECTOR_FOR_EACH (rise, rises) {
        if (rise->seen.to_bytes == rise->seen.from_bytes || !rise->seen.faults)
            continue;
        VECTOR_PUSH(&edges, (struct edge){rise->seen.from_bytes, rise, true});
        VECTOR_PUSH(&edges, (struct edge){rise->seen.to_bytes, rise, false});
    }
    VECTOR_SORT(&edges, lowest_first);
    double density_sum = 0;
    double bytes_by_density = 0; /* So far, for a rise whose density is 1. */
    size_t open = 0;
    VECTOR_FOR_EACH (edge, &edges) {
        if (open && density_sum > 0)
            bytes_by_density += (double)(edge->level - edge[-1].level) / density_sum;
        const struct unit_rise *seen = &edge->rise->seen;
        double density = (double)seen->faults / (double)(seen->to_bytes - seen->from_bytes);
        edge->rise->bytes += (edge->is_start ? -density : density) * bytes_by_density;
        open += edge->is_start ? 1 : SIZE_MAX;
        density_sum = !open ? 0 : density_sum + (edge->is_start ? density : -density);
    }
    free(edges.items);
}

static struct rise *first_from(const rise_list *rises, uint64_t time_ns) {
    size_t begun = 0;
    for (size_t end = rises->count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        if (rises->items[middle].seen.time_ns < time_ns)
            begun = middle + 1;
        else
            end = middle;
    }
    return rises->items + begun;
}

/* An event comes after those inside it. */
static void find_open_scopes(struct blamer *self) {
    const struct unit *inside = self->inside;
    const struct rise *end = self->rises.items + self->rises.count;
    for (size_t i = 0; i < inside->event_count; i++) {
        const struct unit_event *event = &inside->events[i];
        const struct unit_node *node = &inside->nodes[event->node];
        if (!event->detail[0] || !category_is_frontend(node->category))
            continue;
        struct cost row = {0};
        for (struct rise *rise = first_from(&self->rises, event->start_ns);
             rise < end && rise->seen.time_ns < event->start_ns + event->duration_ns; rise++) {
            if (rise->seen.thread != node->thread)
                continue;
            if (!rise->crate_row)
                rise->crate_row = crate_rows_find(self->crate, event->detail);
            if (node->category != CATEGORY_TEMPLATE)
                continue;
            if (!row.what)
                templates_name(self->places->names, self->costs, &row, event->detail, event->file,
                               event->line);
            if (!rise->template || rise->template->set->is_library || !row.what->set->is_library)
                rise->template = row.what;
        }
    }
}

static uint32_t row_being_lexed(const struct unit *inside, uint64_t time_ns) {
    uint32_t row = 0;
    for (uint32_t i = 0; i < inside->include_count; i++) {
        const struct interval *lexing = &inside->includes[i].lexing;
        if (lexing->start_ns > time_ns || !lexing->start_ns)
            break;
        row = time_ns < lexing->start_ns + lexing->duration_ns ? FIRST_INCLUDE + i : row;
    }
    return row;
}

/* The row of the table in which the rise lies. */
static struct cost row_around(const struct blamer *self, const struct rise *rise,
                              const struct unit_node *node) {
    const char *subject = rise->seen.subject;
    struct cost row = {.requester = crate_rows_find(self->crate, subject)};
    if (node && totals_end_of(self->inside, node) == IN_BACK_END) {
        AUTO_FREE char *symbol = events_function_of(subject);
        row.requester = functions_row(self->functions, symbol);
    } else if (unit_is_crate(self->inside)) {
        row.requester = row.requester ? row.requester : rise->crate_row;
    } else if (!(row.requester = row_being_lexed(self->inside, rise->seen.time_ns))) {
        places_find_requester(self->places, rise->seen.time_ns, &row);
    }
    return row;
}

static bool is_users(const struct name *name) {
    return name && !name->is_library && !name->set->is_library;
}

static void point_at(struct blame *blame, const struct name *file, uint32_t line) {
    if (!blame->file && file && !file->is_library && line) {
        blame->file = file;
        blame->line = line;
    }
}

/* The file that holds the lines of the rows that `outer` asked for. */
static const struct name *file_of(const struct blamer *self, const struct name *outer) {
    return outer->kind == COST_PLACE ? outer->file
           : outer->kind == COST_HEADER
               ? outer
               : headers_resolve(self->places->names, self->inside, self->inside->name);
}

/* A library's header goes by the one that the user includes, and a library's template or function
 * by itself, with the user's line that asks for it. */
static void follow_requesters(const struct blamer *self, struct blame *blame, struct cost around) {
    const struct cost *rows = self->costs->rows.items;
    bool is_template = blame->what != NULL;
    if (is_users(blame->what))
        point_at(blame, blame->what->set->file, blame->what->set->line);
    for (uint32_t at = around.requester; at >= COMPILER_END_COUNT; at = rows[at].requester) {
        const struct name *what = rows[at].what;
        const struct name *outer = rows[rows[at].requester].what;
        if (cost_is_step(what->kind) ||
            (what->kind == COST_HEADER && outer->kind == COST_HEADER && outer->is_library))
            continue;
        if (!blame->what || (what->kind == COST_HEADER && !blame->file))
            blame->what = what;
        if (what->kind == COST_PLACE && !what->is_library && !blame->asker)
            blame->asker = what;
        if (what->kind == COST_HEADER || what->kind == COST_MACRO)
            point_at(blame, file_of(self, outer), rows[at].line);
        if (what->kind != COST_HEADER)
            point_at(blame, what->file,
                     what->kind == COST_PLACE && is_template && around.line ? around.line
                                                                            : what->line);
    }
}

static void add_rise(struct blamer *self, const struct rise *rise) {
    const struct unit_node *node =
        rise->seen.node == NO_INDEX ? NULL : &self->inside->nodes[rise->seen.node];
    struct blame blame = {rise->bytes, rise->template,
                          .step = node ? steps_name(self->places->names, node->name, node->category)
                                       : NULL,
                          .side = node ? totals_end_of(self->inside, node) : IN_NEITHER};
    follow_requesters(self, &blame, row_around(self, rise, node));
    if (node && !blame.what && strcmp(node->name, LEXING) == 0) {
        self->lexed_bytes += rise->bytes;
        self->lexer = node;
    } else if (blame.bytes > 0) {
        VECTOR_PUSH(&self->blames, blame);
    }
}

/* Of a macro that was lexed ahead, only the length of that time is known. So what the lexer took in
 * the source file is shared out by time. */
static void add_lexed_macros(struct blamer *self) {
    const struct unit *inside = self->inside;
    uint64_t rest_ns = OWN_TIME(self->lexer);
    for (size_t i = 0; i < inside->include_count; i++) {
        if (inside->includes[i].parent == NO_INDEX)
            rest_ns = time_less(rest_ns, OWN_DURATION(&inside->includes[i].lexing));
    }
    ARRAY_FOR_EACH (span, inside->spans, inside->span_count) {
        if (span->kind != SPAN_MACRO || !span->elsewhere_ns || !rest_ns || !span->place.file[0] ||
            events_include_at(inside, span->start_ns))
            continue;
        uint64_t ns = span->elsewhere_ns < rest_ns ? span->elsewhere_ns : rest_ns;
        double bytes = self->lexed_bytes * (double)ns / (double)rest_ns;
        struct blame blame = {bytes, names_get(self->places->names, COST_MACRO, span->place.name),
                              .side = IN_FRONT_END};
        point_at(&blame, headers_resolve(self->places->names, inside, span->place.file),
                 span->place.line);
        VECTOR_PUSH(&self->blames, blame);
        self->lexed_bytes -= bytes;
        rest_ns -= ns;
    }
    VECTOR_PUSH(&self->blames, (struct blame){self->lexed_bytes,
                                              .step = steps_name(self->places->names, LEXING,
                                                                 self->lexer->category),
                                              IN_FRONT_END});
}

/* Of those before `end`. */
static uint64_t largest_inside(const struct build_unit *unit, const struct unit_inside *end) {
    uint64_t bytes = 0;
    for (const struct unit_inside *at = unit->insides.items; at < end; at++)
        bytes = at->process->peak_rss_bytes > bytes ? at->process->peak_rss_bytes : bytes;
    return bytes;
}

/* A linker or an assembler that was seen only from outside may be the unit's largest process. */
static void add_outside(struct cost_table *costs) {
    const struct build_unit *unit = costs->unit;
    const struct process *largest = NULL;
    for (const struct process *step = unit->process; step; step = step->next_step)
        largest = !largest || step->peak_rss_bytes > largest->peak_rss_bytes ? step : largest;
    if (!largest || largest->unit_file_count ||
        (unit->insides.count &&
         largest->peak_rss_bytes <=
             largest_inside(unit, unit->insides.items + unit->insides.count)))
        return;
    uint64_t bytes = time_less(largest->peak_rss_bytes, largest->mapped_bytes);
    if (bytes >= SMALLEST_PROGRAM_BYTES)
        VECTOR_PUSH(&costs->raisers,
                    (struct raiser){process_name(largest), RAISER_PROGRAM, .bytes = bytes, unit});
}

void rises_attribute(struct cost_table *costs, const struct places *places,
                     const struct crate_rows *crate, const struct map *functions) {
    const struct unit *inside = costs->inside;
    if (!inside)
        add_outside(costs);
    if (!inside || !inside->rise_count ||
        inside->process->peak_rss_bytes < largest_inside(costs->unit, inside->place))
        return;
    struct blamer self = {costs, inside, places, crate, .functions = functions};
    for (size_t i = 0; i < inside->rise_count; i++)
        VECTOR_PUSH(&self.rises, (struct rise){.seen = inside->rises[i]});
    add_last_rise(&self);
    VECTOR_SORT(&self.rises, earliest_first);
    share_among_threads(&self.rises);
    find_open_scopes(&self);
    VECTOR_FOR_EACH (rise, &self.rises)
        add_rise(&self, rise);
    if (self.lexer)
        add_lexed_macros(&self);
    costs->raisers = rise_groups_make(self.blames, costs->unit);
    free(self.rises.items);
}

#include "profile/attribute/rises.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/headers.h"
#include "profile/attribute/steps.h"
#include "profile/attribute/templates.h"
#include "profile/model/events.h"

/* A step is named with a row if it has this much of it. */
#define LEAST_STEP_PERCENT 40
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
    struct map rows;  /* Of struct draft. */
    struct map steps; /* The bytes of each draft in each step. */
    /* What the source file took as it was lexed ahead of the parser. */
    double lexed_bytes;
    const struct unit_node *lexer;
};

struct draft {
    struct raiser row;
    double bytes;
    double step_bytes;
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

static bool has_users_line(const struct name *name) {
    return name->file && !name->file->is_library && name->line;
}

static void point_at(struct raiser *row, const struct name *file, uint32_t line) {
    if (!row->file && file && !file->is_library && line) {
        row->file = file->row.name;
        row->line = line;
    }
}

/* A library's header is named by the one that the user includes, and a library's template or
 * function by itself, with the user's line that asks for it. */
static struct raiser blame(const struct blamer *self, const struct rise *rise, struct cost around) {
    const struct cost *rows = self->costs->rows.items;
    struct raiser row = {.what = rise->template};
    if (is_users(row.what))
        point_at(&row, row.what->set->file, row.what->set->line);
    const struct name *source =
        headers_resolve(self->places->names, self->inside, self->inside->name);
    uint32_t use_line = around.line;
    for (uint32_t at = around.requester; at >= COMPILER_END_COUNT; at = rows[at].requester) {
        const struct name *what = rows[at].what;
        const struct name *outer = rows[rows[at].requester].what;
        if (what->kind == COST_HEADER) {
            if (!row.file && outer->kind == COST_HEADER && outer->is_library)
                continue;
            row.what = row.file || (row.what && is_users(row.what)) ? row.what : what;
            point_at(&row, outer->kind == COST_HEADER ? outer : source, rows[at].line);
            break;
        }
        if (cost_is_step(what->kind))
            continue;
        row.what = row.what ? row.what : what;
        if (what->kind == COST_PLACE && !what->is_library && !row.asker && what != row.what &&
            !(what->file == row.what->file && what->line == row.what->line))
            row.asker = what;
        if (what->kind == COST_MACRO && rows[at].line)
            point_at(&row,
                     outer->kind == COST_PLACE    ? outer->file
                     : outer->kind == COST_HEADER ? outer
                                                  : source,
                     rows[at].line);
        else if (has_users_line(what))
            point_at(&row, what->file,
                     what->kind == COST_PLACE && rise->template && use_line ? use_line
                                                                            : what->line);
    }
    return row;
}

static void charge(struct blamer *self, struct raiser row, const struct name *step, double bytes) {
    row.what = row.what ? row.what : step;
    if (!row.what)
        return;
    uintptr_t key[] = {(uintptr_t)row.what->set, (uintptr_t)row.file, row.line};
    struct draft *draft = map_get_bytes(&self->rows, key, sizeof key);
    if (!draft->row.what)
        draft->row = row;
    if (draft->row.what != row.what)
        draft->row.what = row.what->set;
    draft->bytes += bytes;
    /* The phase that reads a header or a macro says nothing more. */
    if (!step || step == row.what || step->kind == COST_STAGE || row.what->kind == COST_HEADER ||
        row.what->kind == COST_MACRO)
        return;
    double *step_bytes =
        map_get_bytes(&self->steps, (const void *[]){draft, step}, 2 * sizeof(void *));
    if ((*step_bytes += bytes) > draft->step_bytes) {
        draft->step_bytes = *step_bytes;
        draft->row.step = step->row.name;
    }
}

static void add_rise(struct blamer *self, const struct rise *rise) {
    const struct unit_node *node =
        rise->seen.node == NO_INDEX ? NULL : &self->inside->nodes[rise->seen.node];
    struct raiser row = blame(self, rise, row_around(self, rise, node));
    if (node && !row.what && strcmp(node->name, LEXING) == 0) {
        self->lexed_bytes += rise->bytes;
        self->lexer = node;
    } else {
        charge(self, row, node ? steps_name(self->places->names, node->name, node->category) : NULL,
               rise->bytes);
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
    for (const struct unit_span *span = inside->spans; span < inside->spans + inside->span_count;
         span++) {
        if (span->kind != SPAN_MACRO || !span->elsewhere_ns || !rest_ns || !span->place.file[0] ||
            events_include_at(inside, span->start_ns))
            continue;
        uint64_t ns = span->elsewhere_ns < rest_ns ? span->elsewhere_ns : rest_ns;
        double bytes = self->lexed_bytes * (double)ns / (double)rest_ns;
        struct raiser row = {.what = names_get(self->places->names, COST_MACRO, span->place.name)};
        point_at(&row, headers_resolve(self->places->names, inside, span->place.file),
                 span->place.line);
        charge(self, row, NULL, bytes);
        self->lexed_bytes -= bytes;
        rest_ns -= ns;
    }
    charge(self, (struct raiser){0},
           steps_name(self->places->names, self->lexer->name, self->lexer->category),
           self->lexed_bytes);
}

static const char *kind_of(const struct name *name) {
    return name->kind == COST_TEMPLATE_SET   ? cost_kind_name(COST_TEMPLATE)
           : name->kind == COST_FUNCTION_SET ? cost_kind_name(COST_FUNCTION)
           : name->kind == COST_STAGE        ? cost_kind_name(COST_PHASE)
                                             : cost_kind_name(name->kind);
}

static int largest_first(const void *left, const void *right) {
    const struct raiser *a = left;
    const struct raiser *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

static void keep_largest(struct blamer *self) {
    raiser_list *kept = &self->costs->raisers;
    VECTOR_FOR_EACH (item, &self->rows.values) {
        const struct draft *draft = *item;
        struct raiser row = draft->row;
        row.name = row.what->spelling;
        row.kind = kind_of(row.what);
        row.bytes = draft->bytes > 0 ? (uint64_t)(draft->bytes + 0.5) : 0;
        row.unit = self->costs->unit;
        row.step = draft->step_bytes * 100 >= draft->bytes * LEAST_STEP_PERCENT ? row.step : NULL;
        if (row.bytes >= SMALLEST_RAISER_BYTES)
            VECTOR_PUSH(kept, row);
    }
    VECTOR_SORT(kept, largest_first);
    kept->count = kept->count < MOST_RAISERS ? kept->count : MOST_RAISERS;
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
    if (bytes >= SMALLEST_RAISER_BYTES)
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
    struct blamer self = {costs,
                          inside,
                          places,
                          crate,
                          functions,
                          .rows = MAP_OF(struct draft),
                          .steps = MAP_OF(double)};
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
    keep_largest(&self);
    free(self.rises.items);
    map_free(&self.rows);
    map_free(&self.steps);
}

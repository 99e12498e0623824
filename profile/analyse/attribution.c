#include "profile/analyse/attribution.h"

#include "profile/analyse/functions.h"
#include "profile/analyse/headers.h"
#include "profile/analyse/steps.h"
#include "profile/model/events.h"
#include "profile/tools/languages.h"
#include "profile/util/shorten.h"

#define SHORTEST_CONSTANT_NS 5000000
/* The first rows are the unit and its two sides, as in enum side_of_compiler. The includes follow.
 */
#define FIRST_INCLUDE SIDE_OF_COMPILER_COUNT

/* What an event hands down to those inside it. */
struct context {
    uint32_t row; /* Of the innermost template or constant, or 0. */
    bool is_evaluation;
    const struct unit_event *location;
    const char *declaration;
};

struct attribution {
    struct names *names;
    struct cost_table *costs;
    const struct unit *inside;
    VECTOR(struct context) stack;
    struct map rows;         /* Those of items, by name. */
    const char *last_detail; /* Passes run on one function after another. */
    uint32_t last_function;
};

static uint32_t add_row(const struct attribution *self, struct cost row) {
    VECTOR_PUSH(&self->costs->rows, row);
    return (uint32_t)self->costs->rows.count - 1;
}

static uint32_t row_of_include(const struct unit *inside, const struct unit_include *include) {
    return include ? FIRST_INCLUDE + (uint32_t)(include - inside->includes) : IN_FRONT_END;
}

static struct name *template_of(const struct attribution *self, const struct unit_event *event) {
    struct name *template = names_get(self->names, COST_TEMPLATE, event->detail);
    if (template->set != template)
        return template;
    const struct language *language = language_of(self->costs->unit);
    AUTO_FREE char *text = language->set_of(event->detail);
    struct name *set = template->set = names_get(self->names, COST_TEMPLATE_SET, text);
    if (set->instances++ == 0)
        set->is_library = language_is_library(language, text);
    if (!set->file && event->file[0]) {
        set->file = headers_resolve(self->names, self->inside, event->file);
        set->line = event->line;
        set->is_library = set->file->is_library;
    }
    return template;
}

/* Clang reads a token ahead before it evaluates a static_assert, and may be in the next header by
 * then. Gives the time back to the file that has the constant. */
static void give_back(const struct attribution *self, const struct unit_event *event,
                      const struct name *file, struct cost *constant) {
    const struct unit *inside = self->inside;
    struct cost *rows = self->costs->rows.items;
    uint32_t owner = IN_FRONT_END;
    uint64_t crossed_ns = 0; /* When a header last began or ended. */
    for (uint32_t i = 0;
         i < inside->include_count && inside->includes[i].start_ns <= event->start_ns; i++) {
        const struct unit_include *include = &inside->includes[i];
        uint64_t end_ns = include->start_ns + include->duration_ns;
        uint64_t edge_ns = end_ns <= event->start_ns ? end_ns : include->start_ns;
        crossed_ns = edge_ns > crossed_ns ? edge_ns : crossed_ns;
        owner = rows[FIRST_INCLUDE + i].what == file ? FIRST_INCLUDE + i : owner;
    }
    /* If nothing was parsed since then, that time went to the same declaration. */
    const struct unit_event *earlier = event;
    while (earlier > inside->events && earlier->start_ns >= event->start_ns)
        earlier--;
    bool is_first = earlier->start_ns >= event->start_ns || earlier->start_ns < crossed_ns;
    uint64_t lead_ns = is_first ? event->start_ns - crossed_ns : 0;
    uint64_t room_ns = time_less(rows[constant->asker].total_ns, constant->total_ns);
    lead_ns =
        (uint64_t)((double)lead_ns * (double)OWN_DURATION(event) / (double)event->duration_ns);
    constant->total_ns += lead_ns < room_ns ? lead_ns : room_ns;
    for (uint32_t at = owner; at != IN_FRONT_END; at = rows[at].asker)
        rows[at].total_ns += constant->total_ns;
    for (uint32_t at = constant->asker; at != IN_FRONT_END; at = rows[at].asker)
        rows[at].total_ns = time_less(rows[at].total_ns, constant->total_ns);
    constant->asker = owner;
}

static void name_constant(const struct attribution *self, const struct unit_event *event,
                          struct cost *row) {
    uint32_t line;
    const struct name *file = headers_locate(self->names, self->inside, event->detail, &line);
    AUTO_FREE char *place = file ? text_format("%s:%u", file->spelling, line) : NULL;
    row->what = names_get(self->names, COST_CONSTANT, place ? place : event->detail);
    if (file && self->costs->rows.items[row->asker].what != file)
        give_back(self, event, file, row);
    row->what->file = file;
    row->what->line = file ? line : 0;
    row->what->is_library = self->costs->rows.items[row->asker].what->is_library;
}

static void note_declaration(const struct attribution *self, const struct walk_frame *frame,
                             struct context *context) {
    const char *name = frame->node->name;
    if (strcmp(name, "PerformPendingInstantiations") == 0)
        context->declaration = "";
    else if (strncmp(name, "Parse", strlen("Parse")) != 0 || !frame->event->detail[0])
        return;
    else if (strcmp(name, "ParseDeclarationOrFunctionDefinition") == 0)
        context->location = frame->event;
    else
        context->declaration = frame->event->detail;
    struct name *set = strcmp(name, "ParseFunctionDefinition") == 0 && context->location
                           ? map_find(&self->names->of[COST_FUNCTION_SET], frame->event->detail)
                           : NULL;
    if (set && !set->file)
        set->file =
            headers_locate(self->names, self->inside, context->location->detail, &set->line);
}

static void enter(struct walk *walk) {
    struct attribution *self = walk->context;
    const struct unit_event *event = walk_current(walk)->event;
    const struct unit_node *node = walk_current(walk)->node;
    struct context context = self->stack.items[self->stack.count - 1];
    bool is_evaluation = node->category == CATEGORY_FRONTEND &&
                         (strncmp(node->name, "Evaluate", strlen("Evaluate")) == 0 ||
                          strcmp(node->name, "isIntegerConstantExpr") == 0);
    bool is_constant = is_evaluation && !context.is_evaluation && !context.row &&
                       event->detail[0] && OWN_DURATION(event) >= SHORTEST_CONSTANT_NS;
    bool is_template = node->category == CATEGORY_TEMPLATE && event->detail[0];
    if (is_constant || is_template || node->category == CATEGORY_BLOCKED) {
        enum side_of_compiler side = totals_side_of(self->inside, node);
        const struct unit_include *include =
            side == IN_FRONT_END ? events_include_at(self->inside, event->start_ns) : NULL;
        struct cost row = {.asker = context.row ? context.row
                                    : include   ? row_of_include(self->inside, include)
                                                : side,
                           .total_ns = OWN_DURATION(event),
                           .count = 1,
                           .work = event->work + 1,
                           .is_always_listed = event->is_always_listed,
                           .declaration = context.declaration};
        if (context.location && (!include || context.location->start_ns >= include->start_ns))
            row.location = context.location->detail;
        if (is_constant)
            name_constant(self, event, &row);
        else
            row.what = is_template ? template_of(self, event)
                                   : names_get(self->names, COST_WAITING, SCOPE_WAITING);
        context.row = add_row(self, row);
    } else if (node->category == CATEGORY_FRONTEND && !context.row) {
        note_declaration(self, walk_current(walk), &context);
    }
    context.is_evaluation |= is_evaluation;
    VECTOR_PUSH(&self->stack, context);
}

/* The row of the function or the item that a run of a pass or a phase worked on, or 0. */
static uint32_t row_worked_on(struct attribution *self, const struct walk_frame *frame) {
    enum category category = frame->node->category;
    const char *detail = frame->event->detail;
    const uint32_t *item = category == CATEGORY_FRONTEND ? map_find(&self->rows, detail) : NULL;
    if (item || (category != CATEGORY_PASS && category != CATEGORY_ANALYSIS))
        return item ? *item : 0;
    if (detail != self->last_detail) {
        AUTO_FREE char *text = events_function_of(detail);
        const struct symbol *symbol = functions_find(self->names, text);
        self->last_detail = detail;
        self->last_function = symbol && symbol->table == self->names->tables ? symbol->row : 0;
    }
    return self->last_function;
}

static void leave(struct walk *walk) {
    struct attribution *self = walk->context;
    const struct walk_frame *frame = walk_current(walk);
    self->stack.count--;
    uint32_t asker = row_worked_on(self, frame);
    uint64_t self_ns = time_less(OWN_DURATION(frame->event),
                                 time_less(frame->children_ns, frame->children_stalled_ns));
    struct name *step =
        asker ? steps_name(self->names, frame->node->name, frame->node->category) : NULL;
    if (step && strcmp(step->row.name, PASS_MANAGERS) != 0)
        add_row(self, (struct cost){step, asker, .total_ns = self_ns, .count = 1});
}

static void add_front_end(struct attribution *self) {
    const struct unit *inside = self->inside;
    for (size_t i = 0; i < inside->include_count; i++) {
        const struct unit_include *include = &inside->includes[i];
        add_row(self, (struct cost){headers_resolve(self->names, inside, include->path),
                                    include->parent == NO_INDEX ? IN_FRONT_END
                                                                : FIRST_INCLUDE + include->parent,
                                    .total_ns = OWN_DURATION(include), .count = 1,
                                    .work = include->work, .is_always_listed = true});
    }
    for (size_t i = 0; i < inside->item_count; i++) {
        const struct unit_function *item = &inside->items[i];
        *(uint32_t *)map_get(&self->rows, item->name) =
            add_row(self, (struct cost){names_get(self->names, COST_ITEM, item->name), IN_FRONT_END,
                                        .total_ns = OWN_TIME(item), .count = item->work,
                                        .work = item->work, .is_always_listed = true});
    }
    /* This phase works on no item. */
    VECTOR_FOR_EACH (step, &self->costs->steps) {
        if (strcmp(step->what->row.name, SCOPE_PROC_MACRO) == 0)
            add_row(self, (struct cost){step->what, IN_FRONT_END, .total_ns = step->total_ns,
                                        .count = step->count});
    }
}

static void add_inside(struct attribution *self) {
    const struct unit_inside *place = self->inside->place;
    for (enum side_of_compiler side = IN_NEITHER; side < SIDE_OF_COMPILER_COUNT; side++) {
        self->costs->rows.items[0].total_ns += place->sides_ns[side];
        if (side != IN_NEITHER)
            add_row(self, (struct cost){
                              names_get(self->names,
                                        side == IN_FRONT_END ? COST_FRONT_END : COST_BACK_END, ""),
                              0, .total_ns = place->sides_ns[side], .work = place->sides_work[side],
                              .is_always_listed = true});
    }
    steps_add(self->names, self->costs);
    add_front_end(self);
    functions_add_rows(self->names, self->costs, IN_BACK_END);
    VECTOR_PUSH(&self->stack, (struct context){0});
    events_walk(self->inside, enter, leave, self);
}

void attribution_fill(struct names *names, struct cost_table *costs) {
    struct attribution self = {names, costs, costs->inside, .rows = MAP_OF(uint32_t)};
    const struct build_unit *unit = costs->unit;
    names->tables++;
    costs->rows.count = costs->steps.count = 0;
    add_row(&self, (struct cost){names_get_unit(names, unit), NO_INDEX, .count = !costs->inside,
                                 .total_ns = costs->inside ? 0 : unit->busy_ns - unit->scoped_ns});
    if (costs->inside)
        add_inside(&self);
    else if (unit->waiting_ns && !unit->insides.count)
        add_row(&self, (struct cost){names_get(names, COST_WAITING, SCOPE_WAITING), 0,
                                     .total_ns = unit->waiting_ns, .count = 1});
    costs_nest(&costs->rows);
    free(self.stack.items);
    map_free(&self.rows);
}

#include "profile/attribute/attribution.h"

#include "profile/attribute/assembling.h"
#include "profile/attribute/functions.h"
#include "profile/attribute/headers.h"
#include "profile/attribute/rises.h"
#include "profile/attribute/steps.h"
#include "profile/attribute/templates.h"
#include "profile/attribute/views.h"
#include "profile/model/events.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/secrets.h"

#define SHORTEST_CONSTANT_NS 5000000

/* What an event hands down to those inside it. */
struct context {
    uint32_t row; /* Of the innermost template, constant or Rust macro; or 0. */
    bool is_evaluation;
};

struct attribution {
    struct names *names;
    struct cost_table *costs;
    const struct unit *inside;
    struct places places;
    VECTOR(struct context) stack;
    struct crate_rows crate;
    struct map functions;
    struct name **steps;     /* By node, once it is needed. */
    const char *last_detail; /* Passes run on one function after another. */
    uint32_t last_function;
};

static struct name *constant_of(const struct attribution *self, const struct unit_event *event,
                                const struct cost *requester) {
    uint32_t line = 0;
    const struct name *file = headers_locate(self->names, self->inside, event->detail, &line);
    AUTO_FREE char *place = file ? text_format("%s:%u", file->spelling, line)
                                 : must(secrets_hide_in_name(event->detail));
    struct name *constant = names_get(self->names, COST_CONSTANT, place);
    constant->file = file ? file : requester->what->file;
    constant->line = file ? line : requester->what->line;
    constant->is_library =
        constant->file ? constant->file->is_library : requester->what->is_library;
    return constant;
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
        enum compiler_end side = totals_end_of(self->inside, node);
        struct cost row = {.requester = context.row ? context.row : side,
                           .total_ns = OWN_DURATION(event),
                           .count = 1,
                           .work = event->work + 1,
                           .is_always_listed = event->is_always_listed};
        if (!context.row && side == IN_FRONT_END)
            places_find_requester(&self->places, event->start_ns, &row);
        if (is_template)
            templates_name(self->names, self->costs, &row, event->detail, event->file, event->line);
        else
            row.what = is_constant
                           ? constant_of(self, event, &self->costs->rows.items[row.requester])
                           : names_get(self->names, COST_WAITING, SCOPE_WAITING);
        const struct cost *requester = &self->costs->rows.items[row.requester];
        /* A deferred template has a row already, for all that is instantiated on its behalf. */
        bool has_row =
            !context.row && requester->what == row.what && requester->hashed == row.hashed;
        row.count = !has_row;
        context.row = costs_add(self->costs, row);
    }
    if (strcmp(node->name, SCOPE_MACRO) == 0)
        context.row = crate_rows_find(&self->crate, event->detail);
    struct name *open = self->costs->rows.items[context.row].what;
    if (open->kind == COST_MACRO && strcmp(node->name, SCOPE_PROC_MACRO) == 0)
        NAME_AS(macro, open)->is_procedural = true;
    context.is_evaluation |= is_evaluation;
    VECTOR_PUSH(&self->stack, context);
}

/* The row of the function or the item that a run of a pass or a phase worked on, or 0. */
static uint32_t row_worked_on(struct attribution *self, const struct walk_frame *frame) {
    enum category category = frame->node->category;
    const char *detail = frame->event->detail;
    uint32_t item = category == CATEGORY_FRONTEND ? crate_rows_find(&self->crate, detail) : 0;
    if (item || (category != CATEGORY_PASS && category != CATEGORY_ANALYSIS))
        return item && self->costs->rows.items[item].what->kind == COST_ITEM ? item : 0;
    if (detail != self->last_detail) {
        AUTO_FREE char *text = events_function_of(detail);
        self->last_detail = detail;
        self->last_function = functions_row(&self->functions, text);
    }
    return self->last_function;
}

static void leave(struct walk *walk) {
    struct attribution *self = walk->context;
    const struct walk_frame *frame = walk_current(walk);
    self->stack.count--;
    uint32_t requester = row_worked_on(self, frame);
    uint64_t self_ns = time_less(OWN_DURATION(frame->event),
                                 time_less(frame->children_ns, frame->children_stalled_ns));
    struct name **step = &self->steps[frame->event->node];
    if (requester && !*step)
        *step = steps_name(self->names, frame->node->name, frame->node->category);
    if (requester && strcmp((*step)->row.name, PASS_MANAGERS) != 0)
        costs_add(self->costs, (struct cost){*step, requester, .total_ns = self_ns, .count = 1});
}

static void add_front_end(struct attribution *self) {
    const struct unit *inside = self->inside;
    for (size_t i = 0; i < inside->include_count; i++) {
        const struct unit_include *include = &inside->includes[i];
        costs_add(self->costs,
                  (struct cost){headers_resolve(self->names, inside, include->path),
                                include->parent == NO_INDEX ? IN_FRONT_END
                                                            : FIRST_INCLUDE + include->parent,
                                .total_ns = OWN_DURATION(include) + OWN_DURATION(&include->lexing),
                                .count = 1, .work = include->work, .is_always_listed = true});
    }
    /* The first directive that leads to a visit is the one that began it. */
    for (size_t i = inside->directive_count; i-- > 0;) {
        if (inside->directives[i].target < inside->include_count)
            self->costs->rows.items[FIRST_INCLUDE + inside->directives[i].target].line =
                inside->directives[i].line;
    }
}

static void add_inside(struct attribution *self) {
    const struct unit_inside *place = self->inside->place;
    for (enum compiler_end side = IN_NEITHER; side < COMPILER_END_COUNT; side++) {
        self->costs->rows.items[0].total_ns += place->ends_ns[side];
        if (side != IN_NEITHER)
            costs_add(
                self->costs,
                (struct cost){names_get(self->names,
                                        side == IN_FRONT_END ? COST_FRONT_END : COST_BACK_END, ""),
                              0, .total_ns = place->ends_ns[side], .work = place->ends_work[side],
                              .is_always_listed = true});
    }
    headers_add_real_paths(self->names, self->inside);
    names_make_room(self->names, self->inside);
    steps_add(self->names, self->costs);
    add_front_end(self);
    places_add_rows(&self->places, self->names, self->costs);
    struct crate_rows *crate = unit_is_crate(self->inside) ? &self->crate : NULL;
    if (crate)
        crate_rows_begin(crate, self->names, self->costs);
    functions_add_rows(&self->places, crate, &self->functions);
    if (crate)
        crate_rows_share_making(crate);
    VECTOR_PUSH(&self->stack, (struct context){0});
    self->steps = xcalloc(self->inside->node_count + 1, sizeof(void *));
    events_walk(self->inside, enter, leave, self);
    free(self->steps);
    if (!self->names->is_summed) {
        view_forced_inlining(self->names, self->costs, &self->functions);
        view_evaluations(&self->places);
        if (crate)
            view_proofs(crate);
    }
}

void attribution_fill(struct names *names, struct cost_table *costs) {
    struct attribution self = {names, costs, costs->inside, .functions = MAP_OF(uint32_t)};
    const struct build_unit *unit = costs->unit;
    uint64_t assembler_ns = unit->insides.count ? unit->assembler_ns : 0;
    costs_add(costs,
              (struct cost){names_get_unit(names, unit), NO_INDEX, .count = !costs->inside,
                            .total_ns = costs->inside ? 0
                                                      : time_less(unit->busy_ns - unit->scoped_ns,
                                                                  assembler_ns)});
    if (self.inside)
        add_inside(&self);
    else if (unit->waiting_ns && !unit->insides.count)
        costs_add(costs, (struct cost){names_get(names, COST_WAITING, SCOPE_WAITING), 0,
                                       .total_ns = unit->waiting_ns, .count = 1});
    rises_attribute(costs, &self.places, &self.crate, &self.functions);
    if (assembling_is_in(unit, self.inside))
        assembling_add_rows(names, costs);
    costs_nest(&costs->rows);
    if (self.inside && !names->is_summed) {
        view_recursion(costs);
        view_large_types(names, costs);
        view_relinking(names, costs);
        view_library_generics(names, costs);
    }
    free(self.stack.items);
    places_free(&self.places);
    crate_rows_free(&self.crate);
    map_free(&self.functions);
}

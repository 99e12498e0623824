#include "profile/diff/parts.h"

#include "profile/analyse/analysis.h"
#include "profile/model/events.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/shorten.h"

#include <ctype.h>

struct name_state {
    const struct baseline_unit *unit; /* The latest that has a part of this name, */
    size_t place;                     /* and where. */
    double origin_ns;                 /* What that part's origin accounts for. */
    double label_ns;
};

struct symbol {
    struct part_name *set;
    const char *name;
    const struct baseline_unit *unit; /* The latest that has it. */
};

struct open_template {
    struct part_name *blamed; /* NULL if a system header asked, whose cost it then is. */
    struct part_name *asker;
};

struct cut {
    struct cutter *cutter;
    const struct unit *inside;
    struct baseline_unit *unit;
    VECTOR(struct open_template) templates;
    struct map pass_times; /* By a function's set and a pass. */
};

void cutter_init(struct cutter *cutter, struct baseline *baseline, const struct build *build) {
    *cutter = (struct cutter){.baseline = baseline, .symbols = MAP_OF(struct symbol)};
    headers_init(&cutter->headers, build);
}

void cutter_free(struct cutter *cutter) {
    headers_free(&cutter->headers);
    map_free(&cutter->symbols);
    free(cutter->states.items);
}

static struct name_state *state_of(const struct cut *cut, const struct part_name *name) {
    while (cut->cutter->states.count <= name->index)
        VECTOR_PUSH(&cut->cutter->states, (struct name_state){0});
    return &cut->cutter->states.items[name->index];
}

/* Valid until the next part is made. */
static struct part *part_of(const struct cut *cut, struct part_name *name) {
    struct name_state *state = state_of(cut, name);
    if (state->unit != cut->unit) {
        *state = (struct name_state){cut->unit, cut->unit->parts.count, 0, state->label_ns};
        VECTOR_PUSH(&cut->unit->parts, (struct part){.name = name});
    }
    return &cut->unit->parts.items[state->place];
}

static struct part_name *name_of(const struct cut *cut, enum part_kind kind, const char *text) {
    return baseline_name(cut->cutter->baseline, kind, text);
}

static void charge(const struct cut *cut, struct part_name *name, double cpu_ns, uint64_t work) {
    struct part *part = part_of(cut, name);
    part->cpu_ns += cpu_ns;
    part->measures[MEASURE_WORK] += (uint32_t)work;
}

/* Moves time and work into a part from the one around it. */
static void move(const struct cut *cut, struct part_name *from, struct part_name *to, double cpu_ns,
                 uint64_t work) {
    charge(cut, from, -cpu_ns, -work);
    charge(cut, to, cpu_ns, work);
}

static void offer_origin(const struct cut *cut, struct part_name *name, struct part_name *origin,
                         double cpu_ns) {
    struct part *part = part_of(cut, name);
    if (cpu_ns > state_of(cut, name)->origin_ns) {
        state_of(cut, name)->origin_ns = cpu_ns;
        part->origin = origin;
    }
}

static double cpu_of(uint64_t wall_ns, uint64_t stalled_ns) {
    return (double)time_less(wall_ns, stalled_ns);
}

static void add_scopes(const struct cut *cut) {
    const struct unit *inside = cut->inside;
    AUTO_FREE double *self_ns = xcalloc(inside->node_count + 1, sizeof *self_ns);
    struct part_name *sides[] = {name_of(cut, PART_SOURCE, ""), name_of(cut, PART_MODULE, "")};
    for (size_t i = inside->node_count; i-- > 0;) {
        const struct unit_node *node = &inside->nodes[i];
        double cpu_ns = cpu_of(node->total_ns, node->stalled_ns);
        self_ns[i] += cpu_ns;
        if (node->parent != NO_INDEX)
            self_ns[node->parent] -= cpu_ns;
        bool is_back = category_is_backend(node->category) || node->category == CATEGORY_USER;
        /* A linker shares its work out among threads as they come free. */
        if (node->category == CATEGORY_COMPILER ||
            (node->category == CATEGORY_LINK && !inside->crate_kind[0]))
            continue;
        charge(cut, sides[is_back], self_ns[i], node->count);
        const char *name =
            is_back && analysis_is_pass_manager(node->name) ? PASS_MANAGERS_ROW : node->name;
        charge(cut, name_of(cut, is_back ? PART_PASS : PART_PHASE, name), self_ns[i], node->count);
    }
}

/* The source file if `include` is NULL. */
static struct part_name *header_of(const struct cut *cut, const struct unit_include *include) {
    if (!include)
        return name_of(cut, PART_SOURCE, "");
    const struct header *header =
        headers_resolve(&cut->cutter->headers, cut->inside, include->path);
    struct part_name *name = name_of(cut, PART_HEADER, header->row.name);
    if (!name->label[0])
        name->label = arena_copy(&cut->cutter->baseline->arena, header->spelling);
    name->is_library = header->is_system;
    return name;
}

static void add_headers(const struct cut *cut) {
    const struct unit_include *includes = cut->inside->includes;
    for (const struct unit_include *include = includes;
         include < includes + cut->inside->include_count; include++) {
        struct part_name *outer =
            header_of(cut, include->parent == NO_INDEX ? NULL : &includes[include->parent]);
        struct part_name *header = header_of(cut, include);
        move(cut, outer, header, cpu_of(include->duration_ns, include->stalled_ns), include->work);
        struct part *part = part_of(cut, header);
        if (part->measures[MEASURE_COUNT]++ == 0 && outer->kind == PART_HEADER)
            part->origin = outer;
    }
}

/* A lambda's name has its place, which a comment can move, and a path that differs by checkout. */
static void drop_places(char *name) {
    char *end = name;
    for (const char *at = name; *at;) {
        const char *close = strncmp(at, " at ", strlen(" at ")) == 0 ? strchr(at, ')') : NULL;
        if (close && isdigit((unsigned char)close[-1]))
            at = close;
        *end++ = *at++;
    }
    *end = '\0';
}

static struct part_name *template_of(const struct cut *cut, const struct unit_event *event) {
    AUTO_FREE char *set = shorten_to_set(event->detail);
    drop_places(set);
    struct part_name *name = name_of(cut, PART_TEMPLATE, set);
    if (name->label[0])
        return name;
    const struct header *file =
        event->file[0] ? headers_resolve(&cut->cutter->headers, cut->inside, event->file) : NULL;
    name->is_library = templates_is_library(set, file);
    AUTO_FREE char *place = file ? text_format("%s:%u", file->spelling, event->line) : xstrdup("");
    name->label = arena_copy(&cut->cutter->baseline->arena, place);
    return name;
}

static bool is_steady_template(const struct walk_frame *frame) {
    return frame->node->category == CATEGORY_TEMPLATE && frame->event->is_steady &&
           frame->event->detail[0];
}

static void enter(struct walk *walk) {
    struct cut *cut = walk->context;
    const struct unit_event *event = walk_current(walk)->event;
    if (!is_steady_template(walk_current(walk)))
        return;
    struct open_template open = {0};
    if (cut->templates.count)
        open = cut->templates.items[cut->templates.count - 1];
    else
        open.asker = header_of(cut, events_include_at(cut->inside, event->start_ns));
    struct part_name *set = open.asker->is_library ? NULL : template_of(cut, event);
    if (set && (!open.blamed || !set->is_library)) {
        double cpu_ns = cpu_of(event->duration_ns, event->stalled_ns);
        move(cut, open.blamed ? open.blamed : open.asker, set, cpu_ns, event->work + 1);
        part_of(cut, set)->measures[MEASURE_COUNT]++;
        offer_origin(cut, set, open.asker->kind == PART_HEADER ? open.asker : NULL, cpu_ns);
        open.blamed = set;
    }
    VECTOR_PUSH(&cut->templates, open);
}

static struct symbol *symbol_of(const struct cut *cut, const char *text) {
    struct symbol *symbol = map_get_bytes(&cut->cutter->symbols, text, functions_key_size(text));
    if (symbol->set)
        return symbol;
    bool is_rust = cut->inside->crate_kind[0];
    AUTO_FREE char *name = demangle(map_key(&cut->cutter->symbols, symbol));
    AUTO_FREE char *set = (is_rust ? shorten_to_rust_set : shorten_to_set)(name);
    symbol->name = arena_copy(&cut->cutter->symbols.arena, name);
    symbol->set = name_of(cut, PART_FUNCTION, set);
    symbol->set->is_library =
        is_rust ? functions_is_rust_library(set) : templates_is_library(set, NULL);
    return symbol;
}

static void leave(struct walk *walk) {
    struct cut *cut = walk->context;
    const struct walk_frame *frame = walk_current(walk);
    cut->templates.count -= is_steady_template(frame);
    if (frame->node->category != CATEGORY_PASS || analysis_is_pass_manager(frame->node->name))
        return;
    AUTO_FREE char *text = events_function_of(frame->event->detail);
    const struct symbol *symbol =
        map_find_bytes(&cut->cutter->symbols, text, functions_key_size(text));
    if (!symbol || symbol->unit != cut->unit)
        return;
    struct part_name *key[] = {symbol->set, name_of(cut, PART_PASS, frame->node->name)};
    double *cpu_ns = map_get_bytes(&cut->pass_times, key, sizeof key);
    *cpu_ns += cpu_of(frame->event->duration_ns, frame->event->stalled_ns) -
               cpu_of(frame->children_ns, frame->children_stalled_ns);
    offer_origin(cut, key[0], key[1], *cpu_ns);
}

static void add_functions(const struct cut *cut) {
    struct part_name *module = name_of(cut, PART_MODULE, "");
    const struct unit_function *functions = cut->inside->functions;
    for (const struct unit_function *function = functions;
         function < functions + cut->inside->function_count; function++) {
        struct symbol *symbol = symbol_of(cut, function->name);
        double cpu_ns = cpu_of(function->total_ns, function->stalled_ns);
        move(cut, module, symbol->set, cpu_ns, function->work);
        uint32_t *measures = part_of(cut, symbol->set)->measures;
        measures[MEASURE_LAST_SIZE] += function->ir_instructions;
        /* A later record is of a later step, such as LTO. */
        if (symbol->unit != cut->unit) {
            measures[MEASURE_COUNT]++;
            measures[MEASURE_FIRST_SIZE] += function->first_ir_instructions
                                                ? function->first_ir_instructions
                                                : function->ir_instructions;
        }
        symbol->unit = cut->unit;
        if (cpu_ns > 2 * state_of(cut, symbol->set)->label_ns) {
            state_of(cut, symbol->set)->label_ns = cpu_ns;
            symbol->set->label = arena_copy(&cut->cutter->baseline->arena, symbol->name);
        }
    }
}

static void add_items(const struct cut *cut) {
    struct part_name *source = name_of(cut, PART_SOURCE, "");
    for (size_t i = 0; i < cut->inside->item_count; i++) {
        const struct unit_function *item = &cut->inside->items[i];
        move(cut, source, name_of(cut, PART_ITEM, item->name),
             cpu_of(item->total_ns, item->stalled_ns), item->work);
    }
}

static void add_constant(void *context, const struct unit_event *event) {
    const struct cut *cut = context;
    AUTO_FREE char *place = headers_place(&cut->cutter->headers, cut->inside, event->detail);
    charge(cut, name_of(cut, PART_CONSTANT, place ? place : event->detail),
           cpu_of(event->duration_ns, event->stalled_ns), 0);
}

void cutter_cut(struct cutter *cutter, const struct unit *inside, struct baseline_unit *unit) {
    struct cut cut = {cutter, inside, unit, .pass_times = MAP_OF(double)};
    add_scopes(&cut);
    add_headers(&cut);
    add_functions(&cut);
    add_items(&cut);
    events_walk(inside, enter, leave, &cut);
    events_each_constant(inside, add_constant, &cut);
    /* A header can end inside a template that it asked for. */
    VECTOR_FOR_EACH (part, &unit->parts) {
        part->cpu_ns = part->cpu_ns > 0 ? part->cpu_ns : 0;
        if (part->measures[MEASURE_WORK] > INT32_MAX)
            part->measures[MEASURE_WORK] = 0;
    }
    free(cut.templates.items);
    map_free(&cut.pass_times);
}

#include "profile/analyse/evidence.h"

#include "profile/analyse/include_times.h"
#include "profile/model/events.h"
#include "profile/model/totals.h"
#include "profile/read/load.h"
#include "profile/read/samples.h"
#include "profile/util/demangle.h"

/* Of a deeper stack, the middle is left out. */
#define STEPS_AT_EACH_END 4
#define DEEPEST_SCOPE 256

struct visit {
    struct evidence *evidence;
    const struct build_unit *summary;
    unsigned open;          /* Instantiations of the subject. */
    VECTOR(bool) templates; /* For each open instantiation, whether it is the subject. */
};

static void charge(struct map *rows, const char *name, uint64_t total_ns) {
    struct row *row = row_get(rows, name);
    row->count++;
    row->total_ns += total_ns;
}

static void gather_header(struct visit *visit, const struct unit *unit) {
    struct evidence *evidence = visit->evidence;
    AUTO_FREE uint64_t *times = include_times(&evidence->analysis->headers, unit);
    uint64_t open_until_ns = 0;
    for (size_t i = 0; i < unit->include_count; i++) {
        const struct unit_include *include = &unit->includes[i];
        if (include->start_ns >= open_until_ns &&
            headers_resolve(&evidence->analysis->headers, unit, include->path) ==
                evidence->subject->header) {
            charge(&evidence->header_units, visit->summary->name, times[i]);
            open_until_ns = include->start_ns + include->duration_ns;
        }
    }
}

static const struct template_row *template_of(const struct visit *visit,
                                              const struct walk_frame *frame) {
    if (frame->node->category != CATEGORY_TEMPLATE)
        return NULL;
    return map_find(&visit->evidence->analysis->templates.rows, frame->event->detail);
}

/* The declaration, or else the file, that was being parsed as the event at `depth` began. For
 * free. */
static char *place_of(const struct visit *visit, const struct walk *walk, size_t depth) {
    const struct walk_frame *frames = walk->stack.items;
    const struct unit_include *include =
        events_include_at(walk->unit, frames[depth].event->start_ns);
    for (size_t i = depth;
         i-- > 0 && (!include || frames[i].event->start_ns >= include->start_ns);) {
        char *place = strcmp(frames[i].node->name, "ParseDeclarationOrFunctionDefinition") == 0
                          ? headers_place(&visit->evidence->analysis->headers, walk->unit,
                                          frames[i].event->detail)
                          : NULL;
        if (place)
            return place;
    }
    return xstrdup(
        include ? headers_resolve(&visit->evidence->analysis->headers, walk->unit, include->path)
                      ->spelling
                : visit->summary->name);
}

/* Says what the parser was doing as the outermost instantiation, at `depth`, began. For free. */
static char *origin_of(const struct visit *visit, const struct walk *walk, size_t depth) {
    for (size_t i = depth; i-- > 0;) {
        const struct walk_frame *frame = &walk->stack.items[i];
        const char *name = frame->node->name;
        if (strcmp(name, "PerformPendingInstantiations") == 0)
            return xstrdup("at the end of the unit, for a use that clang does not record");
        if (frame->event->detail[0] &&
            (strcmp(name, "ParseClass") == 0 || strcmp(name, "ParseTemplate") == 0 ||
             strcmp(name, "ParseFunctionDefinition") == 0)) {
            AUTO_FREE char *place = place_of(visit, walk, depth);
            return text_format("%s, in %s", place, frame->event->detail);
        }
    }
    return place_of(visit, walk, depth);
}

/* For free. */
static char *describe_stack(const struct visit *visit, const struct walk *walk) {
    VECTOR(const struct template_set *) sets = {0};
    size_t outermost = walk->stack.count - 1;
    for (size_t i = 0; i + 1 < walk->stack.count; i++) {
        const struct template_row *template = template_of(visit, &walk->stack.items[i]);
        if (template && sets.count == 0)
            outermost = i;
        if (template && (sets.count == 0 || sets.items[sets.count - 1] != template->set))
            VECTOR_PUSH(&sets, template->set);
    }
    char *text = origin_of(visit, walk, outermost);
    for (size_t i = 0; i < sets.count; i++) {
        AUTO_FREE char *place =
            sets.items[i]->is_library ? NULL : template_set_place(sets.items[i]);
        if (i < STEPS_AT_EACH_END || i + STEPS_AT_EACH_END >= sets.count)
            text = reconcat(text, text, "\n", sets.items[i]->row.name, place ? ", at " : "", place,
                            NULL);
        else if (i == STEPS_AT_EACH_END)
            text = reconcat(text, text, "\n...", NULL);
    }
    free(sets.items);
    return text;
}

static void enter_template(struct visit *visit, const struct walk *walk,
                           const struct template_row *template) {
    struct evidence *evidence = visit->evidence;
    const struct subject *subject = evidence->subject;
    uint64_t total_ns = walk_current(walk)->event->duration_ns;
    bool is_subject =
        subject->template ? template == subject->template : template->set == subject->template_set;
    if (!is_subject && visit->open == 1 && visit->templates.items[visit->templates.count - 1])
        charge(&evidence->callees, template->set->row.name, total_ns);
    if (is_subject && visit->open == 0) {
        AUTO_FREE char *stack = describe_stack(visit, walk);
        charge(&evidence->stacks, stack, total_ns);
        charge(&evidence->template_units, visit->summary->name, total_ns);
    }
    /* A recursion of the subject counts as one instantiation of it. */
    bool recurs =
        is_subject && visit->open == 1 && visit->templates.items[visit->templates.count - 1];
    visit->open += is_subject && !recurs;
    VECTOR_PUSH(&visit->templates, is_subject);
}

static void leave_template(struct visit *visit) {
    bool was_subject = visit->templates.items[--visit->templates.count];
    bool recurred = was_subject && visit->open == 1 && visit->templates.count &&
                    visit->templates.items[visit->templates.count - 1];
    visit->open -= was_subject && !recurred;
}

static bool is_subject_symbol(const struct evidence *evidence, const char *name) {
    const struct function_symbol *symbol = functions_find(&evidence->analysis->functions, name);
    const struct subject *subject = evidence->subject;
    return symbol && (subject->function ? symbol->function == subject->function
                                        : symbol->function->set == subject->function_set);
}

static void note_definition(struct visit *visit, const struct walk *walk) {
    struct evidence *evidence = visit->evidence;
    const struct walk_frame *frame = walk_current(walk);
    const char *name = evidence->subject->function_set->row.name;
    if (!evidence->function_place && strcmp(frame->node->name, "ParseFunctionDefinition") == 0 &&
        strcmp(frame->event->detail, name) == 0 &&
        map_find(&evidence->function_units, visit->summary->title))
        evidence->function_place = place_of(visit, walk, walk->stack.count - 1);
}

static void enter(struct walk *walk) {
    struct visit *visit = walk->context;
    const struct subject *subject = visit->evidence->subject;
    const struct template_row *template =
        subject->template_set ? template_of(visit, walk_current(walk)) : NULL;
    if (template)
        enter_template(visit, walk, template);
    if (subject->function_set)
        note_definition(visit, walk);
}

static void leave(struct walk *walk) {
    struct visit *visit = walk->context;
    struct evidence *evidence = visit->evidence;
    const struct walk_frame *frame = walk_current(walk);
    if (evidence->subject->template_set && template_of(visit, frame))
        leave_template(visit);
    enum category category = frame->node->category;
    if (evidence->subject->item && category == CATEGORY_FRONTEND &&
        strcmp(frame->event->detail, evidence->subject->item->name) == 0)
        charge(&evidence->item_phases, frame->node->name,
               time_less(frame->event->duration_ns, frame->children_ns));
    if (!evidence->subject->function_set ||
        (category != CATEGORY_PASS && category != CATEGORY_ANALYSIS) ||
        analysis_is_pass_manager(frame->node->name))
        return;
    AUTO_FREE char *symbol = events_function_of(frame->event->detail);
    if (is_subject_symbol(evidence, symbol))
        charge(&evidence->passes, frame->node->name,
               time_less(frame->event->duration_ns, frame->children_ns));
}

static void gather_scope(struct evidence *evidence, const struct build_unit *summary,
                         const struct unit *unit) {
    const char *name = evidence->subject->scope->name;
    size_t count;
    AUTO_FREE struct name_total *totals = must(totals_by_name(unit, &count));
    for (const struct name_total *total = totals; total < totals + count; total++) {
        struct row *row =
            strcmp(total->name, name) == 0 ? row_get(&evidence->scope_units, summary->title) : NULL;
        if (row) {
            row->count += total->count;
            row->total_ns += total->total_ns;
        }
    }
    for (const struct unit_event *event = unit->events; event < unit->events + unit->event_count;
         event++) {
        AUTO_FREE char *detail =
            event->detail[0] && strcmp(unit->nodes[event->node].name, name) == 0
                ? demangle_within(event->detail)
                : NULL;
        if (detail)
            charge(&evidence->scope_details, detail, event->duration_ns);
    }
}

static bool is_about_subject(const struct evidence *evidence, const struct native_sample *sample,
                             const struct unit *unit) {
    const struct subject *subject = evidence->subject;
    const struct unit_node *node = sample_node(sample, unit);
    const char *detail = sample_detail(sample, unit);
    if ((subject->function_set && is_subject_symbol(evidence, detail)) ||
        (subject->item && strcmp(detail, subject->item->name) == 0))
        return true;
    for (int level = 0; subject->scope && node && level < DEEPEST_SCOPE; level++) {
        if (strcmp(node->name, subject->scope->name) == 0)
            return true;
        node = node->parent == NO_INDEX ? NULL : &unit->nodes[node->parent];
    }
    return false;
}

static void visit_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct evidence *evidence = context;
    const struct subject *subject = evidence->subject;
    struct visit visit = {.evidence = evidence, .summary = summary};
    if (subject->header)
        gather_header(&visit, unit);
    if (subject->scope)
        gather_scope(evidence, summary, unit);
    VECTOR_FOR_EACH (sample, &unit->process->samples) {
        if (is_about_subject(evidence, sample, unit))
            charge(&evidence->sampled, sample->innermost->function->name, sample->cpu_ns);
    }
    bool has_function = false;
    for (size_t i = 0; subject->function_set && i < unit->function_count; i++) {
        if (unit->functions[i].total_ns && is_subject_symbol(evidence, unit->functions[i].name)) {
            charge(&evidence->function_units, summary->title, unit->functions[i].total_ns);
            has_function = true;
        }
    }
    evidence->function_unit_count += has_function;
    for (size_t i = 0; subject->item && i < unit->item_count; i++) {
        if (strcmp(unit->items[i].name, subject->item->name) == 0)
            charge(&evidence->item_units, summary->title, unit->items[i].total_ns);
    }
    if (subject->crate && build_unit_is_crate(summary, subject->crate->name))
        analysis_add_unit(&evidence->crate, summary, unit);
    if (subject->template_set || subject->function_set || subject->item)
        events_walk(unit, enter, leave, &visit);
    free(visit.templates.items);
}

#define MAPS_OF(evidence)                                                                \
    {                                                                                    \
        &(evidence)->header_units, &(evidence)->template_units, &(evidence)->stacks,     \
            &(evidence)->callees, &(evidence)->function_units, &(evidence)->passes,      \
            &(evidence)->item_units, &(evidence)->item_phases, &(evidence)->scope_units, \
            &(evidence)->scope_details, &(evidence)->sampled                             \
    }

void evidence_gather(struct evidence *evidence, struct build *build, struct analysis *analysis,
                     const struct subject *subject) {
    *evidence = (struct evidence){.analysis = analysis, .subject = subject};
    struct map *maps[] = MAPS_OF(evidence);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        *maps[i] = MAP_OF(struct row);
    analysis_init(&evidence->crate, build);
    load_revisit(build, &(struct unit_visitor){visit_unit, evidence});
    functions_name(&evidence->crate.functions);
}

void evidence_free(struct evidence *evidence) {
    struct map *maps[] = MAPS_OF(evidence);
    analysis_free(&evidence->crate);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    free(evidence->function_place);
}

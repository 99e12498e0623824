#include "profile/analyse/why.h"

#include "profile/analyse/functions.h"
#include "profile/analyse/headers.h"
#include "profile/analyse/include_cut.h"
#include "profile/analyse/subject.h"
#include "profile/read/samples.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"
#include "profile/util/words.h"

/* Of a deeper stack, the middle is left out. */
#define STEPS_AT_EACH_END 4
#define DEEPEST_SCOPE 256

enum {
    UNITS,
    INCLUDERS,
    CUT,
    NEEDERS,
    BROUGHT,
    RERUNS,
    CHAINS,
    STACKS,
    SIDES,
    HEADERS,
    PLACES,
    MACROS,
    TEMPLATES,
    CONSTANTS,
    FUNCTIONS,
    ITEMS,
    PHASES,
    PASSES,
    CODEGEN_UNITS,
    DETAILS,
    INSTANCES,
    SAMPLES,
    TABLE_COUNT
};

const struct why_table why_tables[TABLE_COUNT + 1] = {
    {"units", "Who pays", "unit"},
    {"includers", "Which lines include it, with the time of those that come first", "line"},
    {"cut", "The fewest lines of yours that cut it off", "line"},
    {"needed_by", "Who needs it, with their own time", "package"},
    {"brings", "What only it brings, with what only they do", "package"},
    {"reruns", "What touching it runs again", "unit or archive"},
    {"chains", "Through which includes it arrives first", "chain"},
    {"stacks", "What asks for it", "where, and through which templates"},
    {"sides", "On which side", "side"},
    {"headers", "What it includes", "header"},
    {"places", "Its declarations", "declaration"},
    {"macros", "The macros that it uses", "macro"},
    {"templates", "What it asks for", "template"},
    {"constants", "What it evaluates", "constant"},
    {"functions", "Its functions in the back end, with their instances", "function"},
    {"items", "Its items in the front end", "item"},
    {"phases", "In which phases", "phase"},
    {"passes", "In which passes", "pass"},
    {"codegen_units", "In which codegen units", "codegen unit"},
    {"details", "On what, in its listed runs", "function or item"},
    {"instances", "Its instances and overloads", "instance"},
    {"samples", "In which of the compiler's own functions, by samples", "function"},
};

static const struct {
    const char *word;
    int table; /* That lists it as a part of another, or 0. */
} kinds[COST_KIND_COUNT] = {
    [COST_UNIT] = {"crate", 0},
    [COST_CRATE] = {"crate", 0},
    [COST_FRONT_END] = {"front end", SIDES},
    [COST_BACK_END] = {"back end", SIDES},
    [COST_PLACE] = {"place", PLACES},
    [COST_MACRO] = {"macro", MACROS},
    [COST_PRECOMPILED] = {"precompiled header", 0},
    [COST_HEADER] = {"header", HEADERS},
    [COST_CONSTANT] = {"constant", CONSTANTS},
    [COST_TEMPLATE] = {"template", TEMPLATES},
    [COST_TEMPLATE_SET] = {"template", 0},
    [COST_FUNCTION] = {"function", FUNCTIONS},
    [COST_FUNCTION_SET] = {"function", 0},
    [COST_ITEM] = {"item", ITEMS},
    [COST_WAITING] = {"waiting", PHASES},
    [COST_PHASE] = {"phase", PHASES},
    [COST_PASS] = {"pass", PASSES},
    [COST_CODEGEN_UNIT] = {"codegen unit", CODEGEN_UNITS},
};

struct selection {
    struct names *names;
    const struct name *subject;
    struct map tables[TABLE_COUNT];
    table instances;
    uint64_t selected_until; /* Counting the rows of all tables. */
};

struct selector {
    struct names *names;
    struct selection **of_name; /* By its index. */
    uint32_t name_count;
    VECTOR(struct selection *) all;
    uint64_t rows_seen;
};

static void charge(struct map *rows, const char *name, uint64_t count, uint64_t total_ns) {
    struct row *row = row_get(rows, name);
    row->count += count;
    row->total_ns += total_ns;
}

/* The line, or else the file, that asked for the row. The caller frees it. */
static char *origin_of(const struct cost_table *costs, const struct cost *row) {
    const struct cost *at = &costs->rows.items[row->asker];
    while (at->what->kind == COST_MACRO || cost_is_step(at->what->kind))
        at = &costs->rows.items[at->asker];
    const struct name *asker = at->what;
    if (asker->kind == COST_PLACE && asker->file)
        return text_format("%s:%u, in %s", asker->file->spelling,
                           row->line ? row->line : asker->line, asker->spelling);
    return xstrdup(asker->kind == COST_HEADER || asker->kind == COST_PLACE ? asker->spelling
                                                                           : costs->unit->name);
}

/* One step to a line, outermost first. */
static void add_stack(struct selection *self, const struct cost_table *costs,
                      const struct cost *row) {
    const struct cost *rows = costs->rows.items;
    VECTOR(const struct name *) sets = {0};
    const struct cost *at = row;
    while (rows[at->asker].what->kind == COST_TEMPLATE ||
           rows[at->asker].what->kind == COST_CONSTANT) {
        at = &rows[at->asker];
        if (sets.count == 0 || sets.items[sets.count - 1] != at->what->set)
            VECTOR_PUSH(&sets, at->what->set);
    }
    AUTO_FREE char *text = origin_of(costs, at);
    for (size_t i = sets.count; i-- > 0;) {
        AUTO_FREE char *place = sets.items[i]->is_library ? NULL : name_place(sets.items[i]);
        if (i < STEPS_AT_EACH_END || i + STEPS_AT_EACH_END >= sets.count)
            text = reconcat(text, text, "\n", sets.items[i]->row.name, place ? ", at " : "", place,
                            NULL);
        else if (i == STEPS_AT_EACH_END)
            text = reconcat(text, text, "\n...", NULL);
    }
    charge(&self->tables[STACKS], text, 1, row->total_ns);
    free(sets.items);
}

static void add_chain(struct selection *self, const struct cost_table *costs,
                      const struct cost *row) {
    AUTO_FREE char *chain = xstrdup("");
    const struct cost *at = &costs->rows.items[row->asker];
    for (int level = 0; at->what->kind == COST_HEADER && level < DEEPEST_INCLUDE;
         level++, at = &costs->rows.items[at->asker])
        chain = headers_prepend(chain, at->what);
    chain = reconcat(
        chain, self->subject->row.units == 1 ? path_last(costs->unit->name) : "(the source file)",
        chain[0] ? " > " : "", chain, NULL);
    charge(&self->tables[CHAINS], chain, 1, row->total_ns);
}

static void add_part(struct selection *self, const struct cost *part) {
    int list = kinds[part->what->kind].table;
    if (list && part->total_ns)
        charge(&self->tables[list],
               list == SIDES ? kinds[part->what->kind].word : part->what->set->spelling,
               part->count, part->total_ns);
}

static void select_row(struct selection *self, const struct cost_table *costs,
                       const struct cost *row) {
    enum cost_kind kind = row->what->kind;
    charge(&self->tables[UNITS], costs->unit->title, row->count, row->total_ns);
    if (kind == COST_HEADER)
        add_chain(self, costs, row);
    else if (kind == COST_TEMPLATE || kind == COST_CONSTANT || kind == COST_WAITING ||
             (kind == COST_MACRO && !build_unit_is_crate(costs->unit)) ||
             (kind == COST_FUNCTION && costs->rows.items[row->asker].what->kind == COST_PLACE))
        add_stack(self, costs, row);
    else if (kind == COST_PLACE)
        charge(&self->tables[SIDES],
               kinds[costs->rows.items[row->asker].what->kind == COST_BACK_END ? COST_BACK_END
                                                                               : COST_FRONT_END]
                   .word,
               0, row->total_ns);
    for (const struct cost *part = row + 1; part < costs->rows.items + row->end;) {
        bool is_subject = cost_is_of(part, self->subject);
        if (!is_subject && (kind != COST_UNIT || kinds[part->what->kind].table != PHASES))
            add_part(self, part);
        part = is_subject || kinds[part->what->kind].table == SIDES ||
                       kinds[part->what->kind].table == PLACES ||
                       kinds[part->what->kind].table == MACROS
                   ? part + 1
                   : costs->rows.items + part->end;
    }
    for (size_t i = 0; kind == COST_UNIT && i < costs->steps.count; i++)
        add_part(self, &costs->steps.items[i]);
}

static struct selection *selection_of(const struct selector *self, const struct name *name) {
    return name && name->index < self->name_count ? self->of_name[name->index] : NULL;
}

static void select_steps(const struct selector *self, const struct cost_table *costs) {
    bool has_step = false;
    VECTOR_FOR_EACH (step, &costs->steps) {
        struct selection *selection = selection_of(self, step->what);
        has_step |= selection != NULL;
        if (selection)
            charge(&selection->tables[UNITS], costs->unit->title, step->count, step->total_ns);
    }
    for (size_t i = 0; has_step && costs->inside && i < costs->inside->event_count; i++) {
        const struct unit_event *event = &costs->inside->events[i];
        const char *step = costs->inside->nodes[event->node].name;
        for (enum cost_kind kind = COST_PHASE; event->detail[0] && kind <= COST_PASS; kind++) {
            struct selection *selection =
                selection_of(self, map_find(&self->names->of[kind], step));
            AUTO_FREE char *detail = selection ? demangle_within(event->detail) : NULL;
            if (detail)
                charge(&selection->tables[DETAILS], detail, 1, OWN_DURATION(event));
        }
    }
}

static bool is_about_subject(const struct selection *self, const struct native_sample *sample,
                             const struct unit *unit) {
    const struct name *subject = self->subject;
    const struct unit_node *node = sample_node(sample, unit);
    const struct symbol *symbol = functions_find(self->names, sample_detail(sample, unit));
    if ((symbol && (symbol->function == subject || symbol->function->set == subject)) ||
        (subject->kind == COST_ITEM && strcmp(sample_detail(sample, unit), subject->path) == 0))
        return true;
    for (int level = 0; cost_is_step(subject->kind) && node && level < DEEPEST_SCOPE; level++) {
        if (strcmp(node->name, subject->row.name) == 0)
            return true;
        node = node->parent == NO_INDEX ? NULL : &unit->nodes[node->parent];
    }
    return false;
}

static void select_rows(void *context, const struct cost_table *costs) {
    struct selector *self = context;
    select_steps(self, costs);
    for (size_t i = 0; i < costs->rows.count; i++) {
        const struct cost *row = &costs->rows.items[i];
        struct selection *selections[] = {selection_of(self, row->what),
                                          selection_of(self, row->what->set)};
        for (size_t which = 0; which < COUNT_OF(selections) && !cost_is_step(row->what->kind);
             which++) {
            if (selections[which] && self->rows_seen + i >= selections[which]->selected_until) {
                selections[which]->selected_until = self->rows_seen + row->end;
                select_row(selections[which], costs, row);
            }
        }
    }
    self->rows_seen += costs->rows.count;
    for (size_t i = 0; costs->inside && i < costs->inside->process->samples.count; i++) {
        const struct native_sample *sample = &costs->inside->process->samples.items[i];
        VECTOR_FOR_EACH (selection, &self->all) {
            if (is_about_subject(*selection, sample, costs->inside))
                charge(&(*selection)->tables[SAMPLES], sample->innermost->function->name, 1,
                       sample->cpu_ns);
        }
    }
}

/* Frees the rows. */
static void add_table(json_t *answer, const char *key, table rows, size_t top) {
    size_t count = rows.count;
    table_keep_top(&rows, top);
    json_t *list = must(json_array());
    VECTOR_FOR_EACH (row, &rows) {
        const struct name *name = (*row)->subject ? (const struct name *)*row : NULL;
        json_array_append_new(list, json_pack("{ss ss* sI sI}", "name", (*row)->name, "kind",
                                              name ? kinds[name->kind].word : NULL, "count",
                                              (json_int_t)((*row)->count & INT64_MAX), "total_ns",
                                              (json_int_t)((*row)->total_ns & INT64_MAX)));
    }
    if (count > rows.count)
        json_object_set_new(json_object_get(answer, "left_out"), key,
                            json_integer((json_int_t)(count - rows.count)));
    if (count)
        json_object_set(answer, key, list);
    json_decref(list);
    free(rows.items);
}

static json_t *make_notes(const struct selection *self, struct build *build) {
    const struct name *name = self->subject;
    struct arena *arena = &build->arena;
    json_t *notes = must(json_array());
#define NOTE(...) json_array_append_new(notes, json_string(say(arena, __VA_ARGS__)))
    /* A source is a file, and no header. */
    if (name->kind == COST_HEADER && !name->row.count)
        return notes;
    NOTE("It costs %s, which is %s of all compiles and links, in %s unit%s.",
         quantity_time(name->row.total_ns).text,
         quantity_share(name->row.total_ns, build_unit_time(build)).text,
         quantity_count(name->row.units).text, plural(name->row.units));
    AUTO_FREE char *place = name_place(name->file ? name : name->set);
    if (place)
        NOTE("%s at %s.",
             name->kind == COST_FUNCTION_SET ? "One of them is defined"
             : name->kind == COST_MACRO      ? "It is called"
                                             : "It is defined",
             quote(arena, place));
    if (name->kind == COST_PLACE && build_unit_is_crate(name->row.subject) && name->instances > 1)
        NOTE("It is compiled in %s copies.", quantity_count(name->instances).text);
    if (name->kind == COST_MACRO && name->tokens)
        NOTE("With the macros inside it, it makes %s tokens.", quantity_count(name->tokens).text);
    if (name->kind == COST_FUNCTION && name->ir_instructions)
        NOTE("It reaches the code generator with %s IR instructions.",
             quantity_count(name->ir_instructions).text);
    uint64_t ns;
    const struct name *asker = name->kind == COST_HEADER ? headers_main_asker(name, &ns) : NULL;
    if (name->kind == COST_HEADER)
        NOTE("Without the headers that it includes, it costs %s.",
             quantity_time(name->row.self_ns).text);
    if (asker)
        NOTE("%s arrives first through %s.",
             ns == name->row.total_ns ? "It always"
                                      : say(arena, "For %s of that, it", quantity_time(ns).text),
             quote(arena, asker->row.name));
    ns = name->kind == COST_ITEM || name->set->kind == COST_FUNCTION_SET ? name->row.total_ns : 0;
    VECTOR_FOR_EACH (row, &self->tables[name->kind == COST_ITEM ? PHASES : PASSES].values)
        ns = time_less(ns, ((struct row *)*row)->total_ns);
    if (ns)
        NOTE("%s went to runs that were too short to list.", quantity_time(ns).text);
    return notes;
}

/* A header's rows have only what it is the first to include, and a source has none. */
static void add_edges(const struct selector *self, const struct include_graph *graph) {
    VECTOR_FOR_EACH (item, &graph->edges.values) {
        const struct include_edge *edge = *item;
        struct selection *header = selection_of(self, edge->header);
        struct selection *includer = edge->number ? selection_of(self, edge->includer) : NULL;
        AUTO_FREE char *line = !header ? NULL
                               : edge->number
                                   ? text_format("%s:%u", edge->includer->spelling, edge->number)
                                   : xstrdup("the command line");
        if (line)
            charge(&header->tables[INCLUDERS], line, edge->row.units, edge->row.total_ns);
        if (includer)
            charge(&includer->tables[HEADERS], edge->header->spelling,
                   edge->is_in_source ? edge->row.units : 0,
                   edge->is_in_source ? edge->row.total_ns : 0);
    }
}

static void add_cut(struct selection *self, const struct include_graph *graph) {
    table cut = include_cut_find(graph, self->names, self->subject);
    VECTOR_FOR_EACH (row, &cut) {
        const struct name *include = (const struct name *)*row;
        AUTO_FREE char *line =
            text_format("%s:%u: %s", include->file->spelling, include->line, include->spelling);
        charge(&self->tables[CUT], line, include->row.units, include->row.total_ns);
    }
    free(cut.items);
}

static void add_package(struct selection *self, const struct package *package, json_t *notes,
                        struct arena *arena) {
    const struct build_unit *crates[] = {package->crate, package->second};
    for (size_t i = 0; i < COUNT_OF(crates) && crates[i]; i++) {
        AUTO_FREE char *features = package_features(crates[i]);
        NOTE("%s is built%s with %s%s.", quote(arena, crates[i]->title), i ? " again" : "",
             features[0] ? "the features " : "no features", features);
    }
    if (package->is_dependency)
        NOTE("If nothing needed it, the build would cost %s less.",
             quantity_time(package->saving_ns).text);
    VECTOR_FOR_EACH (needer, &package->needers)
        charge(&self->tables[NEEDERS],
               (*needer)->crate ? (*needer)->crate->title : (*needer)->row.name, 0,
               (*needer)->row.total_ns);
}

static void add_packages(struct selection *self, const struct packages *packages, json_t *notes,
                         struct arena *arena) {
    VECTOR_FOR_EACH (item, &packages->all.values) {
        const struct package *package = *item;
        const char *wanted = self->subject->set->row.name;
        if (package->crate && strcmp(package->row.name, wanted) == 0)
            add_package(self, package, notes, arena);
        if (package->crate && package->dominator &&
            strcmp(package->dominator->row.name, wanted) == 0)
            charge(&self->tables[BROUGHT], package->crate->title, package->brings + 1,
                   package->saving_ns);
    }
}

static void add_reruns(struct selection *self, const struct analysis *analysis, json_t *notes,
                       struct arena *arena) {
    const struct rebuild_cost *cost =
        map_find(&analysis->rebuild_costs.files, self->subject->row.name);
    if (!cost)
        return;
    NOTE("Touching it runs %s compile%s and %s link%s again, for %s.",
         quantity_count(cost->row.units).text, plural(cost->row.units),
         quantity_count(cost->links).text, plural(cost->links),
         quantity_time(cost->row.total_ns).text);
    if (cost->commits)
        NOTE("%s of the latest commits changed it.", quantity_count(cost->commits).text);
    AUTO_FREE uint32_t *marks = xcalloc(analysis->jobs.jobs.count + 1, sizeof *marks);
    job_list jobs = {0};
    rebuild_costs_follow(cost, &analysis->jobs, marks, 1, &jobs);
    VECTOR_FOR_EACH (job, &jobs) {
        if (!(*job)->units.count)
            charge(&self->tables[RERUNS], (*job)->name, 1, (*job)->busy_ns);
        VECTOR_FOR_EACH (unit, &(*job)->units)
            charge(&self->tables[RERUNS], (*unit)->title, 1, (*unit)->busy_ns);
    }
    free(jobs.items);
}

static json_t *explain(struct selection *self, const struct analysis *analysis, struct build *build,
                       size_t top) {
    const struct name *subject = self->subject;
    if (subject->kind == COST_HEADER)
        add_cut(self, &analysis->includes);
    json_t *answer = must(json_pack(
        "{ss ss sI sI sI so s{}}", "name", subject->row.name, "kind",
        subject->kind == COST_HEADER && !subject->row.count ? "file" : kinds[subject->kind].word,
        "total_ns", (json_int_t)(subject->row.total_ns & INT64_MAX), "self_ns",
        (json_int_t)(subject->row.self_ns & INT64_MAX), "of_ns",
        (json_int_t)(build_unit_time(build) & INT64_MAX), "notes", make_notes(self, build),
        "left_out"));
    if (subject->kind == COST_HEADER)
        add_reruns(self, analysis, json_object_get(answer, "notes"), &build->arena);
    if (subject->set->kind == COST_CRATE)
        add_packages(self, &analysis->packages, json_object_get(answer, "notes"), &build->arena);
    if (subject->kind == COST_UNIT)
        json_object_set_new(answer, "output",
                            json_string(((const struct build_unit *)subject->row.subject)->output));
    if (subject->file)
        json_object_update_new(answer, json_pack("{ss sI}", "file", subject->file->row.name, "line",
                                                 (json_int_t)subject->line));
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        table rows = i == INSTANCES ? self->instances : (table){0};
        table_append(&rows, &self->tables[i]);
        add_table(answer, why_tables[i].key, rows, top);
        map_free(&self->tables[i]);
    }
    return answer;
}

/* A set of one function is explained as that function. */
static void add_instances(struct selector *self, enum cost_kind kind) {
    VECTOR_FOR_EACH (item, &self->names->of[kind].values) {
        struct name *instance = *item;
        struct selection *set = instance->row.count && instance->set != instance
                                    ? selection_of(self, instance->set)
                                    : NULL;
        if (set && kind == COST_FUNCTION && instance->set->instances == 1)
            set->subject = instance;
        else if (set)
            VECTOR_PUSH(&set->instances, &instance->row);
    }
}

json_t *why_answer_each(struct analysis *analysis, struct build *build, const table *subjects,
                        size_t top) {
    struct selector self = {&analysis->names, xcalloc(analysis->names.count + 1, sizeof(void *)),
                            .name_count = analysis->names.count};
    VECTOR_FOR_EACH (row, subjects) {
        struct selection *selection = xcalloc(1, sizeof *selection);
        *selection = (struct selection){self.names, .subject = (const struct name *)*row};
        for (size_t i = 0; i < TABLE_COUNT; i++)
            selection->tables[i] = MAP_OF(struct row);
        VECTOR_PUSH(&self.all, self.of_name[selection->subject->index] = selection);
    }
    add_instances(&self, COST_FUNCTION);
    add_instances(&self, COST_TEMPLATE);
    add_edges(&self, &analysis->includes);
    analysis_revisit(analysis, build, (struct cost_visitor){select_rows, &self});
    json_t *answers = must(json_array());
    VECTOR_FOR_EACH (selection, &self.all) {
        json_array_append_new(answers, explain(*selection, analysis, build, top));
        free(*selection);
    }
    free(self.all.items);
    free(self.of_name);
    return answers;
}

json_t *why_answer(struct analysis *analysis, struct build *build, const table *subjects,
                   size_t top) {
    table matches = {0};
    bool is_one_name = true;
    VECTOR_FOR_EACH (subject, subjects) {
        VECTOR_PUSH(&matches, *subject);
        is_one_name &= subjects_are_alike((const struct name *)*subject,
                                          (const struct name *)subjects->items[0]);
    }
    if (!is_one_name) {
        json_t *answer = must(json_pack("{ss s{}}", "kind", "matches", "left_out"));
        add_table(answer, "matches", matches, top * 2);
        return answer;
    }
    json_t *others = why_answer_each(analysis, build, subjects, top);
    json_t *answer = json_incref(json_array_get(others, 0));
    json_array_remove(others, 0);
    json_object_set_new(answer, "also", others);
    free(matches.items);
    return answer;
}

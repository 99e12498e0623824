#include "profile/query/why.h"

#include "profile/attribute/headers.h"
#include "profile/graph/include_cut.h"
#include "profile/query/memory_section.h"
#include "profile/query/subject.h"
#include "profile/query/why_selection.h"
#include "profile/query/why_sizes.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

const struct why_table why_tables[WHY_TABLE_COUNT + 1] = {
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
    {"callers", "What calls it", "caller"},
    {"callees", "What it calls", "callee"},
    {"scopes", "Under which scopes it runs", "scope"},
};

/* A unit's output, or the line of any other name. NULL if it has none. The caller frees it. */
static char *where_is(const struct name *name) {
    const struct build_unit *unit = name && name->kind == COST_UNIT ? name->row.subject : NULL;
    if (unit)
        return unit->output[0] ? xstrdup(unit->output) : NULL;
    return name ? name_place(name) : NULL;
}

static json_t *describe_row(const struct row *row, const struct name *name) {
    return must(json_pack("{ss ss* sI sI}", "name", row->name, "kind",
                          name ? selection_kind_word(name->kind) : NULL, "count",
                          (json_int_t)(row->count & INT64_MAX), "total_ns",
                          (json_int_t)(row->total_ns & INT64_MAX)));
}

/* A name that reads as another in its table does also says where it is. */
static json_t *describe_rows(void *context, size_t which, const table *rows) {
    (void)context;
    struct map readings = MAP_OF(size_t);
    VECTOR_FOR_EACH (row, rows)
        ++*(size_t *)map_get(&readings, (*row)->name);
    json_t *list = must(json_array());
    VECTOR_FOR_EACH (item, rows) {
        const struct why_row *row = (const struct why_row *)*item;
        const struct name *name = why_row_step(row, row->step_count - 1).name;
        json_t *object = describe_row(*item, which == WHY_INSTANCES ? name : NULL);
        AUTO_FREE char *where =
            *(size_t *)map_find(&readings, row->row.name) > 1 ? where_is(name) : NULL;
        if (where)
            json_object_set_new(object, "where", json_string(where));
        json_array_append_new(list, object);
    }
    map_free(&readings);
    return list;
}

/* Takes the list, which was cut from `count` rows. */
static void add_table(json_t *answer, const char *key, json_t *list, size_t count) {
    if (count > json_array_size(list))
        json_object_set_new(json_object_get(answer, "left_out"), key,
                            json_integer((json_int_t)(count - json_array_size(list))));
    if (count)
        json_object_set(answer, key, list);
    json_decref(list);
}

#define NOTE(...) json_array_append_new(notes, json_string(say(arena, __VA_ARGS__)))

static void add_heading(const struct selection *self, struct build *build, json_t *notes) {
    const struct name *name = self->subject;
    struct arena *arena = &build->arena;
    uint64_t units =
        name->kind == COST_STAGE ? self->tables[WHY_UNITS].values.count : name->row.units;
    NOTE("It costs %s, which is %s of all compiles and links, in %s unit%s.",
         quantity_time(name->row.total_ns).text,
         quantity_share(name->row.total_ns, build_unit_time(build)).text,
         quantity_count(units).text, plural(units));
    AUTO_FREE char *place = name_place(name->file ? name : name->set);
    if (place)
        NOTE("%s at %s.",
             name->kind == COST_FUNCTION_SET ? "One of them is defined"
             : name->kind == COST_MACRO      ? "It is called"
                                             : "It is defined",
             quote(arena, place));
}

static json_t *make_notes(const struct selection *self, struct build *build, bool is_headed) {
    const struct name *name = self->subject;
    struct arena *arena = &build->arena;
    json_t *notes = must(json_array());
    /* A source is a file, and no header. */
    if (name->kind == COST_HEADER && !name->row.count)
        return notes;
    if (!is_headed)
        add_heading(self, build, notes);
    if (name->kind == COST_STAGE)
        NOTE("That is an estimate. In crates with full debug information, it takes a fixed share "
             "of each phase and pass that writes it, and of their links.");
    if (name->kind == COST_PLACE && build_unit_is_crate(name->row.subject) && name->instances > 1)
        NOTE("It is compiled in %s copies.", quantity_count(name->instances).text);
    if (name->kind == COST_MACRO && NAME_AS(macro, name)->tokens)
        NOTE("With the macros inside it, it makes %s tokens.",
             quantity_count(NAME_AS(macro, name)->tokens).text);
    if (name->kind == COST_FUNCTION && name->ir_instructions)
        NOTE("It reaches the code generator with %s IR instructions.",
             quantity_count(name->ir_instructions).text);
    if (cost_is_compiler_function(name->kind))
        NOTE(name->kind == COST_PROBE
                 ? "Without the other probes inside it, it costs %s, in %s call%s."
                 : "Without what it calls, it costs %s. It is in %s sample%s.",
             quantity_time(name->row.self_ns).text, quantity_count(name->row.count).text,
             plural(name->row.count));
    uint64_t ns;
    const struct name *requester =
        name->kind == COST_HEADER ? headers_main_requester(name, &ns) : NULL;
    if (requester)
        NOTE("%s arrives first through %s.",
             ns == name->row.total_ns ? "It always"
                                      : say(arena, "For %s of that, it", quantity_time(ns).text),
             quote(arena, requester->row.name));
    if (name->kind == COST_HEADER)
        NOTE("Without the headers that it includes, it costs %s.",
             quantity_time(name->row.self_ns).text);
    ns = name->kind == COST_ITEM || name->set->kind == COST_FUNCTION_SET ? name->row.total_ns : 0;
    VECTOR_FOR_EACH (row, &self->tables[name->kind == COST_ITEM ? WHY_PHASES : WHY_PASSES].values)
        ns = time_less(ns, ((struct row *)*row)->total_ns);
    if (ns)
        NOTE("%s went to runs that were too short to list.", quantity_time(ns).text);
    return notes;
}

static void add_cut(struct selection *self, const struct include_graph *graph) {
    table cut = include_cut_find(graph, self->names, self->subject);
    VECTOR_FOR_EACH (row, &cut) {
        const struct name *include = (const struct name *)*row;
        AUTO_FREE char *line =
            text_format("%s:%u: %s", include->file->spelling, include->line, include->spelling);
        selection_charge(selection_row_called(&self->tables[WHY_CUT], line, include->file),
                         include->row.units, include->row.total_ns);
    }
    free(cut.items);
}

static struct row *row_of_package(struct selection *self, size_t which,
                                  const struct package *package) {
    struct map *rows = &self->tables[which];
    return package->crate ? selection_row_called(rows, package->crate->title,
                                                 names_get_unit(self->names, package->crate)->set)
                          : selection_row_called(rows, package->row.name, NULL);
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
        selection_charge(row_of_package(self, WHY_NEEDERS, *needer), 0, (*needer)->row.total_ns);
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
            selection_charge(row_of_package(self, WHY_BROUGHT, package), package->brings + 1,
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
    const char *basis = rebuild_cost_basis(cost, arena);
    if (basis)
        NOTE("%s", basis);
    if (cost->commits)
        NOTE("%s of the latest commits changed it.", quantity_count(cost->commits).text);
    AUTO_FREE uint32_t *marks = xcalloc(analysis->jobs.jobs.count + 1, sizeof *marks);
    job_list jobs = {0};
    rebuild_costs_follow(cost, &analysis->jobs, marks, 1, &jobs);
    struct map *rows = &self->tables[WHY_RERUNS];
    VECTOR_FOR_EACH (job, &jobs) {
        if (!(*job)->units.count)
            selection_charge(selection_row_called(rows, (*job)->name, NULL), 1, (*job)->busy_ns);
        VECTOR_FOR_EACH (unit, &(*job)->units)
            selection_charge(selection_row_of(rows, names_get_unit(self->names, *unit)), 1,
                             (*unit)->busy_ns);
    }
    free(jobs.items);
}

json_t *why_explain(struct selection *self, const struct analysis *analysis, struct build *build,
                    struct why_form form) {
    const struct name *subject = self->subject;
    if (subject->kind == COST_HEADER)
        add_cut(self, &analysis->includes);
    json_t *answer =
        must(json_pack("{ss ss sI sI sI so s{}}", "name", subject->row.name, "kind",
                       subject->kind == COST_HEADER && !subject->row.count ? "file"
                       : subject->kind == COST_STAGE                       ? "estimate"
                                                     : selection_kind_word(subject->kind),
                       "total_ns", (json_int_t)(subject->row.total_ns & INT64_MAX), "self_ns",
                       (json_int_t)(subject->row.self_ns & INT64_MAX), "of_ns",
                       (json_int_t)(build_unit_time(build) & INT64_MAX), "notes",
                       make_notes(self, build, form.is_headed), "left_out"));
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
    if (self->names->are_full &&
        (subject->kind == COST_TEMPLATE_SET || subject->kind == COST_FUNCTION_SET))
        self->dropped[WHY_INSTANCES] =
            time_less(subject->instances, self->tables[WHY_INSTANCES].values.count);
    for (size_t i = 0; i < WHY_TABLE_COUNT; i++) {
        table rows = {0};
        table_append(&rows, &self->tables[i]);
        size_t count = rows.count + self->dropped[i];
        table_keep_top(&rows, form.top);
        add_table(answer, why_tables[i].key, form.describe(form.context, i, &rows), count);
        free(rows.items);
    }
    memory_section_explain(answer, &build->arena, analysis, subject, form.top);
    why_sizes_explain(self, answer, &build->arena, form.top);
    return answer;
}

static json_t *list_matches(const table *subjects, size_t top) {
    table matches = {0};
    VECTOR_FOR_EACH (subject, subjects)
        VECTOR_PUSH(&matches, *subject);
    table_keep_top(&matches, top);
    json_t *list = must(json_array());
    VECTOR_FOR_EACH (match, &matches)
        json_array_append_new(list, describe_row(*match, (const struct name *)*match));
    free(matches.items);
    json_t *answer = must(json_pack("{ss s{}}", "kind", "matches", "left_out"));
    add_table(answer, "matches", list, subjects->count);
    return answer;
}

json_t *why_answer(struct analysis *analysis, struct build *build, const table *subjects,
                   size_t top) {
    if (!subjects_are_one(subjects))
        return list_matches(subjects, top * 2);
    selection_list selections = selections_make(analysis, build, subjects);
    json_t *others = must(json_array());
    VECTOR_FOR_EACH (selection, &selections) {
        json_array_append_new(others,
                              why_explain(*selection, analysis, build,
                                          (struct why_form){top, false, describe_rows, NULL}));
        selection_free(*selection);
    }
    free(selections.items);
    json_t *answer = json_incref(json_array_get(others, 0));
    json_array_remove(others, 0);
    json_object_set_new(answer, "also", others);
    return answer;
}

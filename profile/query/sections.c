/* The sections of a report: their rows, the keys of those, and how they are shown. */
#include "profile/attribute/headers.h"
#include "profile/graph/cache_use.h"
#include "profile/processes/shown_commands.h"
#include "profile/query/compiler_function_sections.h"
#include "profile/query/count_sections.h"
#include "profile/query/memory_section.h"
#include "profile/query/rebuild_section.h"
#include "profile/query/report.h"
#include "profile/read/samples.h"
#include "profile/rules/findings.h"
#include "profile/util/demangle.h"
#include "profile/util/history.h"

#define CHAINS_SHOWN 3
#define NATIVE_FRAMES_SHOWN 8

static void set_number(json_t *object, const char *key, uint64_t value) {
    json_object_set_new_nocheck(object, key, json_integer((json_int_t)(value & INT64_MAX)));
}

static void set_text(json_t *object, const char *key, const char *value) {
    json_object_set_new_nocheck(object, key, json_string_nocheck(value));
}

static json_t *add_object(json_t *object, const char *list) {
    if (!json_object_get(object, list))
        json_object_set_new(object, list, json_array());
    json_t *item = must(json_object());
    json_array_append_new(json_object_get(object, list), item);
    return item;
}

static void describe_times(json_t *object, const struct row *row) {
    set_number(object, "count", row->count);
    set_number(object, "total_ns", row->total_ns);
    set_number(object, "self_ns", row->self_ns);
}

static void describe_row(json_t *object, const struct row *row) {
    describe_times(object, row);
    set_number(object, "units", row->units);
}

static void push_subject(struct report *report, table *rows, const char *name, uint64_t total_ns,
                         const void *subject) {
    struct row *row = arena_allocate(&report->build.arena, sizeof *row);
    *row = (struct row){.name = name, .total_ns = total_ns, .subject = subject};
    VECTOR_PUSH(rows, row);
}

static void set_place(json_t *object, const char *file, uint32_t line) {
    if (file)
        set_text(object, "file", file);
    if (file && line)
        set_number(object, "line", line);
}

static void describe_name(json_t *object, const struct row *row) {
    const struct name *name = (const struct name *)row;
    describe_row(object, row);
    set_place(object, name->file ? name->file->row.name : NULL, name->line);
}

static void describe_place(json_t *object, const struct row *row) {
    static const char *const kinds[DECLARATION_KIND_COUNT] = {
        "declaration", "function", "variable", "type", "template", "static_assert"};
    describe_name(object, row);
    set_text(object, "kind", kinds[NAME_AS(declaration, row)->declares]);
}

static void describe_item(json_t *object, const struct row *row) {
    describe_name(object, row);
    set_text(object, "path", NAME_AS(item, row)->path);
}

static void describe_macro(json_t *object, const struct row *row) {
    describe_name(object, row);
    set_number(object, "tokens", NAME_AS(macro, row)->tokens);
}

/* They are ranked by what they save. */
static void fill_includes(struct report *report, table *rows) {
    VECTOR_FOR_EACH (item, &report->analysis.names.of[COST_INCLUDE].values)
        push_subject(report, rows, ((struct row *)*item)->name,
                     NAME_AS(include_line, *item)->saving_ns, *item);
}

static void describe_include(json_t *object, const struct row *row) {
    const struct name *line = row->subject;
    set_place(object, line->file->row.name, line->line);
    set_text(object, "spelling", line->spelling);
    set_number(object, "units", line->row.units);
    set_number(object, "units_using", NAME_AS(include_line, line)->needing_units);
    set_number(object, "total_ns", line->row.total_ns);
    set_number(object, "saving_ns", NAME_AS(include_line, line)->saving_ns);
}

static void fill_findings(struct report *report, table *rows) {
    findings_make(rows, &report->build.arena, &report->analysis, &report->schedule);
}

static void describe_finding(json_t *object, const struct row *row) {
    const struct finding *finding = (const struct finding *)row;
    set_text(object, "kind", finding->kind);
    set_text(object, "rule", finding->rule->name);
    set_number(object, "total_ns", row->total_ns);
    set_number(object, "of_ns", finding->whole_ns);
    set_number(object, "shared_ns", finding->shared_ns);
    set_number(object, "saving_ns", finding->fix.saving_ns);
    json_object_set_new(object, "saving_is_guess", json_boolean(finding->fix.basis == BASIS_NONE));
    set_place(object, finding->file, finding->line);
    if (finding->line)
        set_number(object, "line_ns", finding->line_ns ? finding->line_ns : row->total_ns);
    set_text(object, "summary", finding->summary);
    set_text(object, "advice", finding->fix.advice);
    json_t *headers = finding->headers ? must(json_array()) : NULL;
    FOR_EACH_LINE (line, finding->headers)
        json_array_append_new(headers, json_stringn(line, strcspn(line, "\n")));
    if (headers)
        json_object_set_new(object, "headers", headers);
}

static void set_status(json_t *object, enum status status, const struct process *process) {
    set_text(object, "status", status_name(status));
    if (status != STATUS_OK && process->signal)
        set_number(object, "signal", (uint64_t)process->signal);
    else if (status != STATUS_OK && process->exit_code)
        set_number(object, "exit_code", (uint64_t)process->exit_code);
}

struct unit_row {
    struct row row;
    const struct reason *reason;
};

static void fill_units(struct report *report, table *rows) {
    VECTOR_FOR_EACH (unit, &report->build.units) {
        struct unit_row *row = arena_allocate(&report->build.arena, sizeof *row);
        *row = (struct unit_row){{(*unit)->name, .total_ns = (*unit)->busy_ns, .subject = *unit},
                                 reasons_of(&report->schedule.reasons, *unit)};
        VECTOR_PUSH(rows, &row->row);
    }
}

static void set_crate(json_t *object, const struct build_unit *unit) {
    if (strcmp(unit->title, unit->name) != 0)
        set_text(object, "title", unit->title);
    if (!unit->crate_kind[0])
        return;
    set_text(object, "crate_kind", unit->crate_kind);
    set_text(object, "version", unit->crate_version);
    json_object_set_new(object, "is_dependency", json_boolean(unit->is_dependency));
    if (unit->reused_codegen_units || unit->redone_codegen_units) {
        set_number(object, "reused_codegen_units", unit->reused_codegen_units);
        set_number(object, "redone_codegen_units", unit->redone_codegen_units);
    }
}

static void describe_unit(json_t *object, const struct row *row) {
    const struct build_unit *unit = row->subject;
    set_text(object, "kind", unit_kind_name(unit->kind));
    set_crate(object, unit);
    set_text(object, "tool", unit->tool);
    set_text(object, "output", unit->output);
    set_status(object, unit->status, unit->process);
    set_number(object, "start_ns", unit->process->start_ns);
    set_number(object, "wall_ns", unit->wall_ns);
    set_number(object, "cpu_ns", unit->cpu_ns);
    set_number(object, "busy_ns", unit->busy_ns);
    set_number(object, "waiting_ns", unit->waiting_ns);
    set_number(object, "frontend_ns", unit->frontend_ns);
    set_number(object, "backend_ns", unit->backend_ns);
    set_number(object, "peak_rss_bytes", unit->peak_rss_bytes);
    set_number(object, "work", unit->work);
    memory_section_describe_unit(object, unit);
    const struct reason *reason = ((const struct unit_row *)row)->reason;
    if (reason)
        set_text(object, "reason", reason->text);
    if (reason && reason->is_same)
        json_object_set_new(object, "output_is_same", json_true());
    if (unit->status == STATUS_KILLED || unit->status == STATUS_RUNNING)
        json_object_set_new(object, "open_scopes", json_array());
    VECTOR_FOR_EACH (scope, &unit->open_scopes) {
        json_t *item = add_object(object, "open_scopes");
        AUTO_FREE char *detail = demangle_within(scope->detail);
        set_text(item, "name", scope->name);
        set_text(item, "detail", detail);
        set_number(item, "wall_ns", scope->duration_ns);
    }
    const struct native_frame *frame =
        unit->status == STATUS_KILLED || unit->status == STATUS_RUNNING
            ? samples_latest(unit->process)
            : NULL;
    for (int depth = 0; frame && depth < NATIVE_FRAMES_SHOWN; depth++, frame = frame->caller)
        set_text(add_object(object, "native_stack"), "name", frame->function->name);
    if (unit->open_header[0])
        set_text(object, "open_header", unit->open_header);
}

/* It goes by counts, so that all recordings of a build agree. */
static int commonest_first(const void *left, const void *right) {
    const struct cost_node *a = *(const struct cost_node *const *)left;
    const struct cost_node *b = *(const struct cost_node *const *)right;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : strcmp(a->unit->name, b->unit->name);
}

static void describe_header(json_t *object, const struct row *row) {
    const struct name *header = (const struct name *)row;
    describe_row(object, row);
    set_text(object, "included_as", header->spelling);
    json_object_set_new(object, "system", json_boolean(header->is_library));
    VECTOR(const struct cost_node *) chains = {0};
    for (const struct cost_node *node = header->first_node; node; node = node->next)
        VECTOR_PUSH(&chains, node);
    VECTOR_SORT(&chains, commonest_first);
    for (size_t i = 0; i < chains.count && i < CHAINS_SHOWN; i++) {
        json_t *item = add_object(object, "chains");
        AUTO_FREE char *through = xstrdup("");
        const struct cost_node *at = chains.items[i]->parent;
        for (int level = 0; at && level < DEEPEST_INCLUDE; level++, at = at->parent)
            through = headers_prepend(through, at->what);
        set_text(item, "through", through);
        set_text(item, "unit", chains.items[i]->unit->name);
        set_number(item, "count", chains.items[i]->count);
        set_number(item, "total_ns", chains.items[i]->total_ns);
    }
    free(chains.items);
}

static void describe_template_set(json_t *object, const struct row *row) {
    AUTO_FREE char *place = name_place((const struct name *)row);
    describe_row(object, row);
    set_number(object, "instances", ((const struct name *)row)->instances);
    set_text(object, "defined_at", place ? place : "");
}

static void describe_function(json_t *object, const struct row *row) {
    const struct name *name = (const struct name *)row;
    describe_name(object, row);
    if (name->kind == COST_FUNCTION_SET)
        set_number(object, "instances", name->instances);
    set_number(object, "ir_instructions", name->ir_instructions);
}

/* They are ranked by what they save. */
static void fill_dependencies(struct report *report, table *rows) {
    VECTOR_FOR_EACH (item, &report->analysis.packages.all.values) {
        const struct package *package = *item;
        if (package->is_dependency && package->crate)
            push_subject(report, rows, package->row.name, package->saving_ns, package);
    }
}

static void describe_dependency(json_t *object, const struct row *row) {
    const struct package *package = row->subject;
    AUTO_FREE char *needers = package_needers(package);
    AUTO_FREE char *features = package_features(package->crate);
    set_text(object, "title", package->crate->title);
    set_text(object, "version", package->crate->crate_version);
    set_number(object, "count", package->row.count);
    set_number(object, "total_ns", package->row.total_ns);
    set_number(object, "saving_ns", package->saving_ns);
    set_number(object, "brings", package->brings);
    set_text(object, "needed_by", needers);
    set_text(object, "features", features);
    if (package->other_version)
        set_text(object, "other_version", package->other_version->crate->crate_version);
}

/* They are ranked by their weights. */
static void fill_rebuild_costs(struct report *report, table *rows) {
    const struct rebuild_costs *costs = &report->analysis.rebuild_costs;
    VECTOR_FOR_EACH (cost, &costs->files.values)
        push_subject(report, rows, ((struct row *)*cost)->name,
                     rebuild_cost_weight(costs, *cost) +
                         ((struct row *)*cost)->total_ns / HISTORY_COMMITS,
                     *cost);
}

static void describe_rebuild_cost(json_t *object, const struct row *row) {
    const struct rebuild_cost *cost = row->subject;
    set_number(object, "units", cost->row.units);
    set_number(object, "links", cost->links);
    set_number(object, "total_ns", cost->row.total_ns);
    set_number(object, "commits", cost->commits);
    if (cost->is_upper_bound || cost->measured_edits)
        set_text(object, "basis", cost->is_upper_bound ? "upper bound" : "measured");
    set_number(object, "weighted_ns", cost->commits * cost->row.total_ns);
}

static void fill_inlined(struct report *report, table *rows) {
    table_append(rows, &report->analysis.names.shared[SHARED_INLINED].costs);
}

static void fill_evaluated(struct report *report, table *rows) {
    table_append(rows, &report->analysis.names.shared[SHARED_EVALUATED].costs);
}

static void fill_traits(struct report *report, table *rows) {
    table_append(rows, &report->analysis.names.shared[SHARED_PROVED].costs);
}

static void describe_shared(json_t *object, const struct row *row) {
    const struct shared_cost *cost = (const struct shared_cost *)row;
    describe_row(object, row);
    set_place(object, cost->file ? cost->file->row.name : NULL, cost->line);
    if (cost->size)
        set_number(object, "ir_instructions", cost->size);
}

static void fill_memory(struct report *report, table *rows) {
    memory_section_fill(rows, &report->build.arena, &report->analysis);
}

static void fill_caches(struct report *report, table *rows) {
    map_free(&report->cache_use);
    cache_use_find(&report->cache_use, &report->build);
    table_append(rows, &report->cache_use);
}

static void fill_tools(struct report *report, table *rows) {
    table_append(rows, &report->schedule.tools);
}

static void describe_tool(json_t *object, const struct row *row) {
    describe_times(object, row);
    set_number(object, "cpu_ns", ((const struct tool_row *)row)->cpu_ns);
}

static void fill_path(struct report *report, table *rows) {
    VECTOR_FOR_EACH (step, &report->schedule.path)
        VECTOR_PUSH(rows, &step->row);
}

static void describe_step(json_t *object, const struct row *row) {
    set_number(object, "total_ns", row->total_ns);
    set_number(object, "start_ns", ((const struct path_step *)row)->start_ns);
    const struct process *process = row->subject;
    set_text(object, "tool", process->unit ? process->unit->tool : process_name(process));
    if (process->unit)
        set_crate(object, process->unit);
    if (((const struct path_step *)row)->is_gap)
        json_object_set_new(object, "is_gap", json_true());
}

static void fill_processes(struct report *report, table *rows) {
    VECTOR_FOR_EACH (process, &report->build.processes)
        push_subject(report, rows, process_name(*process), (*process)->wall_ns, *process);
}

static void describe_process(json_t *object, const struct row *row) {
    const struct process *process = row->subject;
    AUTO_FREE char *command = shown_command(process, SIZE_MAX);
    set_number(object, "id", process->index + 1);
    set_number(object, "parent", process->parent ? process->parent->index + 1 : 0);
    set_number(object, "pid", process->pid);
    set_text(object, "command", command);
    set_text(object, "folder", process->directory);
    set_status(object, process->status, process);
    set_number(object, "start_ns", process->start_ns);
    set_number(object, "wall_ns", process->wall_ns);
    set_number(object, "cpu_ns", process->cpu_ns);
    set_number(object, "peak_rss_bytes", process->peak_rss_bytes);
}

// clang-format off
#define COLUMNS(name_heading, ...) \
    (const struct column[]){{"name", name_heading, COLUMN_TEXT, false, false}, __VA_ARGS__, {0}}
#define SHOWN(key, heading, type) {key, heading, COLUMN_##type, false, false}
#define DETAIL(key, heading, type) {key, heading, COLUMN_##type, true, false}
#define IN_CSV(key) {key, key, COLUMN_TEXT, true, true}
#define FILE_AND_LINE DETAIL("file", "file", TEXT), DETAIL("line", "line", COUNT)
#define TOTAL_SELF_COUNT \
    SHOWN("total_ns", "total", TIME), SHOWN("self_ns", "self", TIME), SHOWN("count", "count", COUNT)

const struct section sections[] = {
    {"findings", "Findings", "By the most that each could save. Shares are of the time of all compiles and links.",
     COLUMNS("name", SHOWN("kind", "kind", TEXT), SHOWN("total_ns", "total", TIME),
             SHOWN("of_ns", "of", TIME), SHOWN("summary", "summary", TEXT),
             SHOWN("advice", "advice", TEXT), SHOWN("saving_ns", "saving", TIME), FILE_AND_LINE),
     .is_ranked = true, .is_essential = true, .fill = fill_findings, .describe = describe_finding},
    {"rebuild", "Where the rebuild's time went",
     "What cargo and the incremental cache could not spare. Downstream is the part in crates that ran only because a dependency had.",
     COLUMNS("part", SHOWN("total_ns", "total", TIME), SHOWN("downstream_ns", "downstream", TIME)),
     .needs_files = true, .is_essential = true, .fill = rebuild_section_fill, .describe = rebuild_section_describe},
    {"units", "Units",
     "Compiles and links. Time is summed over threads, without waits for a core; wall is elapsed.",
     COLUMNS("unit", SHOWN("busy_ns", "time", TIME), SHOWN("frontend_ns", "front", TIME),
             SHOWN("backend_ns", "back", TIME), SHOWN("wall_ns", "wall", TIME),
             DETAIL("cpu_ns", "CPU", TIME),
             SHOWN("peak_rss_bytes", "memory", BYTES), DETAIL("work", "work", COUNT),
             DETAIL("kind", "kind", TEXT), DETAIL("tool", "tool", TEXT),
             DETAIL("status", "status", TEXT), DETAIL("reason", "why it ran", TEXT), IN_CSV("version"), IN_CSV("crate_kind"),
             IN_CSV("output")),
     .is_essential = true, .fill = fill_units, .describe = describe_unit},
    {"dependencies", "Dependencies",
     "Packages that are not yours, by the saving if nothing needed each, with the others that only it brings.",
     COLUMNS("package", SHOWN("saving_ns", "saving", TIME), SHOWN("total_ns", "own", TIME),
             SHOWN("brings", "brings", COUNT), SHOWN("count", "builds", COUNT),
             DETAIL("needed_by", "needed by", TEXT), DETAIL("features", "features", TEXT), IN_CSV("version")),
     .names_causes = true, .fill = fill_dependencies, .describe = describe_dependency},
    {"headers", "Headers", "Self time leaves out the headers that it includes.",
     COLUMNS("header", TOTAL_SELF_COUNT, DETAIL("units", "units", COUNT)),
     .names_causes = true, .kind = COST_HEADER, .describe = describe_header},
    {"includes", "Includes",
     "Your `#include` lines, by the estimated saving without each: none if the header arrives another way. "
     "A unit that is seen using what the line brings would have to include that itself.",
     COLUMNS("header", SHOWN("saving_ns", "saving", TIME), SHOWN("total_ns", "total", TIME),
             SHOWN("units", "units", COUNT), SHOWN("units_using", "using", COUNT), FILE_AND_LINE),
     .fill = fill_includes, .describe = describe_include},
    {"rebuild_costs", "What an edit costs",
     "The compiles and links that touching each of your files runs again. In a git checkout, they are ranked "
     "by that time for each of the latest 200 commits that changes the file.",
     COLUMNS("file", SHOWN("total_ns", "total", TIME), SHOWN("units", "compiles", COUNT), SHOWN("links", "links", COUNT),
             SHOWN("commits", "commits", COUNT), DETAIL("weighted_ns", "weighted", TIME), DETAIL("basis", "basis", TEXT)),
     .needs_files = true, .fill = fill_rebuild_costs, .describe = describe_rebuild_cost},
    {"places", "Places",
     "Declarations, with the templates and the library code that they ask for, from parsing to the back end.",
     COLUMNS("declaration", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             SHOWN("count", "units", COUNT), DETAIL("kind", "kind", TEXT), FILE_AND_LINE),
     .names_causes = true, .kind = COST_PLACE, .describe = describe_place},
    {"macros", "Macros", "Expanding their uses in your files, and parsing the result. In Rust, also compiling the items that they generate.",
     COLUMNS("macro", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             SHOWN("count", "uses", COUNT), SHOWN("tokens", "tokens", COUNT)),
     .names_causes = true, .kind = COST_MACRO, .describe = describe_macro, .c_family_legend = "In C and C++, quick uses are left out."},
    {"templates", "Templates", "Self time leaves out the listed instantiations inside.",
     COLUMNS("template", TOTAL_SELF_COUNT, DETAIL("units", "units", COUNT)),
     .kind = COST_TEMPLATE, .describe = describe_row},
    {"template_sets", "Template sets", "All instances of a template together.",
     COLUMNS("template", TOTAL_SELF_COUNT, SHOWN("instances", "instances", COUNT),
             DETAIL("units", "units", COUNT), DETAIL("defined_at", "defined at", TEXT)),
     .names_causes = true, .kind = COST_TEMPLATE_SET, .describe = describe_template_set},
    {"functions", "Functions",
     "Optimiser and code generator, summed over all threads and all units that have the function.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             SHOWN("count", "compiled", COUNT), SHOWN("ir_instructions", "IR size", COUNT)),
     .kind = COST_FUNCTION, .describe = describe_function},
    {"function_sets", "Function sets", "All instances and overloads of a function together.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             SHOWN("count", "compiled", COUNT), SHOWN("instances", "instances", COUNT),
             SHOWN("ir_instructions", "IR size", COUNT)),
     .names_causes = true, .kind = COST_FUNCTION_SET, .describe = describe_function},
    {"inlined", "Forced inlining",
     "Functions that must be inlined, by their copies' estimated share of their callers' time in the back end.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), SHOWN("count", "copies", COUNT),
             SHOWN("ir_instructions", "IR size", COUNT), DETAIL("units", "units", COUNT), FILE_AND_LINE),
     .fill = fill_inlined, .describe = describe_shared},
    {"evaluated", "Evaluated at compile time", "The functions that C++'s constants call, with all that those call.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), SHOWN("count", "constants", COUNT),
             DETAIL("units", "units", COUNT), FILE_AND_LINE),
     .fill = fill_evaluated, .describe = describe_shared},
    {"traits", "Trait bounds", "Proving the bounds of each trait, in your crates. A proof counts for the trait that most of its steps are about.",
     COLUMNS("trait", SHOWN("total_ns", "total", TIME), DETAIL("units", "units", COUNT), FILE_AND_LINE),
     .fill = fill_traits, .describe = describe_shared},
    {"passes", "Passes", "Summed over threads. Self time leaves out the analyses that a pass asks for.",
     COLUMNS("pass", TOTAL_SELF_COUNT), .kind = COST_PASS, .describe = describe_row},
    {"codegen_units", "Codegen units",
     "The back end's time on each part of a crate or a link. LLVM's are named after their largest function.",
     COLUMNS("codegen unit", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             DETAIL("count", "steps", COUNT)),
     .kind = COST_CODEGEN_UNIT, .describe = describe_times},
    {"phases", "Phases", "Time in front ends, assemblers and linkers. Self time leaves out the phases inside.",
     COLUMNS("phase", TOTAL_SELF_COUNT), .kind = COST_PHASE, .describe = describe_row,
     .c_family_legend = "Source, which is all headers, overlaps the others."},
    {"items", "Items",
     "Type checking, trait solving, borrow checking, MIR and constant evaluation, by item. "
     "A trait's row is the check that its impls do not overlap.",
     COLUMNS("item", SHOWN("total_ns", "total", TIME), DETAIL("self_ns", "self", TIME),
             SHOWN("count", "queries", COUNT), FILE_AND_LINE),
     .names_causes = true, .kind = COST_ITEM, .describe = describe_item},
    {"samples", "Sampled functions",
     "The compilers' own code, by the CPU time in it. Total time has what it calls. "
     "A name in brackets is a file with no symbol there.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), SHOWN("self_ns", "self", TIME),
             SHOWN("count", "samples", COUNT), DETAIL("tool", "tool", TEXT)),
     .is_ranked = true, .option = "--sample",
     .fill = compiler_function_sections_fill_samples, .describe = compiler_function_sections_describe_sampled},
    {"probes", "Probed functions", "Self time leaves out the other probes inside.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), SHOWN("self_ns", "self", TIME),
             SHOWN("count", "calls", COUNT), DETAIL("units", "units", COUNT)),
     .option = "--probe GLOB", .kind = COST_PROBE, .describe = describe_row},
    {"unprobed", "Matches without calls", "Functions that --probe matched, and that never fired or could not be probed.",
     COLUMNS("function", DETAIL("reason", "why", TEXT)), .on_request = true,
     .fill = compiler_function_sections_fill_unprobed, .describe = compiler_function_sections_describe_unprobed},
    {"hot_lines", "Hottest lines", 
     "How often each line of the counted programs ran. System libraries show only with --filter.",
     COLUMNS("line", SHOWN("count", "runs", COUNT)), .is_of_counts = true,
     .fill = count_sections_fill_lines, .describe = count_sections_describe_line},
    {"hot_functions", "Hottest functions", "By how often their own lines ran, in all.",
     COLUMNS("function", SHOWN("lines_run", "lines run", COUNT), SHOWN("count", "calls", COUNT),
             DETAIL("defined_at", "defined at", TEXT)), .is_of_counts = true,
     .fill = count_sections_fill_functions, .describe = count_sections_describe_function},
    {"never_ran", "Compiled and never run",
     "Functions in the counted programs that no run called, by LLVM's time on them.",
     COLUMNS("function", SHOWN("total_ns", "total", TIME), DETAIL("defined_at", "defined at", TEXT)),
     .is_of_counts = true,
     .fill = count_sections_fill_never_ran, .describe = count_sections_describe_never_ran},
    {"memory", "Memory", "By how much each raised the peak of its unit. The compiler's own code is in no row.",
     COLUMNS("cause", SHOWN("bytes", "memory", BYTES), SHOWN("of_bytes", "of", BYTES), DETAIL("kind", "kind", TEXT),
             DETAIL("unit", "unit", TEXT), DETAIL("step", "chiefly in", TEXT), FILE_AND_LINE),
     .is_ranked = true, .fill = fill_memory, .describe = memory_section_describe},
    {"caches", "Compiler caches", "A miss has the compile's time. Self time is the cache's own.",
     COLUMNS("answer", TOTAL_SELF_COUNT), .fill = fill_caches, .describe = describe_times},
    {"tools", "Tools", "Processes by program, without waits for a core. Total time has that of their descendants.",
     COLUMNS("tool", TOTAL_SELF_COUNT, SHOWN("cpu_ns", "CPU", TIME)),
     .fill = fill_tools, .describe = describe_tool},
    {"critical_path", "Critical path",
     "Inferred from times alone: each step is the job that ended last before the next began, "
     "which it needed or whose core it took.",
     COLUMNS("step", SHOWN("start_ns", "from", TIME), SHOWN("total_ns", "total", TIME),
             DETAIL("tool", "tool", TEXT)),
     .is_sequence = true, .fill = fill_path, .describe = describe_step},
    {"processes", "Processes", "Every program that the build ran.",
     COLUMNS("program", SHOWN("id", "id", COUNT), SHOWN("parent", "parent", COUNT),
             SHOWN("start_ns", "from", TIME), SHOWN("wall_ns", "wall", TIME),
             SHOWN("cpu_ns", "CPU", TIME), SHOWN("peak_rss_bytes", "memory", BYTES),
             DETAIL("pid", "pid", COUNT), DETAIL("status", "status", TEXT),
             DETAIL("folder", "folder", TEXT), DETAIL("command", "command", TEXT)),
     .on_request = true, .fill = fill_processes, .describe = describe_process},
};
// clang-format on

const size_t section_count = COUNT_OF(sections);

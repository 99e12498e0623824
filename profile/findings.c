#include "profile/findings.h"

#include "profile/demangle.h"
#include "profile/quantities.h"
#include "profile/shorten.h"

#include <stdarg.h>

#define MOST_FINDINGS 6
#define MOST_OF_A_KIND 3
#define LONGEST_NAME 100
#define LONGEST_PATH 50
/* In a tiny build, less than this is only the compiler warming up. */
#define SHORTEST_FINDING_NS 20000000

struct maker {
    struct build *build;
    table *rows;
    uint64_t unit_ns; /* The time of all compiles and links. */
};

static const char *say(struct maker *maker, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
static const char *say(struct maker *maker, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    return arena_copy(&maker->build->arena, text);
}

static const char *quote(struct maker *maker, const char *name) {
    AUTO_FREE char *fitted = shorten_to_fit(name, name[0] == '/' ? LONGEST_PATH : LONGEST_NAME);
    for (char *at = fitted; (at = strchr(at, FINDING_QUOTE));)
        *at = '\'';
    return say(maker, "%c%s%c", FINDING_QUOTE, fitted, FINDING_QUOTE);
}

static bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

static bool matters(const struct maker *maker, uint64_t ns, unsigned percent) {
    return ns >= SHORTEST_FINDING_NS && reaches(ns, maker->unit_ns, percent);
}

static const char *cost(struct maker *maker, uint64_t ns) {
    return say(maker, "%s (%s)", quantity_time(ns).text, quantity_share(ns, maker->unit_ns).text);
}

static const char *in_units(struct maker *maker, uint64_t count, const struct build_unit *one) {
    return count == 1 && one
               ? say(maker, "in %s", quote(maker, one->name))
               : say(maker, "in %s unit%s", quantity_count(count).text, plural(count));
}

static struct finding *add(struct maker *maker, const char *kind, const char *name, uint64_t ns) {
    struct finding *finding = arena_allocate(&maker->build->arena, sizeof *finding);
    *finding = (struct finding){{.name = name, .total_ns = ns}, kind, .whole_ns = maker->unit_ns};
    VECTOR_PUSH(maker->rows, &finding->row);
    return finding;
}

static void find_system_header(struct maker *maker, const struct header *header) {
    struct includer all;
    struct includer main = header_main_includer(header, true, &all);
    if (!matters(maker, all.total_ns, 2))
        return;
    struct finding *finding = add(maker, "header", header->row.name, all.total_ns);
    const char *name = quote(maker, header->spelling);
    const char *share =
        main.count == all.count
            ? all.count > 1 ? "all " : ""
            : say(maker, "%s of it ", quantity_share(main.total_ns, all.total_ns).text);
    const char *through =
        main.name ? say(maker, "through %s", quote(maker, main.name)) : "included directly";
    uint64_t units = all.count < header->row.units ? all.count : header->row.units;
    finding->summary = say(maker, "%s costs %s %s, %s%s.", name, cost(maker, all.total_ns),
                           in_units(maker, units, main.unit), share, through);
    if (main.name)
        finding->advice =
            say(maker, "Move the include from %s to the sources that need it, or precompile it.",
                quote(maker, main.name));
    else
        finding->advice = units > 1 ? "Remove the include where it is not needed, or precompile it."
                                    : "Remove the include if it is not needed.";
}

static void find_own_header(struct maker *maker, const struct header *header) {
    const struct row *row = &header->row;
    struct includer all;
    struct includer main = header_main_includer(header, false, &all);
    struct finding *finding = add(maker, "header", row->name, row->self_ns);
    const char *through =
        main.name ? say(maker, ", %s through %s",
                        main.count == all.count ? "always" : "most of all", quote(maker, main.name))
                  : "";
    finding->summary = say(maker, "%s costs %s by itself, apart from what it includes, %s%s.",
                           quote(maker, row->name), cost(maker, row->self_ns),
                           in_units(maker, row->units, row->subject), through);
    finding->advice = "Move its definitions into a source file, or include it in fewer places.";
}

/* A header that the sources include themselves, and whose cost is spread over all that it brings.
 */
static void find_umbrella(struct maker *maker, const struct headers *headers,
                          const struct header *header) {
    const struct chain *direct = header->first_chain;
    while (direct && direct->parent)
        direct = direct->next;
    if (!direct || direct->count < 3 || !matters(maker, direct->total_ns, 10) ||
        reaches(headers_largest_part(headers, direct), direct->total_ns, 50))
        return;
    const struct row *row = &header->row;
    struct finding *finding = add(maker, "header", row->name, row->total_ns);
    finding->summary =
        say(maker, "%s costs %s with all that it includes, %s.", quote(maker, row->name),
            cost(maker, row->total_ns), in_units(maker, row->units, row->subject));
    finding->advice = "Precompile it, or split it so that each source includes only what it needs.";
}

static void find_headers(struct maker *maker, const struct headers *headers) {
    VECTOR_FOR_EACH (item, &headers->rows.values) {
        const struct header *header = *item;
        if (header->is_system && matters(maker, header->row.total_ns, 2))
            find_system_header(maker, header);
        else if (!header->is_system && matters(maker, header->row.self_ns, 2))
            find_own_header(maker, header);
        if (!header->is_system)
            find_umbrella(maker, headers, header);
    }
}

static void find_template(struct maker *maker, const struct template_set *set) {
    struct finding *finding = add(maker, "template", set->row.name, set->blamed_ns);
    AUTO_FREE char *place = set->is_library ? NULL : template_set_place(set);
    const char *origin = "";
    if (set->asker && reaches(set->asker_ns, set->blamed_ns, 50))
        origin = say(maker, ", mostly for %s", quote(maker, set->asker->row.name));
    uint64_t library_ns = set->blamed_ns - set->blamed_own_ns;
    if (!set->is_library && reaches(library_ns, set->blamed_ns, 50))
        origin = say(maker, "%s; %s of that is in the library templates that it uses", origin,
                     quantity_share(library_ns, set->blamed_ns).text);
    finding->summary =
        say(maker, "Instantiating %s%s costs %s %s%s.", quote(maker, set->row.name),
            place ? say(maker, " (%s)", quote(maker, place)) : "", cost(maker, set->blamed_ns),
            in_units(maker, set->row.units, set->row.subject), origin);
    if (set->row.units > 1 && set->row.count >= 2 * set->instances)
        finding->advice = "The units repeat each other's work: use it in one source file only, or "
                          "declare it `extern template` and instantiate it once.";
    else if (set->instances >= 10)
        finding->advice = say(maker,
                              "It has at least %s distinct instances: give it fewer, or move "
                              "what does not depend on its arguments out of it.",
                              quantity_count(set->instances).text);
    else
        finding->advice =
            "`ccprof why` with its name shows what asks for it, and what it asks for.";
}

static void find_function(struct maker *maker, const struct function_set *set) {
    const struct function_row *function = set->costliest;
    bool stands_out = reaches(function->row.total_ns, set->row.total_ns, 75);
    const struct row *row = stands_out ? &function->row : &set->row;
    struct finding *finding = add(maker, "function", row->name, row->total_ns);
    if (stands_out) {
        const char *size = function->ir_instructions
                               ? say(maker, "; it grows to %s IR instructions",
                                     quantity_count(function->ir_instructions).text)
                               : "";
        finding->summary = say(maker, "Optimising %s costs %s %s%s.", quote(maker, row->name),
                               cost(maker, row->total_ns),
                               in_units(maker, row->units, function->costliest_unit), size);
        finding->advice =
            row->units > 1
                ? "If those are copies of one definition in a header, move it to a source file."
                : "Split it, or have less inlined and unrolled in it; `ccprof why` with "
                  "its name shows which passes take the time.";
    } else {
        finding->summary = say(maker, "Optimising the %s instances of %s costs %s.",
                               quantity_count(set->instances).text, quote(maker, row->name),
                               cost(maker, row->total_ns));
        finding->advice =
            "`ccprof why` with its name shows the instances, and the units that have them.";
    }
}

static void find_inside(struct maker *maker, const struct analysis *analysis) {
    find_headers(maker, &analysis->headers);
    VECTOR_FOR_EACH (set, &analysis->templates.sets.values) {
        if (matters(maker, ((struct template_set *)*set)->blamed_ns, 2))
            find_template(maker, *set);
    }
    VECTOR_FOR_EACH (set, &analysis->functions.sets.values) {
        const struct row *row = *set;
        /* A unit's first function pays for loading the optimiser, and is often its `main`. */
        if (matters(maker, row->total_ns, 2) &&
            (strcmp(row->name, "main") != 0 || row->total_ns / row->count >= SHORTEST_FINDING_NS))
            find_function(maker, *set);
    }
    VECTOR_FOR_EACH (item, &analysis->constants.values) {
        const struct row *row = *item;
        if (!matters(maker, row->total_ns, 2))
            continue;
        struct finding *finding = add(maker, "constant", row->name, row->total_ns);
        finding->summary =
            say(maker, "Evaluating %s at compile time costs %s %s.", quote(maker, row->name),
                cost(maker, row->total_ns), in_units(maker, row->units, row->subject));
        finding->advice = "Compute it in one source file, in a generator, or at run time.";
    }
}

static void find_unfinished(struct maker *maker, const struct build_unit *unit) {
    struct finding *finding = add(maker, "unfinished", unit->name, unit->wall_ns);
    const struct open_scope *scope = build_unit_culprit(unit);
    AUTO_FREE char *detail = demangle_within(scope ? scope->detail : "");
    const char *where = !scope ? ""
                               : say(maker, ", in %s%s%s", scope->name, detail[0] ? " " : "",
                                     detail[0] ? quote(maker, detail) : "");
    finding->summary =
        say(maker, "%s %s after %s, with a peak of %s%s.", quote(maker, unit->name),
            unit->status == STATUS_RUNNING  ? "is still running"
            : unit->status == STATUS_KILLED ? "was killed"
                                            : "crashed",
            quantity_time(unit->wall_ns).text, quantity_bytes(unit->peak_rss_bytes).text, where);
    finding->advice = "`ccprof report --section units` shows all that it had open.";
}

/* No one function stands out, so none would be named. */
static void find_bulk(struct maker *maker, const struct build_unit *unit) {
    struct finding *finding = add(maker, "unit", unit->name, unit->backend_ns);
    finding->summary =
        say(maker, "Optimising %s costs %s, spread over %s functions.", quote(maker, unit->name),
            cost(maker, unit->backend_ns), quantity_count(unit->function_count).text);
    finding->advice = "Have it instantiate and inline less code, or optimise it at a lower level.";
}

static void find_units(struct maker *maker) {
    VECTOR_FOR_EACH (item, &maker->build->units) {
        const struct build_unit *unit = *item;
        if (unit->open_scopes.count || unit->status == STATUS_KILLED) {
            find_unfinished(maker, unit);
        } else if (unit->kind == UNIT_LINK && matters(maker, unit->wall_ns, 10)) {
            struct finding *finding = add(maker, "link", unit->name, unit->wall_ns);
            finding->summary = say(maker, "Linking %s with %s costs %s.", quote(maker, unit->name),
                                   quote(maker, unit->tool), cost(maker, unit->wall_ns));
            finding->advice =
                strstr(unit->tool, "lld") || strstr(unit->tool, "mold")
                    ? "If it does link-time optimisation, try `-flto=thin` and its cache."
                    : "Try a faster linker: `-fuse-ld=lld` or `-fuse-ld=mold`.";
        } else if (matters(maker, unit->backend_ns, 10) && unit->function_count >= 100 &&
                   !reaches(unit->costliest_function_ns, unit->backend_ns, 25)) {
            find_bulk(maker, unit);
        } else if (!unit->file && unit->status == STATUS_OK && maker->build->units.count > 2 &&
                   matters(maker, unit->wall_ns, 25)) {
            struct finding *finding = add(maker, "unit", unit->name, unit->wall_ns);
            finding->summary = say(maker, "Compiling %s costs %s.", quote(maker, unit->name),
                                   cost(maker, unit->wall_ns));
            finding->advice =
                say(maker, "%s was seen from outside only: build with clang to see why.",
                    quote(maker, unit->tool));
        }
    }
}

/* These are shares of the wall time that a better schedule could save at most. */
static void find_idle_cores(struct maker *maker, const struct schedule *schedule) {
    const struct build *build = maker->build;
    const struct path_step *longest = NULL;
    VECTOR_FOR_EACH (step, &schedule->path)
        longest = !longest || step->row.total_ns > longest->row.total_ns ? step : longest;
    uint64_t saving_ns = build->cores ? schedule->idle_core_ns / build->cores : 0;
    if (!longest || build->units.count < 3 || !reaches(saving_ns, build->wall_ns, 20))
        return;
    struct finding *finding = add(maker, "schedule", longest->row.name, saving_ns);
    finding->whole_ns = build->wall_ns;
    finding->summary =
        say(maker, "The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
            build->cores, quantity_share(saving_ns, build->wall_ns).text,
            (double)schedule->job_ns / (double)build->wall_ns);
    if (reaches(build->wall_ns, schedule->job_ns, 97))
        finding->advice =
            say(maker, "If the jobs do not depend on each other, run them in parallel (`-j%u`).",
                build->cores);
    else
        finding->advice = say(
            maker,
            "The longest step of the critical path is %s, at %s: split it, or start it earlier.",
            quote(maker, longest->row.name), quantity_time(longest->row.total_ns).text);
}

static void find_tools(struct maker *maker, const struct schedule *schedule) {
    VECTOR_FOR_EACH (item, &schedule->tools.values) {
        const struct tool_row *tool = *item;
        uint64_t ns = tool->outside_units_cpu_ns;
        if (ns < SHORTEST_FINDING_NS || !reaches(ns, maker->build->cpu_ns, 10))
            continue;
        struct finding *finding = add(maker, "tool", tool->row.name, ns);
        finding->whole_ns = maker->build->cpu_ns;
        finding->summary =
            say(maker, "%s takes %s of CPU time (%s) outside any compile or link, in %s run%s.",
                quote(maker, tool->row.name), quantity_time(ns).text,
                quantity_share(ns, finding->whole_ns).text, quantity_count(tool->row.count).text,
                plural(tool->row.count));
        finding->advice = "`ccprof report --section processes` shows the command lines.";
    }
}

static double rank_of(const struct finding *finding) {
    double share =
        (double)finding->row.total_ns / (double)(finding->whole_ns ? finding->whole_ns : 1);
    return strcmp(finding->kind, "unfinished") == 0 ? 2 + share : share;
}

static int highest_rank_first(const void *left, const void *right) {
    const struct finding *a = *(struct finding *const *)left;
    const struct finding *b = *(struct finding *const *)right;
    int order = COMPARE(rank_of(b), rank_of(a));
    return order ? order : strcmp(a->row.name, b->row.name);
}

void findings_make(table *rows, struct build *build, const struct analysis *analysis,
                   const struct schedule *schedule) {
    struct maker maker = {build, rows, build_unit_time(build)};
    find_inside(&maker, analysis);
    find_units(&maker);
    find_idle_cores(&maker, schedule);
    find_tools(&maker, schedule);
    VECTOR_SORT(rows, highest_rank_first);

    size_t kept = 0;
    VECTOR_FOR_EACH (row, rows) {
        size_t alike = 0;
        for (size_t i = 0; i < kept; i++)
            alike += ((struct finding *)rows->items[i])->kind == ((struct finding *)*row)->kind;
        if (alike < MOST_OF_A_KIND && kept < MOST_FINDINGS)
            rows->items[kept++] = *row;
    }
    rows->count = kept;
}

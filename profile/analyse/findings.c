#include "profile/analyse/findings.h"

#include "profile/analyse/finding_maker.h"
#include "profile/read/unit_summary.h"
#include "profile/util/demangle.h"

#define MOST_FINDINGS 6
#define MOST_OF_A_KIND 3
#define SMALL_FUNCTION 50 /* IR instructions. */

static void find_function(struct maker *maker, const struct function_set *set) {
    const struct function_row *function = set->costliest;
    bool stands_out = reaches(function->row.total_ns, set->row.total_ns, 75);
    const struct row *row = stands_out ? &function->row : &set->row;
    struct finding *finding = add_finding(maker, "function", row->name, row->total_ns);
    if (stands_out) {
        const char *size = function->ir_instructions
                               ? say(maker->arena, "; it grows to %s IR instructions",
                                     quantity_count(function->ir_instructions).text)
                               : "";
        finding->summary = say(maker->arena, "Optimising %s costs %s %s%s.",
                               quote(maker->arena, row->name), cost(maker, row->total_ns),
                               in_units(maker, row->units, function->costliest_unit), size);
        finding->advice =
            row->units > 1
                ? "If those are copies of one definition in a header, move it to a source file."
                : "Split it, or have less inlined and unrolled in it; `ccprof why` with "
                  "its name shows which passes take the time.";
    } else {
        finding->summary = say(maker->arena, "Optimising the %s instances of %s costs %s.",
                               quantity_count(set->instances).text, quote(maker->arena, row->name),
                               cost(maker, row->total_ns));
        finding->advice =
            "`ccprof why` with its name shows the instances, and the units that have them.";
    }
}

static bool is_small_or_main(const struct function_set *set) {
    return strcmp(set->row.name, "main") == 0 ||
           (set->ir_instructions && set->ir_instructions < SMALL_FUNCTION);
}

static void find_functions(struct maker *maker, const struct analysis *analysis) {
    VECTOR_FOR_EACH (set, &analysis->functions.sets.values) {
        const struct row *row = *set;
        /* A unit's first function pays for loading the optimiser, and is often its `main`. */
        if (!((struct function_set *)*set)->is_rust && matters(maker, row->total_ns, 2) &&
            (!is_small_or_main(*set) || row->total_ns / row->count >= SHORTEST_FINDING_NS))
            find_function(maker, *set);
    }
}

static void find_unfinished(struct maker *maker, const struct build_unit *unit) {
    struct finding *finding = add_finding(maker, "unfinished", unit->name, unit->wall_ns);
    const struct open_scope *scope = unit_summary_culprit(unit);
    AUTO_FREE char *detail = demangle_within(scope ? scope->detail : "");
    const char *where = !scope ? ""
                               : say(maker->arena, ", in %s%s%s", scope->name, detail[0] ? " " : "",
                                     detail[0] ? quote(maker->arena, detail) : "");
    finding->summary =
        say(maker->arena, "%s %s after %s%s%s%s.", quote(maker->arena, unit->title),
            unit->status == STATUS_RUNNING  ? "is still running"
            : unit->status == STATUS_KILLED ? "was killed"
                                            : "crashed",
            quantity_time(unit->wall_ns).text, unit->peak_rss_bytes ? ", with a peak of " : "",
            unit->peak_rss_bytes ? quantity_bytes(unit->peak_rss_bytes).text : "", where);
    finding->advice = "`ccprof report --section units` shows all that it had open.";
}

/* No one function stands out, so none would be named. */
static void find_bulk(struct maker *maker, const struct build_unit *unit) {
    struct finding *finding = add_finding(maker, "unit", unit->name, unit->backend_ns);
    finding->summary = say(maker->arena, "Optimising %s costs %s, spread over %s functions.",
                           quote(maker->arena, unit->title), cost(maker, unit->backend_ns),
                           quantity_count(unit->function_count).text);
    finding->advice = "Have it instantiate and inline less code, or optimise it at a lower level.";
}

static const char *advise_on_link(const struct build_unit *link) {
    const struct build_unit *outer = process_outer_unit(link->process);
    bool is_fast = strstr(link->tool, "lld") || strstr(link->tool, "mold");
    if (link->backend_ns > link->busy_ns / 2)
        return "ThinLTO (`-flto=thin`) uses all cores, and with a cache repeats only what has "
               "changed.";
    if (outer && outer->kind == UNIT_COMPILE && outer->crate_kind[0])
        return is_fast ? "If it has debug information, try `debug = \"line-tables-only\"`."
                       : "Try a faster linker: `-Clink-arg=-fuse-ld=lld`.";
    return is_fast ? "If it has debug information, try `-gsplit-dwarf`; `--section phases` shows "
                     "its steps."
                   : "Try a faster linker: `-fuse-ld=lld` or `-fuse-ld=mold`.";
}

static void find_units(struct maker *maker) {
    VECTOR_FOR_EACH (item, &maker->build->units) {
        const struct build_unit *unit = *item;
        if (unit->open_scopes.count || unit->status == STATUS_KILLED) {
            find_unfinished(maker, unit);
        } else if (unit->crate_kind[0]) {
            continue;
        } else if (unit->kind == UNIT_LINK && matters(maker, unit->busy_ns, 10)) {
            struct finding *finding = add_finding(maker, "link", unit->name, unit->busy_ns);
            finding->summary = say(
                maker->arena, "Linking %s with %s costs %s%s.", quote(maker->arena, unit->title),
                quote(maker->arena, unit->tool), cost(maker, unit->busy_ns),
                unit->backend_ns ? say(maker->arena, ", of which %s is link-time optimisation",
                                       quantity_share(unit->backend_ns, unit->busy_ns).text)
                                 : "");
            finding->advice = advise_on_link(unit);
        } else if (matters(maker, unit->backend_ns, 10) && unit->function_count >= 100 &&
                   !reaches(unit->costliest_function_ns, unit->backend_ns, 25)) {
            find_bulk(maker, unit);
        } else if (!unit->insides.count && unit->status == STATUS_OK &&
                   maker->build->units.count > 2 && matters(maker, unit->wall_ns, 25)) {
            struct finding *finding = add_finding(maker, "unit", unit->name, unit->wall_ns);
            finding->summary = say(maker->arena, "Compiling %s costs %s.",
                                   quote(maker->arena, unit->title), cost(maker, unit->wall_ns));
            finding->advice =
                say(maker->arena, "%s was seen from outside only: build with clang to see why.",
                    quote(maker->arena, unit->tool));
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
    struct finding *finding = add_finding(maker, "schedule", longest->row.name, saving_ns);
    const struct build_unit *unit = ((const struct process *)longest->row.subject)->unit;
    finding->whole_ns = build->wall_ns;
    finding->summary =
        say(maker->arena,
            "The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
            build->cores, quantity_share(saving_ns, build->wall_ns).text,
            (double)schedule->job_ns / (double)build->wall_ns);
    if (reaches(build->wall_ns, schedule->job_ns, 97) && !(unit && unit->crate_kind[0]))
        finding->advice = say(
            maker->arena, "If the jobs do not depend on each other, run them in parallel (`-j%u`).",
            build->cores);
    else
        finding->advice = say(
            maker->arena, "The longest step of the critical path is %s, at %s: split it, or %s.",
            quote(maker->arena, unit ? unit->title : longest->row.name),
            quantity_time(longest->row.total_ns).text,
            unit && unit->crate_kind[0] ? "give it fewer dependencies" : "start it earlier");
}

static void find_tools(struct maker *maker, const struct schedule *schedule) {
    VECTOR_FOR_EACH (item, &schedule->tools.values) {
        const struct tool_row *tool = *item;
        uint64_t ns = tool->outside_units_cpu_ns;
        if (ns < SHORTEST_FINDING_NS || !reaches(ns, maker->build->cpu_ns, 10))
            continue;
        struct finding *finding = add_finding(maker, "tool", tool->row.name, ns);
        finding->whole_ns = maker->build->cpu_ns;
        finding->summary = say(
            maker->arena, "%s takes %s of CPU time (%s) outside any compile or link, in %s run%s.",
            quote(maker->arena, tool->row.name), quantity_time(ns).text,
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
    struct maker maker = {build, &build->arena, rows, build_unit_time(build)};
    findings_in_cxx(&maker, analysis);
    findings_in_rust(&maker, analysis);
    find_functions(&maker, analysis);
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

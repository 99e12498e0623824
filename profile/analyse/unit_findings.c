/* What findings say of whole compiles and links. */
#include "profile/analyse/finding_words.h"
#include "profile/read/unit_summary.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"

static void on_unfinished(const struct words *words) {
    const struct build_unit *unit = words->unit;
    const struct open_scope *scope = unit_summary_culprit(unit);
    AUTO_FREE char *detail = demangle_within(scope ? scope->detail : "");
    words->finding->row.name = unit->name;
    SUMMARY("%s %s after %s%s%s%s.", words->quoted,
            unit->status == STATUS_RUNNING  ? "is still running"
            : unit->status == STATUS_KILLED ? "was killed"
                                            : "crashed",
            quantity_time(unit->wall_ns).text, unit->peak_rss_bytes ? ", with a peak of " : "",
            unit->peak_rss_bytes ? quantity_bytes(unit->peak_rss_bytes).text : "",
            scope ? say(words->arena, ", in %s%s%s", scope->name, detail[0] ? " " : "",
                        detail[0] ? quote(words->arena, detail) : "")
                  : "");
    ADVICE("%s shows all that it had open.", words_command(words, "report", "--section units"));
}

/* Nothing in it stands out, or what does has a finding of its own. */
static void on_source(const struct words *words) {
    const struct composition *parts = words->parts;
    uint64_t back_end_ns = parts->self_ns[COST_FUNCTION_SET] + parts->self_ns[COST_PASS];
    bool is_back_end = words->finding->is_rest ? words_has(words, back_end_ns, 50)
                                               : words_has(words, words->unit->backend_ns, 50);
    const struct share *step = &parts->largest[is_back_end ? COST_PASS : COST_PHASE];
    step = step->name && strcmp(step->name->spelling, ASSEMBLING) == 0 ? &(struct share){0} : step;
    const struct name *place = words->finding->is_rest ? NULL : parts->largest[COST_PLACE].name;
    words->finding->file = words->unit->name;
    if (place && place->file && strcmp(place->file->row.name, words->unit->name) == 0)
        words_point_at_part(words, place, parts->largest[COST_PLACE].ns);
    SUMMARY("%s%s costs %s apart from its headers, spread thinly, and mostly in %s.%s%s",
            words->finding->is_rest ? "The rest of " : "", words->quoted, words->cost,
            is_back_end ? language_of(words->unit)->back_end : "the front end",
            step->name
                ? say(words->arena, " The unit's costliest %s is %s.",
                      is_back_end ? "pass" : "phase", quote(words->arena, step->name->spelling))
                : "",
            place ? say(words->arena, " The largest declaration is %s, with %s.",
                        quote(words->arena, place->spelling),
                        words_share(words, parts->largest[COST_PLACE].ns))
                  : "");
    if (!words->finding->is_rest && words_advise_flag(words))
        return;
    /* Clang's own traces have no places, and only a recording can be sampled. */
    bool is_trace = words->analysis->names.build->is_from_time_traces;
    const char *ranking = words_command(words, "report",
                                        !is_trace     ? "--section places"
                                        : is_back_end ? "--section functions"
                                                      : "--section phases");
    if (path_is_precompiled(words->unit->output))
        ADVICE("That is the price of precompiling it, once for all the units that use it.");
    else if (is_back_end && !words->finding->is_rest)
        ADVICE("Have it instantiate and inline less code, or optimise it at a lower level; %s "
               "ranks its parts.",
               ranking);
    else if (is_trace || words->finding->is_rest)
        ADVICE("%s ranks its parts.", ranking);
    else
        ADVICE("Look for what its declarations share, such as an operator with many overloads; "
               "`ccprof record --sample` shows what the compiler is busy with.");
}

/* Another finding has most of that one thing, and this is the remainder. */
static void on_rest_of_part(const struct words *words, const struct share *part) {
    const struct share *macro = &words->parts->largest[COST_MACRO];
    words->finding->file = words->unit->name;
    words_point_at_part(words, part->name, part->ns);
    SUMMARY("The rest of %s costs %s apart from its headers, and %s of that is in %s.%s",
            words->quoted, words->cost, words_share(words, part->ns),
            quote(words->arena, part->name->spelling),
            words_has(words, macro->ns, 30)
                ? say(words->arena, " %s is in the macro %s.", words_share(words, macro->ns),
                      quote(words->arena, macro->name->spelling))
                : "");
    ADVICE("`ccprof why` with its name shows its parts.");
}

static void on_start_up(const struct words *words, uint64_t ns) {
    words->finding->file = words->unit->name;
    SUMMARY("%s costs %s apart from its headers, and %s of that goes to starting and ending the "
            "compiler.",
            words->quoted, words->cost, words_share(words, ns));
    ADVICE("Every source pays that. If there are many small ones, compile several as one%s.",
           words_tune_tries_it(words));
}

static void on_assembler(const struct words *words) {
    words->finding->file = words->unit->name;
    SUMMARY("%s%s costs %s apart from its headers, and %s of that is in the assembler.",
            words->finding->is_rest ? "The rest of " : "", words->quoted, words->cost,
            words_share(words, words->unit->assembler_ns));
    ADVICE("Have it make less data, code or debug information; `-S` shows which there is most of.");
}

void words_on_unit(const struct words *words) {
    const struct build_unit *unit = words->unit;
    const struct language *language = language_of(unit);
    const char *tool = quote(words->arena, unit->tool);
    uint64_t start_up_ns = time_less(unit->busy_ns - unit->scoped_ns, unit->assembler_ns);
    if (strcmp(words->finding->kind, "unfinished") == 0) {
        on_unfinished(words);
    } else if (unit->kind == UNIT_LINK) {
        bool is_fast = unit->process->unit_file_count || strstr(unit->tool, "lld") ||
                       strstr(unit->tool, "mold");
        words->finding->kind = "link";
        SUMMARY("%s %s with %s costs %s%s.",
                words->finding->is_rest ? "The rest of linking" : "Linking", words->quoted, tool,
                words->cost,
                unit->backend_ns && !words->finding->is_rest
                    ? say(words->arena, ", of which %s is link-time optimisation",
                          words_share(words, unit->backend_ns))
                    : "");
        ADVICE("%s", unit->backend_ns > unit->busy_ns / 2 ? language->advice_on_link_time
                     : is_fast                            ? language->advice_on_fast_linker
                                                          : language->advice_on_slow_linker);
    } else if (unit->kind == UNIT_RUN) {
        words->finding->kind = "crate";
        SUMMARY("%s costs %s, apart from the compilers that it runs.", words->quoted, words->cost);
        ADVICE("%s shows what it runs.%s",
               words_command(words, "report", "--section processes --show-values"),
               unit->is_dependency ? ""
                                   : " Unless it prints `cargo:rerun-if-changed`, any edit to its "
                                     "package runs it again.");
    } else if (unit->insides.count && words_has(words, unit->assembler_ns, 50)) {
        on_assembler(words);
    } else if (unit->insides.count && !words->finding->is_rest &&
               words_has(words, start_up_ns, 50)) {
        on_start_up(words, start_up_ns);
    } else if (words->finding->is_rest && words_has(words, words->parts->blamed.ns, 50)) {
        on_rest_of_part(words, &words->parts->blamed);
    } else if (unit->insides.count) {
        on_source(words);
    } else {
        words->finding->file = unit->name;
        SUMMARY("Compiling %s costs %s%s.", words->quoted, words->cost,
                words->finding->is_rest ? " apart from its waiting" : "");
        ADVICE("%s was seen from outside only: `ccprof doctor` says why.", tool);
    }
}

#include "profile/analyse/finding_words.h"

#include "profile/analyse/headers.h"
#include "profile/model/arguments.h"
#include "profile/read/unit_summary.h"
#include "profile/tools/languages.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/words.h"

/* The pieces that most sentences have. */
struct words {
    struct arena *arena;
    struct finding *finding;
    const struct name *name;
    const struct build_unit *unit; /* One that has a part in it. */
    const char *quoted;
    const char *cost;
    const char *where;
    const char *why; /* The command that says more. */
};

#define SUMMARY(...) (words->finding->summary = say(words->arena, __VA_ARGS__))
#define ADVICE(...) (words->finding->advice = say(words->arena, __VA_ARGS__))

static const char *share_of(const struct words *words, uint64_t ns) {
    return say(words->arena, "%s", quantity_share(ns, words->finding->row.total_ns).text);
}

static const char *largest_part(const struct words *words) {
    const struct finding *finding = words->finding;
    return !reaches(finding->largest_ns, finding->row.total_ns, 15)
               ? ""
               : say(words->arena, " The largest part is %s, with %s.",
                     quote(words->arena, finding->largest->spelling),
                     share_of(words, finding->largest_ns));
}

static void on_header(const struct words *words) {
    const struct row *row = &words->name->row;
    uint64_t asked_ns;
    const struct name *asker = headers_main_asker(words->name, &asked_ns);
    const char *includer = asker ? quote(words->arena, asker->row.name) : NULL;
    const char *through = !asker ? ""
                                 : say(words->arena, "; %s arrives first through %s",
                                       asked_ns == row->total_ns ? "it always"
                                                                 : say(words->arena, "%s of that",
                                                                       share_of(words, asked_ns)),
                                       includer);
    bool is_own = reaches(row->self_ns, row->total_ns, 60);
    const char *extent = words->name->is_library ? ""
                         : is_own                ? ", mostly for its own contents,"
                                                 : " with all that it includes,";
    SUMMARY("%s costs %s%s %s%s.%s", words->quoted, words->cost, extent, words->where, through,
            largest_part(words));
    if (!words->name->is_library)
        ADVICE(is_own ? "Move its definitions into a source file, or include it in fewer places."
               : row->units > 1
                   ? "Precompile it, or split it so that each source includes only what it needs."
                   : "Split it, and include only what the source needs.");
    else if (asker)
        ADVICE("If %s does not need it, move it to the sources that do; otherwise precompile it.",
               includer);
    else
        ADVICE(row->units > 1 ? "Remove the include where it is not needed, or precompile it."
                              : "Remove the include if it is not needed.");
}

static void on_template(const struct words *words) {
    const struct name *set = words->name;
    AUTO_FREE char *place = set->is_library ? NULL : name_place(set);
    uint64_t asked_ns;
    const struct name *asker = headers_main_asker(set, &asked_ns);
    uint64_t inner_ns = time_less(set->row.total_ns, set->row.self_ns);
    SUMMARY("Instantiating %s%s costs %s %s%s%s.", words->quoted,
            place ? say(words->arena, " (%s)", quote(words->arena, place)) : "", words->cost,
            words->where,
            asker && reaches(asked_ns, set->row.total_ns, 50)
                ? say(words->arena, ", mostly for %s", quote(words->arena, asker->row.name))
                : "",
            !set->is_library && reaches(inner_ns, set->row.total_ns, 50)
                ? say(words->arena, "; %s of that is in the templates that it uses",
                      share_of(words, inner_ns))
                : "");
    if (set->row.units > 1 && set->row.count >= 2 * (uint64_t)set->instances)
        ADVICE("The units repeat each other's work: use it in one source file only, or declare it "
               "`extern template` and instantiate it once.");
    else if (set->instances >= 10)
        ADVICE("It has at least %s distinct instances: give it fewer, or move what does not depend "
               "on its arguments out of it.",
               quantity_count(set->instances).text);
    else
        ADVICE("%s shows its units and instances, and what it asks for.", words->why);
}

static void on_function(const struct words *words) {
    const struct name *name = words->name;
    const struct language *language = language_of(words->unit);
    if (name->kind == COST_FUNCTION_SET || name->instances > 1) {
        SUMMARY("Optimising the %s instances of %s costs %s %s.",
                quantity_count(name->instances).text, words->quoted, words->cost, words->where);
        ADVICE("%s", language->advice_on_generic);
    } else {
        SUMMARY("Optimising %s costs %s %s%s.", words->quoted, words->cost, words->where,
                name->ir_instructions ? say(words->arena, "; it grows to %s IR instructions",
                                            quantity_count(name->ir_instructions).text)
                                      : "");
        ADVICE("%s", name->row.units > 1 ? language->advice_on_copies
                                         : say(words->arena,
                                               "Split it, or have less inlined and unrolled in it; "
                                               "%s shows which passes take the time.",
                                               words->why));
    }
    if (name->is_library)
        ADVICE("It is a library's; %s shows which units pay for it.", words->why);
}

static void on_crate(const struct words *words) {
    const struct build_unit *crate = words->unit;
    bool is_mostly_llvm = crate->backend_ns > crate->frontend_ns;
    if (words->name->row.units > 1) {
        SUMMARY("Compiling %s costs %s %s.%s", words->quoted, words->cost, words->where,
                largest_part(words));
    } else if (strcmp(crate->crate_kind, CRATE_DOCUMENTATION) == 0) {
        SUMMARY("Documenting %s costs %s.", words->quoted, words->cost);
        ADVICE(
            "rustdoc's own work has no phases here. `cargo doc --no-deps` skips the dependencies.");
        return;
    } else {
        SUMMARY("Compiling %s costs %s, of which %s is in %s.%s", quote(words->arena, crate->title),
                words->cost,
                share_of(words, is_mostly_llvm ? crate->backend_ns : crate->frontend_ns),
                is_mostly_llvm ? "LLVM" : "the front end", largest_part(words));
    }
    ADVICE(
        "%s shows which parts. If it is a dependency, turn off the features that you do not use%s.",
        words->why, is_mostly_llvm ? ", or lower its `opt-level`" : "");
}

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
    ADVICE("`ccprof report --section units` shows all that it had open.");
}

static void on_unit(const struct words *words) {
    const struct build_unit *unit = words->unit;
    const struct language *language = language_of(unit);
    const char *tool = quote(words->arena, unit->tool);
    if (strcmp(words->finding->kind, "unfinished") == 0) {
        on_unfinished(words);
    } else if (unit->kind == UNIT_LINK) {
        bool is_fast =
            unit->insides.count || strstr(unit->tool, "lld") || strstr(unit->tool, "mold");
        words->finding->kind = "link";
        SUMMARY("Linking %s with %s costs %s%s.", words->quoted, tool, words->cost,
                unit->backend_ns ? say(words->arena, ", of which %s is link-time optimisation",
                                       share_of(words, unit->backend_ns))
                                 : "");
        ADVICE("%s", unit->backend_ns > unit->busy_ns / 2
                         ? "ThinLTO (`-flto=thin`) uses all cores, and with a cache repeats only "
                           "what has changed."
                     : is_fast ? language->advice_on_fast_linker
                               : language->advice_on_slow_linker);
    } else if (unit->kind == UNIT_RUN) {
        words->finding->kind = "crate";
        SUMMARY("%s costs %s, apart from the compilers that it runs.", words->quoted, words->cost);
        ADVICE("`ccprof report --section processes` shows what it runs. Unless it prints "
               "`cargo:rerun-if-changed`, any edit to its package runs it again.");
    } else if (unit->insides.count) {
        SUMMARY("Optimising %s costs %s, spread over %s functions.", words->quoted, words->cost,
                quantity_count(unit->function_count).text);
        ADVICE("Have it instantiate and inline less code, or optimise it at a lower level.");
    } else {
        SUMMARY("Compiling %s costs %s.", words->quoted, words->cost);
        ADVICE("%s was seen from outside only: build with clang to see why.", tool);
    }
}

static void on_other(const struct words *words) {
    if (words->name->kind == COST_CONSTANT) {
        SUMMARY("Evaluating %s at compile time costs %s %s.", words->quoted, words->cost,
                words->where);
        ADVICE("Compute it in one source file, in a generator, or at run time.");
    } else if (words->name->kind == COST_ITEM) {
        SUMMARY("Checking %s and making its MIR costs %s %s.", words->quoted, words->cost,
                words->where);
        ADVICE("Split it, or spell out more of its types; %s shows which phases take the time.",
               words->why);
    } else if (words->name->kind == COST_WAITING) {
        SUMMARY("Waiting, for something other than a core, costs %s %s.", words->cost,
                words->where);
        ADVICE("Look for a slow disk, a network, or a macro or plugin that sleeps; %s shows where.",
               words->why);
    } else {
        SUMMARY("Running procedural macros %s time%s costs %s %s.",
                quantity_count(words->name->row.count).text, plural(words->name->row.count),
                words->cost, words->where);
        ADVICE("Cargo builds them unoptimised unless `[profile.*.build-override]` sets an "
               "`opt-level`.");
    }
}

void finding_words_on_name(struct build *build, struct finding *finding,
                           const struct names *names) {
    static void (*const writers[COST_KIND_COUNT])(const struct words *) = {
        [COST_HEADER] = on_header,     [COST_TEMPLATE_SET] = on_template,
        [COST_FUNCTION] = on_function, [COST_FUNCTION_SET] = on_function,
        [COST_CRATE] = on_crate,       [COST_UNIT] = on_unit};
    const struct name *name = finding->name;
    for (size_t i = 0; name->kind == COST_FUNCTION_SET && i < names->of[COST_FUNCTION].values.count;
         i++) {
        const struct name *member = names->of[COST_FUNCTION].values.items[i];
        if (member->set == name && member->row.count &&
            reaches(member->row.total_ns, name->row.total_ns, 75))
            finding->row = (name = member)->row;
    }
    struct arena *arena = &build->arena;
    const struct build_unit *unit = name->row.subject;
    AUTO_FREE char *word = arguments_quote(name->spelling);
    struct words words = {arena,
                          finding,
                          name,
                          unit,
                          quote(arena, name->spelling),
                          say(arena, "%s (%s)", quantity_time(finding->row.total_ns).text,
                              quantity_share(finding->row.total_ns, finding->whole_ns).text),
                          name->row.units == 1
                              ? say(arena, "in %s", quote(arena, unit->title))
                              : say(arena, "in %s units", quantity_count(name->row.units).text),
                          strlen(word) < 40 ? quote(arena, say(arena, "ccprof why %s", word))
                                            : "`ccprof why` with its name"};
    (writers[name->kind] ? writers[name->kind] : on_other)(&words);
    if (reaches(finding->shared_ns, finding->row.total_ns, 2))
        finding->summary = say(arena, "%s The findings above have %s of this too.",
                               finding->summary, quantity_time(finding->shared_ns).text);
}

void finding_words_on_schedule(struct build *build, struct finding *finding,
                               const struct schedule *schedule) {
    const struct words *words = &(struct words){&build->arena, finding, .name = NULL};
    const struct path_step *longest = schedule->path.items;
    VECTOR_FOR_EACH (step, &schedule->path)
        longest = step->row.total_ns > longest->row.total_ns ? step : longest;
    const struct build_unit *unit = ((const struct process *)longest->row.subject)->unit;
    finding->row.name = longest->row.name;
    SUMMARY("The %u cores stood idle for %s of the time: %.1f jobs ran at once, on average.",
            build->cores, quantity_share(finding->row.total_ns, build->wall_ns).text,
            (double)schedule->job_ns / (double)build->wall_ns);
    /* Cargo runs all that it can. */
    if (reaches(build->wall_ns, schedule->job_ns, 97) && !(unit && build_unit_is_crate(unit)))
        ADVICE("If the jobs do not depend on each other, run them in parallel (`-j%u`).",
               build->cores);
    else
        ADVICE("The longest step of the critical path is %s, at %s: split it, or %s.",
               quote(words->arena, unit ? unit->title : longest->row.name),
               quantity_time(longest->row.total_ns).text,
               unit ? language_of(unit)->advice_on_critical_path : "start it earlier");
}

void finding_words_on_tool(struct build *build, struct finding *finding) {
    const struct row *row = &finding->row;
    finding->summary =
        say(&build->arena, "%s takes %s of CPU time (%s) outside any compile or link, in %s run%s.",
            quote(&build->arena, row->name), quantity_time(row->total_ns).text,
            quantity_share(row->total_ns, finding->whole_ns).text, quantity_count(row->count).text,
            plural(row->count));
    finding->advice = "`ccprof report --section processes` shows the command lines.";
}

#include "profile/analyse/finding_words.h"

#include "profile/model/arguments.h"
#include "profile/util/paths.h"

const char *words_share(const struct words *words, uint64_t ns) {
    return say(words->arena, "%s", quantity_share(ns, words->finding->row.total_ns).text);
}

const char *words_largest_part(const struct words *words) {
    const struct share *part = &words->parts->blamed;
    return !words_has(words, part->ns, 15)
               ? ""
               : say(words->arena, " The largest part is %s, with %s.",
                     quote(words->arena, part->name->spelling), words_share(words, part->ns));
}

void words_point_at(const struct words *words, const struct name *name) {
    if (name && name->file && !name->file->is_library) {
        words->finding->file = name->file->row.name;
        words->finding->line = name->line;
    }
}

void words_point_at_part(const struct words *words, const struct name *name, uint64_t ns) {
    if (!ns || !name || !name->file || name->file->is_library)
        return;
    words_point_at(words, name);
    words->finding->line_ns = ns < words->finding->row.total_ns ? ns : words->finding->row.total_ns;
}

const char *words_command(const struct words *words, const char *command, const char *options) {
    const struct build *build = words->analysis->names.build;
    AUTO_FREE char *path = build->path ? arguments_quote(build->path) : NULL;
    const char *text = say(words->arena, "ccprof %s%s%s%s%s", command, path ? " " : "",
                           path ? path : "", options[0] ? " " : "", options);
    return strchr(text, '`') ? quote(words->arena, text) : say(words->arena, "`%s`", text);
}

const char *words_tune_tries_it(const struct words *words) {
    return words->analysis->names.build->is_from_time_traces
               ? ""
               : say(words->arena, "; %s tries that", words_command(words, "tune", ""));
}

bool words_advise_flag(const struct words *words) {
    const struct remedy *remedies = language_of(words->unit)->remedies;
    const struct composition *parts = words->parts;
    /* A sanitizer's pass is quick, and makes the code that all others work on several times larger.
     */
    bool is_sanitized =
        remedies->steps &&
        words_has(words, parts->self_ns[COST_FUNCTION_SET] + parts->self_ns[COST_PASS], 60) &&
        arguments_match(&words->unit->process->words, LIST("-fsanitize=*"));
    for (size_t i = 0; remedies[i].steps; i++) {
        uint64_t ns = parts->remedies_ns[i];
        if (words_has(words, ns, remedies[i].least_percent) &&
            (remedies[i].is_sure || !is_sanitized)) {
            SUMMARY("%s At least %s of it is for %s.", words->finding->summary,
                    words_share(words, ns), remedies[i].what);
            ADVICE("%s", remedies[i].advice);
            /* What a pass no longer does may fall to others. */
            if (remedies[i].is_sure)
                SAVING(ns, "%s", remedies[i].advice);
            return true;
        }
    }
    if (is_sanitized)
        ADVICE("It is compiled with `-fsanitize`, which multiplies its code: try its source with "
               "`-fno-sanitize=all`.");
    return is_sanitized;
}

static void on_other(const struct words *words) {
    if (words->name->kind == COST_WAITING) {
        SUMMARY("Waiting, for something other than a core, costs %s %s.", words->cost,
                words->where);
        ADVICE("Look for a slow disk, a network, or a macro or plugin that sleeps; %s shows where.",
               words->why);
    } else {
        SUMMARY("Running procedural macros costs %s %s.", words->cost, words->where);
        ADVICE("%s", words_on_optimising_macros(words));
    }
}

void finding_words_on_name(struct build *build, struct finding *finding,
                           const struct analysis *analysis, const struct composition *parts) {
    static void (*const writers[COST_KIND_COUNT])(const struct words *) = {
        [COST_HEADER] = words_on_header,
        [COST_PRECOMPILED] = words_on_precompiled,
        [COST_PLACE] = words_on_place,
        [COST_MACRO] = words_on_macro,
        [COST_TEMPLATE_SET] = words_on_template,
        [COST_CONSTANT] = words_on_constant,
        [COST_FUNCTION] = words_on_function,
        [COST_FUNCTION_SET] = words_on_function,
        [COST_CRATE] = words_on_crate,
        [COST_UNIT] = words_on_unit,
        [COST_ITEM] = words_on_item};
    const struct name *name = finding->name;
    const struct map *functions = &analysis->names.of[COST_FUNCTION];
    for (size_t i = 0; name->kind == COST_FUNCTION_SET && i < functions->values.count; i++) {
        const struct name *member = functions->values.items[i];
        if (member->set == name && member->row.count &&
            reaches(member->row.total_ns, name->row.total_ns, 75))
            finding->row = (name = member)->row;
    }
    struct arena *arena = &build->arena;
    const struct build_unit *unit = name->row.subject;
    AUTO_FREE char *word = arguments_quote(name->spelling);
    struct words words = {arena,
                          finding,
                          analysis,
                          parts,
                          name,
                          unit,
                          quote(arena, name->spelling),
                          say(arena, "%s (%s)", quantity_time(finding->row.total_ns).text,
                              quantity_share(finding->row.total_ns, finding->whole_ns).text),
                          name->row.units == 1
                              ? say(arena, "in %s", quote(arena, unit->title))
                              : say(arena, "in %s units", quantity_count(name->row.units).text),
                          "`ccprof why` with its name"};
    if (strlen(word) < 40)
        words.why = words_command(&words, say(arena, "why %s", word), "");
    /* Less can be done about a whole unit than about one thing in it. */
    finding->saving_ns =
        finding->row.total_ns / (name->kind == COST_UNIT || name->kind == COST_CRATE ? 4 : 2);
    finding->is_guess = true;
    if (build_unit_is_crate(unit) && (name->kind == COST_MACRO || name->kind == COST_PLACE))
        (name->kind == COST_MACRO ? words_on_rust_macro : words_on_rust_place)(&words);
    else
        (writers[name->kind] ? writers[name->kind] : on_other)(&words);
}

void finding_words_on_tool(struct build *build, struct finding *finding,
                           const struct analysis *analysis, const struct tool_row *tool) {
    const struct row *row = &finding->row;
    finding->summary =
        say(&build->arena, "%s takes %s (%s) outside any compile or link, in %s run%s%s.",
            quote(&build->arena, row->name), quantity_time(row->total_ns).text,
            quantity_share(row->total_ns, finding->whole_ns).text, quantity_count(row->count).text,
            plural(row->count), tool->cpu_ns < row->self_ns / 2 ? ", mostly waiting" : "");
    finding->advice = say(&build->arena, "%s shows the command lines.",
                          words_command(&(struct words){&build->arena, .analysis = analysis},
                                        "report", "--section processes --show-values"));
    finding->saving_ns = row->total_ns / 4;
    finding->is_guess = true;
}

void finding_words_finish(struct build *build, struct finding *finding) {
    if (finding->line_ns && !reaches(finding->line_ns, finding->row.total_ns, 99))
        finding->summary = say(&build->arena, "%s This line pays %s of it.", finding->summary,
                               quantity_time(finding->line_ns).text);
    if (reaches(finding->shared_ns, finding->row.total_ns, 2))
        finding->summary = say(&build->arena, "%s Other findings have %s of this too.",
                               finding->summary, quantity_time(finding->shared_ns).text);
    if (strcmp(finding->kind, "schedule") != 0 && !finding->is_guess && finding->saving_ns)
        finding->advice = say(&build->arena, "%s Estimated saving: %s (%s).", finding->advice,
                              quantity_time(finding->saving_ns).text,
                              quantity_share(finding->saving_ns, finding->whole_ns).text);
}

/* What findings say of declarations, macros, templates, constants and functions. */
#include "profile/analyse/finding_words.h"
#include "profile/analyse/headers.h"

static uint64_t back_end_time(const struct composition *parts) {
    return parts->self_ns[COST_FUNCTION_SET] + parts->self_ns[COST_PASS];
}

/* `: 70% is …, and 20% is …` */
static const char *describe_parts(const struct words *words) {
    const struct composition *parts = words->parts;
    const struct share *template = &parts->largest[COST_TEMPLATE_SET];
    const struct {
        uint64_t ns;
        const char *what;
    } pieces[] = {
        {parts->self_ns[COST_PLACE] + parts->self_ns[COST_MACRO] + parts->self_ns[COST_PHASE],
         language_of(words->unit)->work_on_place},
        {parts->self_ns[COST_TEMPLATE_SET],
         template->name
             ? say(words->arena, "instantiating %s%s",
                   quote(words->arena, template->name->spelling),
                   reaches(template->ns, parts->self_ns[COST_TEMPLATE_SET], 75) ? ""
                                                                                : " and others")
             : "instantiating templates"},
        {parts->self_ns[COST_CONSTANT], "evaluating constants"},
        {back_end_time(parts), "optimising it and the library code that it brings in"},
    };
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        if (words_has(words, pieces[i].ns, 15))
            text = say(words->arena, "%s%s %s is %s", text, text[0] ? ";" : ":",
                       words_share(words, pieces[i].ns), pieces[i].what);
    }
    return text;
}

static const char *describe_tokens(const struct words *words, const struct name *macro) {
    return macro->tokens < 1000 * macro->row.count
               ? ""
               : say(words->arena, ", which makes %s tokens in a use",
                     quantity_count(macro->tokens / macro->row.count).text);
}

void words_on_place(const struct words *words) {
    const struct name *place = words->name;
    const struct composition *parts = words->parts;
    const struct share *macro = &parts->largest[COST_MACRO];
    bool has_macro = words_has(words, macro->ns, 30);
    bool has_templates =
        words_has(words, parts->self_ns[COST_TEMPLATE_SET] + back_end_time(parts), 50) &&
        words_has(words, parts->self_ns[COST_TEMPLATE_SET], 15);
    words_point_at(words, place);
    if (words->finding->file && has_templates &&
        words_has(words, place->use_ns * place->row.units, 25) && place->use_line != place->line) {
        words_point_at_part(words, place, place->use_ns * place->row.units);
        words->finding->line = place->use_line;
    }
    SUMMARY("%s costs %s %s%s.%s", words->quoted, words->cost, words->where, describe_parts(words),
            has_macro
                ? say(words->arena, " %s of it is in the macro %s%s.",
                      words_share(words, macro->ns), quote(words->arena, macro->name->spelling),
                      describe_tokens(words, macro->name))
                : "");
    if (words_advise_flag(words))
        return;
    if (place->is_library)
        ADVICE("It comes with a library's header; %s shows which units pay for it.", words->why);
    else if (place->row.units > 1 && place->declares != DECLARATION_TEMPLATE)
        SAVING(words_repeated(words,
                              parts->self_ns[COST_TEMPLATE_SET] + parts->self_ns[COST_CONSTANT] +
                                  back_end_time(parts) +
                                  (place->declares == DECLARATION_TYPE
                                       ? 0
                                       : parts->self_ns[COST_PLACE] + parts->self_ns[COST_MACRO])),
               "Each unit repeats that: move %s to one source file.",
               place->declares == DECLARATION_TYPE        ? "the bodies of its members"
               : place->declares == DECLARATION_ASSERTION ? "it"
                                                          : "its definition");
    else if (has_macro && describe_tokens(words, macro->name)[0])
        ADVICE("Make %s expand to less: use a function for it, or keep its arguments in variables "
               "and do not nest it.",
               quote(words->arena, macro->name->spelling));
    else if (has_templates)
        ADVICE("Use lighter templates there, or fewer instances of them; %s lists them.",
               words->why);
    else if (place->declares == DECLARATION_VARIABLE)
        ADVICE("Make it plain data of one type, such as a string literal or an array of them, or "
               "load it from a file.");
    else if (place->declares == DECLARATION_ASSERTION)
        ADVICE("Check it in a test, or on a smaller input.");
    else
        ADVICE("Split it, or turn what repeats in it into a table and a loop.");
}

/* The declaration of the user's under which the most of the cost lies. */
static void point_at_main_user(const struct words *words) {
    struct map users = MAP_OF(struct share);
    struct share largest = {0};
    for (const struct cost_node *node = words->name->first_node; node; node = node->next) {
        const struct cost_node *user = node->repeats ? NULL : node->parent;
        while (user && (!user->what->file || user->what->file->is_library))
            user = user->parent;
        struct share *share = user ? map_get_bytes(&users, &user->what, sizeof(void *)) : NULL;
        if (share)
            *share = (struct share){user->what, share->ns + node->total_ns};
        largest = share && share->ns > largest.ns ? *share : largest;
    }
    words_point_at_part(words, largest.name, largest.ns);
    map_free(&users);
}

void words_on_macro(const struct words *words) {
    SUMMARY("What the macro %s expands to costs %s in %s uses %s%s.", words->quoted, words->cost,
            quantity_count(words->name->row.count).text, words->where,
            describe_tokens(words, words->name));
    point_at_main_user(words);
    ADVICE("Have it call a function for all that is the same in each use; %s lists the uses.",
           words->why);
}

void words_on_template(const struct words *words) {
    const struct name *set = words->name;
    const struct share *inner = &words->parts->largest[COST_TEMPLATE_SET];
    uint64_t asked_ns;
    const struct name *asker = headers_main_asker(set, &asked_ns);
    words_point_at(words, set);
    /* Clang says where a template is defined from 19 on. */
    if (!words->finding->file)
        point_at_main_user(words);
    SUMMARY("Instantiating %s costs %s %s%s.%s", words->quoted, words->cost, words->where,
            asker && words_has(words, asked_ns, 50)
                ? say(words->arena, ", mostly for %s", quote(words->arena, asker->row.name))
                : "",
            words_has(words, inner->ns, 50)
                ? say(words->arena, " %s of that is in %s.", words_share(words, inner->ns),
                      quote(words->arena, inner->name->spelling))
                : "");
    if (set->row.count >= 2 * (uint64_t)set->instances && set->row.units > 1)
        SAVING(set->row.total_ns - set->row.total_ns / set->row.count * set->instances,
               "The units repeat each other's work: use it in one source file only, or declare it "
               "`extern template` and instantiate it once.");
    else if (set->instances >= 10 && !set->is_library)
        ADVICE("It has at least %s distinct instances: give it fewer, or move what does not depend "
               "on its arguments out of it.",
               quantity_count(set->instances).text);
    else
        ADVICE("%s shows its units and instances, and what it asks for.", words->why);
}

void words_on_constant(const struct words *words) {
    words_point_at(words, words->name);
    SUMMARY("Evaluating %s at compile time costs %s %s.", words->quoted, words->cost, words->where);
    if (words->name->row.units > 1)
        SAVING(words_repeated(words, words->name->row.total_ns),
               "Each unit repeats that: move it to one source file.");
    else
        ADVICE("Compute it in a generator, or at run time.");
}

void words_on_function(const struct words *words) {
    const struct name *name = words->name;
    const struct language *language = language_of(words->unit);
    const struct share *pass = &words->parts->largest[COST_PASS];
    bool is_generic = name->instances > 1;
    words_point_at(words, name);
    SUMMARY("Optimising %s%s costs %s %s%s.",
            is_generic
                ? say(words->arena, "the %s instances of ", quantity_count(name->instances).text)
                : "",
            words->quoted, words->cost, words->where,
            !is_generic && name->ir_instructions >= 1000
                ? say(words->arena, "; it grows to %s IR instructions",
                      quantity_count(name->ir_instructions).text)
                : "");
    if (words_advise_flag(words))
        return;
    if (words_has(words, pass->ns, 35))
        SUMMARY("%s %s of that is in %s.", words->finding->summary, words_share(words, pass->ns),
                quote(words->arena, pass->name->spelling));
    if (name->is_library)
        ADVICE("It is a library's; %s shows which units pay for it.", words->why);
    else if (!is_generic && name->row.units > 1)
        SAVING(words_repeated(words, name->row.total_ns), "%s", language->advice_on_copies);
    else if (is_generic)
        ADVICE("%s", language->advice_on_generic);
    else
        ADVICE("Split it, or have less inlined and unrolled in it; %s shows which passes take the "
               "time.",
               words->why);
}

/* What findings say of headers. */
#include "profile/analyse/finding_words.h"
#include "profile/analyse/headers.h"
#include "profile/model/arguments.h"
#include "profile/util/paths.h"

/* Of a header's cost, for one `#include` to be the line to edit. */
#define LEAST_LINE_PERCENT 50

bool words_has_precompiled(const struct build_unit *unit) {
    return unit->has_precompiled || arguments_match(&unit->process->words, LIST("-include-pch"));
}

static void on_repeats(const struct words *words) {
    const struct name *header = words->name;
    SUMMARY("%s is read %s times %s, and costs %s.", words->quoted,
            quantity_count(header->row.count).text, words->where, words->cost);
    if (header->is_library) {
        ADVICE("Include it in fewer places; %s lists them.", words->why);
        return;
    }
    words->finding->file = header->row.name;
    words->finding->line = 1;
    SAVING(header->repeated_ns,
           "Unless it is meant to be read again, give it an include guard or `#pragma once`.");
}

/* A guard skips the header at most of the lines that name it, and those pay nothing. */
static void point_at_payer(const struct words *words) {
    const struct include_edge *payer = NULL;
    VECTOR_FOR_EACH (item, &words->analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        if (edge->line && edge->header == words->name &&
            (!payer || edge->row.total_ns > payer->row.total_ns))
            payer = edge;
    }
    if (payer && words_has(words, payer->row.total_ns, LEAST_LINE_PERCENT))
        words_point_at_part(words, payer->line, payer->row.total_ns);
}

static void advise_on_sharing(const struct words *words, const struct name *line) {
    const struct row *row = &words->name->row;
    uint64_t precompiled_ns =
        words_repeated(words, row->total_ns) / 100 * PRECOMPILED_SAVING_PERCENT;
    bool has_one = words_has_precompiled(words->unit);
    if (!line)
        point_at_payer(words);
    if (row->units > 1)
        SAVING(precompiled_ns, "%s%s%s.",
               has_one ? "Add it to the precompiled header" : "Precompile it",
               has_one ? "" : language_of(words->unit)->with_instantiations,
               has_one ? "" : words_tune_tries_it(words));
    else if (MATCHES(words->unit->output, "*.[gp]ch"))
        SAVING(0, "That unit precompiles it, once for all the others.");
    else if (!words->name->is_library)
        ADVICE("Split it, and include only what the source needs.");
    else if (line)
        SAVING(0, "The source uses it. If it is rebuilt often, precompile the header.");
    else if (words->analysis->includes.edges.values.count)
        ADVICE("No one line brings it in; %s lists the fewest that would have to go.", words->why);
    else
        ADVICE("Remove the include if it is not needed.");
}

void words_on_header(const struct words *words) {
    const struct name *header = words->name;
    if (words_has(words, header->repeated_ns, 50)) {
        on_repeats(words);
        return;
    }
    uint64_t ns;
    const struct name *asker = headers_main_asker(header, &ns);
    const char *through = !asker
                              ? ""
                              : say(words->arena, "; %s arrives first through %s",
                                    ns == header->row.total_ns
                                        ? "it always"
                                        : say(words->arena, "%s of that", words_share(words, ns)),
                                    quote(words->arena, asker->row.name));
    struct include_cut cut = include_graph_best_cut(&words->analysis->includes, header);
    const struct name *line = cut.line;
    ns = cut.removed_ns;
    bool has_line = line && words_has(words, ns, 50);
    bool is_own = !header->is_library && words_has(words, header->row.self_ns, 60);
    if (has_line && header->is_library && words_has(words, ns, 99))
        through = ", and arrives only through this line";
    if (has_line && !(is_own && header->row.units > 1))
        words_point_at_part(words, line, ns);
    SUMMARY("%s costs %s%s %s%s.%s", words->quoted, words->cost,
            header->is_library ? ""
            : is_own           ? ", mostly for its own contents,"
                               : " with all that it includes,",
            words->where, through, words_largest_part(words));
    if (is_own && header->row.units > 1) {
        words->finding->file = header->row.name;
        words_point_at_part(words, words->parts->largest[COST_PLACE].name,
                            words->parts->largest[COST_PLACE].ns);
        SAVING(words_repeated(words, header->row.total_ns) / 100 * PRECOMPILED_SAVING_PERCENT,
               "Precompile it; or move its definitions to a source file, and include it in fewer "
               "places.");
    } else if (has_line && !is_own && words_has(words, cut.unneeded_ns, 33)) {
        /* A use of a plain declaration leaves no trace, and a source rarely includes what it does
         * not use. */
        words->finding->saving_ns = cut.unneeded_ns / 4;
        ADVICE("If the source does not use %s, remove the include.",
               quote(words->arena, line->spelling));
        if (line->row.units > 1)
            SAVING(cut.unneeded_ns,
                   "If this file does not use %s, move the include to the sources that do; %s of "
                   "the %s units show no use of it%s.",
                   quote(words->arena, line->spelling),
                   quantity_count(line->row.units - line->needing_units).text,
                   quantity_count(line->row.units).text, words_tune_tries_it(words));
    } else if (has_line && !is_own && line->row.units > 1 && words_has(words, cut.movable_ns, 33)) {
        SAVING(cut.unneeded_ns + cut.movable_ns - cut.movable_ns / line->row.units,
               "Move the include of %s to one source file, with the code here that uses it.",
               quote(words->arena, line->spelling));
    } else {
        advise_on_sharing(words, has_line ? line : NULL);
    }
}

void words_on_precompiled(const struct words *words) {
    uint64_t ns = words->parts->self_ns[COST_TEMPLATE_SET];
    const struct name *largest = words->parts->largest[COST_PLACE].name;
    SUMMARY("What the precompiled header %s leaves to be instantiated costs %s %s.", words->quoted,
            words->cost, words->where);
    words_point_at_part(words, largest, words->parts->largest[COST_PLACE].ns);
    const char *with_flag = language_of(words->unit)->with_instantiations;
    if (with_flag[0] && words_has(words, ns, 50))
        SAVING(words_repeated(words, ns), "Precompile it%s, so that this is done once.",
               with_flag + strlen(","));
    else
        ADVICE("Move its definitions to a source file; %s lists them.", words->why);
}

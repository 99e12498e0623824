/* A source in which nothing stands out, or what other findings leave of one. */
#include "profile/rules/descriptions.h"

/* Another finding has most of that one thing, and this is the remainder. */
static bool explain_rest_of_part(const struct draft *draft, const struct share *part) {
    const struct share *macro = &draft->parts->largest[COST_MACRO];
    draft->finding->file = draft->unit->name;
    draft_point_at_part(draft, part->name, part->ns);
    draft_state(draft, "The rest of %s costs %s apart from its headers, and %s of that is in %s.",
                draft->quoted, draft->cost, draft_share(draft, part->ns),
                quote(draft->arena, part->name->spelling));
    if (draft_has(draft, macro->ns, 30))
        draft_state(draft, "%s is in the macro %s.", draft_share(draft, macro->ns),
                    quote(draft->arena, macro->name->spelling));
    return draft_advise(draft, "`ccprof why` with its name shows its parts.");
}

static bool explain(const struct draft *draft) {
    bool is_rest = draft->finding->is_rest;
    if (is_rest && draft_has(draft, draft->parts->blamed.ns, 50))
        return explain_rest_of_part(draft, &draft->parts->blamed);
    describe(draft);
    bool is_back_end = describe_is_back_end(draft);
    /* Clang's own traces have no places, and only a recording can be sampled. */
    bool is_trace = draft->survey->build->is_from_time_traces;
    const char *ranking = draft_command(draft, "report",
                                        !is_trace     ? "--section places"
                                        : is_back_end ? "--section functions"
                                                      : "--section phases");
    if (path_is_precompiled(draft->unit->output))
        return draft_advise(
            draft, "That is the price of precompiling it, once for all the units that use it.");
    if (is_back_end && !is_rest && unit_is_optimised(draft->unit))
        return draft_advise(draft,
                            "A lower level of optimisation would cost less, and its code may run "
                            "more slowly; %s ranks its parts.",
                            ranking);
    if (is_trace || is_rest || is_back_end)
        return draft_advise(draft, "%s ranks its parts.", ranking);
    return draft_advise(draft, "`ccprof record --sample` shows what the compiler is busy with.");
}

const struct rule costly_source_rule = {"costly-source", .subjects = ABOUT(COST_UNIT),
                                        .names_no_cause = true, .explain = explain};

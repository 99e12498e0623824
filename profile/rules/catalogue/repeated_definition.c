/* A definition in a header, which each unit compiles again. */
#include "profile/rules/descriptions.h"

static bool explain_place(const struct draft *draft) {
    enum declaration_kind declares = NAME_AS(declaration, draft->name)->declares;
    const uint64_t *self_ns = draft->parts->self_ns;
    if (draft->name->is_library || declares == DECLARATION_TEMPLATE)
        return false;
    describe(draft);
    uint64_t ns = self_ns[COST_TEMPLATE_SET] + self_ns[COST_CONSTANT] +
                  back_end_time(draft->parts) +
                  (declares == DECLARATION_TYPE ? 0 : self_ns[COST_PLACE] + self_ns[COST_MACRO]);
    return draft_promise(draft, draft_repeated(draft, ns),
                         "Each unit repeats that: move %s to one source file.",
                         declares == DECLARATION_TYPE        ? "the bodies of its members"
                         : declares == DECLARATION_ASSERTION ? "it"
                                                             : "its definition");
}

static bool explain(const struct draft *draft) {
    const struct name *name = draft->name;
    /* What a link optimises again is no copy. */
    if (name->row.units < 2 || draft->unit->kind == UNIT_LINK)
        return false;
    if (name->kind == COST_PLACE)
        return explain_place(draft);
    if (name->kind != COST_CONSTANT &&
        (name->is_library || name->instances > 1 || name->has_many_homes))
        return false;
    describe(draft);
    describe_pass(draft);
    return draft_promise(draft, draft_repeated(draft, name->row.total_ns), "%s",
                         name->kind == COST_CONSTANT
                             ? "Each unit repeats that: move it to one source file."
                             : unit_compiler(draft->unit)->advice_on_copies);
}

const struct rule repeated_definition_rule = {"repeated-definition",
                                              .subjects = ABOUT(COST_PLACE) | ABOUT(COST_CONSTANT) |
                                                          ABOUT(COST_FUNCTION_SET),
                                              .explain = explain};

/* Work that one flag turns off. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct remedy *remedies = unit_compiler(draft->unit)->remedies;
    if (draft->finding->is_rest || !remedies->steps)
        return false;
    /* A sanitizer's pass is quick, and makes the code that all others work on several times larger.
     */
    bool is_sanitized = draft_has(draft, back_end_time(draft->parts), 60) &&
                        invocation_has(&draft->unit->process->invocation, ARGUMENT_SANITIZER);
    for (const struct remedy *remedy = remedies; remedy->steps; remedy++) {
        uint64_t ns = draft->parts->remedies_ns[remedy - remedies];
        if (!draft_has(draft, ns, remedy->least_percent) ||
            (is_sanitized && remedy->saving == SAVES_UNKNOWN))
            continue;
        describe(draft);
        draft_state(draft, "At least %s of it is for %s.", draft_share(draft, ns), remedy->what);
        const char *advice = draft->survey->build->is_from_time_traces
                                 ? remedy->advice
                                 : say(draft->arena, "%s %s measures that.", remedy->advice,
                                       draft_command(draft, "tune", "--only trade"));
        draft->finding->fix.may_save_more = remedy->saving == SAVES_MORE;
        return remedy->saving == SAVES_UNKNOWN ? draft_advise(draft, "%s", advice)
                                               : draft_promise(draft, ns, "%s", advice);
    }
    if (!is_sanitized)
        return false;
    describe(draft);
    return draft_advise(draft, "It is compiled with `-fsanitize`, which multiplies its code: try "
                               "its source with `-fno-sanitize=all`.");
}

const struct rule costly_pass_rule = {
    "costly-pass", .subjects = ABOUT(COST_PLACE) | ABOUT(COST_FUNCTION_SET) | ABOUT(COST_UNIT),
    .explain = explain};

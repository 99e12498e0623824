/* A costly header of one unit. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    struct arrival arrival = describe_arrival(draft);
    bool has_line = arrival.has_line;
    describe(draft);
    if (!has_line)
        describe_payer(draft);
    if (MATCHES(draft->unit->output, "*.[gp]ch"))
        return draft_promise(draft, 0, "That unit precompiles it, once for all the others.");
    if (!draft->name->is_library)
        return draft_advise(draft, "Split it, and include only what the source needs.");
    if (has_line && !draft_has(draft, NAME_AS(include_line, arrival.cut.line)->saving_ns, 33))
        return draft_promise(draft, 0,
                             "Other includes bring most of that too, so removing this one would "
                             "save little. If the source is rebuilt often, precompile them.");
    if (has_line)
        return draft_promise(
            draft, 0,
            "The source uses code that it brings. If it is rebuilt often, precompile the header.");
    if (draft->survey->analysis->includes.edges.values.count)
        return draft_advise(draft,
                            "No one line brings it in; %s lists the fewest that would have to go.",
                            draft->why);
    return draft_advise(draft, "Remove the include if it is not needed.");
}

const struct rule costly_header_rule = {"costly-header", .subjects = ABOUT(COST_HEADER),
                                        .explain = explain};

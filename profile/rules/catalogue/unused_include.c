/* An `#include` that brings a costly header to units which show no use of it. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    struct arrival arrival = describe_arrival(draft);
    const struct name *line = arrival.cut.line;
    if (!arrival.has_line || arrival.is_own || !draft_has(draft, arrival.cut.unneeded_ns, 33))
        return false;
    describe(draft);
    const char *header = quote(draft->arena, line->spelling);
    if (line->row.units > 1)
        return draft_promise(
            draft, arrival.cut.unneeded_ns,
            "If this file does not use %s, move the include to the sources that do; %s of the %s "
            "units show no use of it%s.",
            header,
            quantity_count(line->row.units - NAME_AS(include_line, line)->needing_units).text,
            quantity_count(line->row.units).text, draft_tune_tries_it(draft));
    /* A use of a plain declaration leaves no trace, so nothing is promised. */
    return draft_advise(draft, "If the source does not use %s, remove the include.", header);
}

const struct rule unused_include_rule = {"unused-include", .subjects = ABOUT(COST_HEADER),
                                         .explain = explain};

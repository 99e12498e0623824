/* A header of the user's whose own contents cost several units much. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct name *header = draft->name;
    if (!describe_arrival(draft).is_own || header->row.units < 2)
        return false;
    describe(draft);
    draft->finding->file = header->row.name;
    const struct share *place = &draft->parts->largest[COST_PLACE];
    if (draft_has(draft, place->ns, 10))
        draft_point_at_part(draft, place->name, place->ns);
    return draft_promise(
        draft, fix_precompiled_saving(draft_repeated(draft, header->row.total_ns)),
        "Precompile it; or move its definitions to a source file, and include it in fewer places.");
}

const struct rule heavy_header_rule = {"heavy-header", .subjects = ABOUT(COST_HEADER),
                                       .explain = explain};

/* A link that is a large part of the build. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    const struct build_unit *unit = draft->unit;
    if (unit->kind != UNIT_LINK)
        return false;
    const struct compiler *compiler = unit_compiler(unit);
    bool is_fast = unit->process->unit_file_count || unit->process->invocation.tool->is_fast;
    draft_state(draft, "%s %s with %s costs %s%s.",
                draft->finding->is_rest ? "The rest of linking" : "Linking", draft->quoted,
                quote(draft->arena, unit->tool), draft->cost,
                unit->backend_ns && !draft->finding->is_rest
                    ? say(draft->arena, ", of which %s is link-time optimisation",
                          draft_share(draft, unit->backend_ns))
                    : "");
    return draft_advise(draft, "%s",
                        unit->backend_ns > unit->busy_ns / 2 ? compiler->advice_on_link_time
                        : is_fast                            ? compiler->advice_on_fast_linker
                                                             : compiler->advice_on_slow_linker);
}

const struct rule slow_link_rule = {"slow-link", "link", .subjects = ABOUT(COST_UNIT),
                                    .explain = explain};

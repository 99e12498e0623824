/* Code of an edited library that is generated in the crates that use it. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 5

static void find(struct survey *survey, const struct rule *rule) {
    const struct build_unit *costliest = NULL;
    const struct crate_time *most = NULL;
    uint64_t ns = 0;
    size_t crates = 0;
    VECTOR_FOR_EACH (unit, &survey->build->units) {
        const struct crate_time *time =
            crate_times_of(&survey->analysis->rebuild_costs.crate_times, *unit);
        const struct reason *reason = reasons_of(&survey->schedule->reasons, *unit);
        if (!time || !time->most_borrowed || !reason || !reason->is_downstream)
            continue;
        ns += time->borrowed_ns;
        crates++;
        if (!most || time->borrowed_ns > most->borrowed_ns) {
            most = time;
            costliest = *unit;
        }
    }
    if (!most || !stands_out(ns, survey->units_ns, LEAST_PERCENT))
        return;
    const struct name *place = most->most_borrowed;
    struct draft draft = draft_open(survey, rule, place->row.name, ns, survey->units_ns);
    draft_state(&draft,
                "%s%s spent %s of LLVM's time on code of your libraries, since a generic, async or "
                "inline function is compiled in the crate that uses it. The largest is %s.",
                quote(draft.arena, costliest->title),
                crates > 1 ? say(draft.arena, " and %zu more", crates - 1) : "",
                draft_cost(&draft, ns), quote(draft.arena, place->spelling));
    draft_point_at_part(&draft, place, most->most_borrowed_ns);
    draft_advise(&draft,
                 "Call it from a function of the library that is none of these, as one that "
                 "takes `&dyn Trait` or returns a boxed future. It is then compiled once, "
                 "and not in each program and test.");
}

const struct rule downstream_code_rule = {"downstream-code", "function", .find = find};

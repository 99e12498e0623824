/* What crates spend on debug information, and on the codegen units that only it makes them redo. */
#include "profile/attribute/debug_cost.h"
#include "profile/processes/crates.h"
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 5
/* Of the finding, for it to be about those codegen units. */
#define LEAST_REDONE_PERCENT 20

struct redone {
    uint64_t ns;
    uint32_t same;
    uint32_t all;
};

static struct redone find_redone(const struct survey *survey) {
    struct redone redone = {0};
    VECTOR_FOR_EACH (unit, &survey->build->units) {
        const struct crate_time *time =
            crate_times_of(&survey->analysis->rebuild_costs.crate_times, *unit);
        if (!time || !crates_has_debug(*unit))
            continue;
        redone.ns += time->same_code_ns;
        redone.same += time->same_codegen_units;
        redone.all += (*unit)->redone_codegen_units;
    }
    return redone;
}

static void advise(const struct draft *draft, bool is_for_edits) {
    const struct build_unit *crate = NULL;
    VECTOR_FOR_EACH (unit, &draft->survey->build->units) {
        bool is_better = !crate || (!debug_is_full(crate) && debug_is_full(*unit));
        if (is_better && build_unit_is_crate(*unit) && crates_has_debug(*unit) &&
            crates_profile(*unit))
            crate = *unit;
    }
    uint64_t ns = draft->finding->row.total_ns;
    if (!crate) {
        draft_promise(
            draft, ns,
            "Compile without `-g`, which loses a debugger's variables and a backtrace's lines.");
        return;
    }
    const char *middle = !debug_is_full(crate) ? ""
                         : is_for_edits
                             ? " `debug = \"line-tables-only\"` keeps the lines, and saves less."
                             : " `debug = \"line-tables-only\"` keeps the lines, and saves three "
                               "quarters as much.";
    draft_promise(draft, ns,
                  "Set `debug = 0` in `[profile.%s]`, which loses %sa backtrace's lines.%s %s "
                  "measures it.",
                  crates_profile(crate), debug_is_full(crate) ? "a debugger's variables and " : "",
                  middle, draft_command(draft, "tune", is_for_edits ? "--goal edit" : ""));
}

static void find(struct survey *survey, const struct rule *rule) {
    const uint64_t *ns = survey->analysis->debug_ns;
    struct redone redone = find_redone(survey);
    uint64_t all_ns = ns[0] + ns[1] + redone.ns;
    if (!stands_out(all_ns, survey->units_ns, LEAST_PERCENT))
        return;
    struct draft draft = draft_open(survey, rule, "debug", all_ns, survey->units_ns);
    draft_state(&draft, "Debug information costs about %s, across all else%s.",
                draft_cost(&draft, all_ns),
                ns[0] && ns[1]
                    ? say(draft.arena, ": %s of it is in dependencies", draft_share(&draft, ns[1]))
                    : "");
    if (draft_has(&draft, redone.ns, LEAST_REDONE_PERCENT))
        draft_state(&draft,
                    "Of the %u codegen unit%s redone, %u came out with the same code: debug "
                    "information ties a unit to lines, and an edit moves all that are below it.",
                    redone.all, redone.all == 1 ? " that was" : "s that were", redone.same);
    bool is_edit = false;
    VECTOR_FOR_EACH (root, &survey->schedule->reasons.roots.values)
        is_edit |= ((const struct rebuild_root *)*root)->kind == ROOT_EDIT;
    advise(&draft, is_edit);
}

const struct rule debug_info_rule = {"debug-info", "profile", .cuts_across = true, .find = find};

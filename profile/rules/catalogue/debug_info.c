/* What crates spend on full debug information. */
#include "profile/attribute/debug_cost.h"
#include "profile/processes/crates.h"
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 5

static void find(struct survey *survey, const struct rule *rule) {
    const uint64_t *ns = survey->analysis->debug_ns;
    uint64_t all_ns = ns[0] + ns[1];
    if (!stands_out(all_ns, survey->units_ns, LEAST_PERCENT))
        return;
    const char *profile = NULL;
    VECTOR_FOR_EACH (unit, &survey->build->units)
        profile = !profile && debug_is_full(*unit) ? crates_profile(*unit) : profile;
    struct draft draft = draft_open(survey, rule, "debug", all_ns, survey->units_ns);
    draft_state(&draft, "Debug information costs about %s, across all else%s.",
                draft_cost(&draft, all_ns),
                ns[0] && ns[1]
                    ? say(draft.arena, ": %s of it is in dependencies", draft_share(&draft, ns[1]))
                    : "");
    if (profile)
        draft_promise(&draft, all_ns,
                      "Set `debug = 0` in `[profile.%s]`, which loses a debugger's variables and a "
                      "backtrace's lines. `debug = \"line-tables-only\"` keeps the lines, and "
                      "saves three quarters as much; %s measures it.",
                      profile, draft_command(&draft, "tune", ""));
    else
        draft_promise(
            &draft, all_ns,
            "Compile without `-g`, which loses a debugger's variables and a backtrace's lines.");
}

const struct rule debug_info_rule = {"debug-info", "profile", .cuts_across = true, .find = find};

/* Time in which nothing ran, since one process slept. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    const struct stall *stall = &survey->schedule->stall;
    if (!stall->ns)
        return;
    const struct process *process = stall->process;
    struct draft draft =
        draft_open(survey, rule, process_name(process), stall->ns, survey->build->wall_ns);
    draft_state(&draft, "For %s of the build nothing ran, while %s waited%s.",
                draft_cost(&draft, stall->ns), quote(draft.arena, process_name(process)),
                process->lock
                    ? say(draft.arena, " for the lock on %s",
                          quote(draft.arena, path_below(survey->build->directory, process->lock)))
                    : "");
    if (process->lock)
        draft_advise(&draft, "Another program held it, such as an editor's check or a second "
                             "build: give that a build folder of its own.");
    else
        draft_advise(&draft, "The recording does not show for what. Look for a download, a lock, a "
                             "prompt, or a daemon that did the work unrecorded.");
}

const struct rule stall_rule = {"stall", "stall", .find = find};

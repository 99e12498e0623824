/* A file that is newer than any output can be. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        struct draft draft =
            root->kind == ROOT_FUTURE ? describe_open_root(survey, rule, root) : (struct draft){0};
        if (!draft.finding)
            continue;
        draft_state(&draft, "%s has a time in the future, so every build rebuilds %s.%s",
                    draft.quoted, draft.cost, describe_same_outputs(&draft, root));
        draft_promise(&draft, root->row.total_ns, "Touch it, and look for a clock that is wrong.");
    }
}

const struct rule future_time_rule = {"future-time", "rebuild", .find = find};

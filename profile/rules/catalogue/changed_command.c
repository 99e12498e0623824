/* A change of flags that rebuilt several units. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        struct draft draft =
            (root->kind == ROOT_COMMAND || root->kind == ROOT_RULES) && root->row.count > 1
                ? describe_open_root(survey, rule, root)
                : (struct draft){0};
        if (!draft.finding)
            continue;
        draft_state(&draft,
                    root->kind == ROOT_COMMAND
                        ? "The command changed (%s), which rebuilt %s.%s"
                        : "%s had changed, and with it perhaps the commands, which rebuilt %s.%s",
                    draft.quoted, draft.cost, describe_same_outputs(&draft, root));
        draft_advise(&draft, "If it changes often, give the flag only to the sources that need it, "
                             "or keep a build folder for each setting.");
    }
}

const struct rule changed_command_rule = {"changed-command", "rebuild", .find = find};

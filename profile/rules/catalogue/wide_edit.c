/* An edit that rebuilt several units. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        struct draft draft = root->kind == ROOT_EDIT && root->row.count > 1 && !root->is_of_crate
                                 ? describe_open_root(survey, rule, root)
                                 : (struct draft){0};
        if (!draft.finding)
            continue;
        draft_state(&draft, "%s had changed, and rebuilt %s.%s", draft.quoted, draft.cost,
                    describe_same_outputs(&draft, root));
        describe_spread(&draft, map_find(&survey->analysis->rebuild_costs.files, root->row.name));
        if (!draft.finding->file && root->same_compiles && root->same_compiles < root->row.count)
            draft_advise(&draft, "Those have no use for what changed: split that off, and include "
                                 "it only in the others.");
    }
}

const struct rule wide_edit_rule = {"wide-edit", "rebuild", .find = find};

/* A file that the build writes again, and so rebuilds its readers. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        struct draft draft = root->kind == ROOT_GENERATED ? describe_open_root(survey, rule, root)
                                                          : (struct draft){0};
        if (!draft.finding)
            continue;
        draft_state(&draft, "%s, rewritten by %s%s, rebuilt %s.%s", draft.quoted,
                    quote(draft.arena, root->detail), root->is_same ? " with the same content" : "",
                    draft.cost, describe_same_outputs(&draft, root));
        if (root->is_same || (root->row.count && root->same_compiles == root->row.count))
            draft_promise(&draft, root->row.total_ns,
                          "Have it replace the file only when that differs, as with `cmp` or "
                          "`copy_if_different`; ninja's rule then needs `restat = 1`.");
        else
            draft_advise(&draft, "Put what changes in it, such as a date, into one source file, "
                                 "and only declare that in the header.");
    }
}

const struct rule regenerated_rule = {"regenerated", "rebuild", .find = find};

/* A build script that cargo runs more often than it needs to. */
#include "profile/rules/descriptions.h"

static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        struct draft draft = root->kind == ROOT_MISSING_WATCH || root->kind == ROOT_WATCHES_ALL
                                 ? describe_open_root(survey, rule, root)
                                 : (struct draft){0};
        if (!draft.finding)
            continue;
        const char *script = quote(draft.arena, root->detail);
        if (root->kind == ROOT_MISSING_WATCH) {
            draft_state(
                &draft,
                "%s watches %s, which does not exist, so every build runs it and rebuilds %s.",
                script, draft.quoted, draft.cost);
            draft_promise(&draft, root->row.total_ns,
                          "Have it print `rerun-if-changed` only for paths that exist.");
        } else {
            draft_state(&draft,
                        "%s prints no `rerun-if-changed`, so any change in its package runs it, "
                        "which rebuilt %s.",
                        script, draft.cost);
            draft_advise(&draft,
                         "Have it print `cargo:rerun-if-changed=` for each file that it reads.");
        }
    }
}

const struct rule watched_path_rule = {"watched-path", "rebuild", .find = find};

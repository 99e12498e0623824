/* A variable, or a setting of cargo's, whose change rebuilt crates. */
#include "profile/rules/descriptions.h"

static const struct {
    const char *subject;
    const char *advice;
} changes[CARGO_CHANGE_COUNT] = {
    [CARGO_COMPILER] = {"The compiler",
                        "If you switch often, pin one toolchain in `rust-toolchain.toml`."},
    [CARGO_FEATURES] =
        {"The features",
         "Cargo merges the features that the chosen packages ask for, so `-p`, `--features` and "
         "`--tests` can each build a dependency anew. Ask for the same features in all of your "
         "manifests, or choose the same packages each time."},
    [CARGO_PROFILE] = {"The profile",
                       "If you switch often, give each setting a profile of its own."},
    [CARGO_RUSTFLAGS] = {"`RUSTFLAGS`, or `rustflags` in cargo's configuration,",
                         "Put the flags into `.cargo/config.toml`, so that your editor and your "
                         "shell agree. If you need two sets, keep a `--target-dir` for each."},
    [CARGO_CONFIGURATION] = {"Cargo's configuration",
                             "If you switch often, keep a `--target-dir` for each setting."},
};

static void explain_variable(const struct draft *draft, const struct rebuild_root *root) {
    draft_state(draft, "The variable %s, which %s reads, had changed, and rebuilt %s.",
                draft->quoted, quote(draft->arena, root->detail), draft->cost);
    draft_advise(draft, "If it changes often, read it when the program runs, or in a crate that "
                        "no other needs. Your editor and your shell must give it the same value.");
}

static void explain_setting(const struct draft *draft, const struct rebuild_root *root) {
    const char *first = root->how[0]
                            ? say(draft->arena, ", first for %s (%s)",
                                  quote(draft->arena, root->detail), quote(draft->arena, root->how))
                            : "";
    draft_state(draft, "%s had changed%s, which rebuilt %s.", changes[root->change].subject, first,
                draft->cost);
    draft_advise(draft, "%s", changes[root->change].advice);
}

/* The changes without a row come from an edit to a manifest, and so only once. */
static void find(struct survey *survey, const struct rule *rule) {
    VECTOR_FOR_EACH (item, &survey->schedule->reasons.roots.values) {
        const struct rebuild_root *root = *item;
        bool is_setting = root->kind == ROOT_SETTING && changes[root->change].subject;
        struct draft draft = is_setting || root->kind == ROOT_VARIABLE
                                 ? describe_open_root(survey, rule, root)
                                 : (struct draft){0};
        if (draft.finding)
            (is_setting ? explain_setting : explain_variable)(&draft, root);
    }
}

const struct rule changed_setting_rule = {"changed-setting", "rebuild", .find = find};

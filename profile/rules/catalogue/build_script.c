/* The run of a package's build script. */
#include "profile/rules/descriptions.h"

static bool explain(const struct draft *draft) {
    if (draft->unit->kind != UNIT_RUN)
        return false;
    draft_state(draft, "%s costs %s, apart from the compilers that it runs.", draft->quoted,
                draft->cost);
    return draft_advise(
        draft, "%s shows what it runs.%s",
        draft_command(draft, "report", "--section processes --show-values"),
        draft->unit->is_dependency
            ? ""
            : " Unless it prints `cargo:rerun-if-changed`, any edit to its package runs it again.");
}

const struct rule build_script_rule = {"build-script", "crate", .subjects = ABOUT(COST_UNIT),
                                       .explain = explain};

/* A compile that still runs, was killed, or crashed. */
#include "profile/read/unit_summary.h"
#include "profile/rules/descriptions.h"
#include "profile/util/demangle.h"

static bool explain(const struct draft *draft) {
    const struct build_unit *unit = draft->unit;
    if (!name_is_unfinished(draft->name))
        return false;
    const struct open_scope *scope = unit_summary_culprit(unit);
    AUTO_FREE char *detail = demangle_within(scope ? scope->detail : "");
    draft->finding->row.name = unit->name;
    bool was_fatal = memory_use_was_fatal(draft->survey->build, unit);
    draft_state(draft, "%s %s after %s%s%s%s.", draft->quoted,
                was_fatal                        ? "was killed by the kernel for lack of memory"
                : unit->status == STATUS_RUNNING ? "is still running"
                : unit->status == STATUS_KILLED  ? "was killed"
                                                 : "crashed",
                quantity_time(unit->wall_ns).text, unit->peak_rss_bytes ? ", with a peak of " : "",
                unit->peak_rss_bytes ? quantity_bytes(unit->peak_rss_bytes).text : "",
                scope ? say(draft->arena, ", in %s%s%s", scope->name, detail[0] ? " " : "",
                            detail[0] ? quote(draft->arena, detail) : "")
                      : "");
    const struct raiser *cause = raisers_of(&draft->survey->analysis->raisers, unit).items;
    if (was_fatal && cause && cause->what) {
        draft_state(draft, "The most memory, %s, had gone to %s.",
                    quantity_bytes(cause->bytes).text, raiser_phrase(draft->arena, cause));
        draft->finding->file = cause->file;
        draft->finding->line = cause->line;
    }
    return draft_advise(draft, "%s shows all that it had open.",
                        draft_command(draft, "report", "--section units"));
}

const struct rule unfinished_rule = {"unfinished", "unfinished", .subjects = ABOUT(COST_UNIT),
                                     .rank = RANK_FIRST, .explain = explain};

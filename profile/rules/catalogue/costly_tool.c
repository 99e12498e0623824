/* A program that takes long outside any compile or link. */
#include "profile/rules/descriptions.h"

#define LEAST_PERCENT 10

static void find(struct survey *survey, const struct rule *rule) {
    const struct schedule *schedule = survey->schedule;
    VECTOR_FOR_EACH (item, &schedule->tools.values) {
        const struct tool_row *tool = *item;
        uint64_t ns = tool->outside_units_ns;
        bool has_stalled = schedule->stall.ns > ns / 2 &&
                           strcmp(process_name(schedule->stall.process), tool->row.name) == 0;
        if (has_stalled || !stands_out(ns, schedule->all_tools_ns, LEAST_PERCENT))
            continue;
        struct draft draft = draft_open(survey, rule, tool->row.name, ns, schedule->all_tools_ns);
        draft_state(&draft, "%s takes %s outside any compile or link, in %s run%s%s.",
                    quote(draft.arena, tool->row.name), draft_cost(&draft, ns),
                    quantity_count(tool->row.count).text, plural(tool->row.count),
                    tool->cpu_ns < tool->row.self_ns / 2 ? ", mostly waiting" : "");
        draft_advise(&draft, "%s shows the command lines.",
                     draft_command(&draft, "report", "--section processes --show-values"));
    }
}

const struct rule costly_tool_rule = {"costly-tool", "tool", .find = find};

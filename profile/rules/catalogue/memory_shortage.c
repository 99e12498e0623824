/* A build that ran out of memory, or came near to that. */
#include "profile/rules/memory_words.h"

#define LEAST_PERCENT 75

static void find(struct survey *survey, const struct rule *rule) {
    const struct build *build = survey->build;
    const struct memory_use *use = &survey->analysis->memory;
    bool ran_out = false;
    VECTOR_FOR_EACH (unit, &build->units)
        ran_out |= memory_use_was_fatal(build, *unit);
    /* Under a limit, it is meant to come near, unless one job does so by itself. */
    bool is_near =
        reaches(use->peak.bytes, build->memory.capacity_bytes, LEAST_PERCENT) &&
        (!build->memory.limit_bytes ||
         (use->jobs.count && use->jobs.items->bytes > memory_usable(build->memory.limit_bytes)) ||
         build->memory.limit_bytes > build->memory.capacity_bytes);
    if (!build->memory.capacity_bytes || !use->at_peak.count || !(ran_out || is_near))
        return;
    struct draft draft = draft_open(survey, rule, "memory", 0, survey->units_ns);
    const struct build_unit *largest = use->at_peak.items->unit;
    size_t jobs = use->at_peak.count;
    draft_state(&draft, "The build %s: %s job%s held %s at once, of %s.",
                ran_out ? "ran out of memory"
                : use->peak.bytes > build->memory.capacity_bytes
                    ? "was short of memory"
                    : "came near to running out of memory",
                quantity_count(jobs).text, plural(jobs), quantity_bytes(use->peak.bytes).text,
                memory_words_capacity(&draft));
    draft_state(&draft, "%s%s needs %s.", jobs > 1 ? "The largest of them, " : "",
                say(draft.arena, "%s%s", quote(draft.arena, largest->title), jobs > 1 ? "," : ""),
                quantity_bytes(largest->peak_rss_bytes).text);
    memory_words_state_cause(&draft, largest);
    draft_advise(
        &draft, "%s%s", memory_words_safe_jobs(&draft) + 1,
        jobs > 1 && !build->memory.limit_bytes
            ? " `ccprof record --memory-limit auto` holds jobs back only when they do not fit."
            : "");
}

const struct rule memory_shortage_rule = {"memory-shortage", "memory", .rank = RANK_FIRST,
                                          .find = find};

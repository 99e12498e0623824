#include "profile/rules/memory_words.h"

#define LEAST_CAUSE_PERCENT 15

const char *memory_words_capacity(const struct draft *draft) {
    const struct build_memory *memory = &draft->survey->build->memory;
    return say(draft->arena, "the %s that the %s had free",
               quantity_bytes(memory->capacity_bytes).text,
               memory->is_of_cgroup ? "cgroup" : "machine");
}

const char *memory_words_safe_jobs(const struct draft *draft) {
    const struct memory_use *use = &draft->survey->analysis->memory;
    const struct build *build = draft->survey->build;
    if (!build->memory.capacity_bytes || !use->jobs.count)
        return "";
    size_t jobs = memory_use_safe_jobs(use, build->memory.capacity_bytes);
    const char *capacity = memory_words_capacity(draft);
    /* What was killed would have needed more, and what had not begun is not known. */
    if (build->memory.kills && build->unsuccessful) {
        size_t ran = use->at_peak.count;
        jobs = jobs < ran ? jobs : time_less(ran, 1);
        return jobs ? say(draft->arena,
                          " No more than `-j%zu` is safe in %s, and a whole build may show that to "
                          "be too many.",
                          jobs, capacity)
                    : say(draft->arena, " Even `-j1` is not safe in %s.", capacity);
    }
    if (jobs == use->jobs.count)
        return say(draft->arena, " All of its jobs fit in %s, so even `-j%zu` is safe.", capacity,
                   jobs);
    return jobs ? say(draft->arena, " In %s, `-j%zu` is the highest that is safe in any order.",
                      capacity, jobs)
                : say(draft->arena, " Even `-j1` leaves little or nothing of %s.", capacity);
}

const struct raiser *memory_words_state_cause(const struct draft *draft,
                                              const struct build_unit *unit) {
    const struct raiser *cause = raisers_of(&draft->survey->analysis->raisers, unit).items;
    if (!cause || !cause->what || !reaches(cause->bytes, unit->peak_rss_bytes, LEAST_CAUSE_PERCENT))
        return NULL;
    draft_state(draft, "Of that, %s goes to %s%s%s.", quantity_bytes(cause->bytes).text,
                raiser_phrase(draft->arena, cause), cause->step ? ", chiefly in " : "",
                cause->step ? quote(draft->arena, cause->step) : "");
    draft->finding->file = cause->file;
    draft->finding->line = cause->line;
    return cause;
}

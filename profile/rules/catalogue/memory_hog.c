/* One unit that needs far more memory than most. */
#include "profile/rules/memory_words.h"

/* Beyond the median of the other compiles, by both. */
#define LEAST_PERCENT 250
#define LEAST_EXCESS_BYTES (128 << 20)

static const char *remedy_for(const struct build_unit *unit, const struct raiser *cause) {
    if (unit->kind == UNIT_LINK)
        return "Debug information and link-time optimisation are what make most links large.";
    switch (cause ? cause->what->set->kind : COST_UNIT) {
    case COST_FUNCTION_SET:
        return "Split the function, or compile it with less optimisation.";
    case COST_TEMPLATE_SET:
        return "Ask for fewer instances, or spread them over several units.";
    case COST_HEADER:
        return "Include less of it, or split the unit.";
    case COST_MACRO:
        return "Have the macro make less code.";
    case COST_PLACE:
    case COST_ITEM:
        return "Make it smaller, or leave its work until the program runs.";
    default:
        return "Split the unit.";
    }
}

static int least_first(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Most links are small, and would make any compile look large. 0 if there is no other. */
static uint64_t usual_peak(const struct build *build, const struct build_unit *except) {
    VECTOR(uint64_t) peaks = {0};
    VECTOR_FOR_EACH (unit, &build->units) {
        if (*unit != except && (*unit)->kind == UNIT_COMPILE && (*unit)->peak_rss_bytes)
            VECTOR_PUSH(&peaks, (*unit)->peak_rss_bytes);
    }
    VECTOR_SORT(&peaks, least_first);
    uint64_t bytes = peaks.count ? peaks.items[(peaks.count - 1) / 2] : 0;
    free(peaks.items);
    return bytes;
}

static void find(struct survey *survey, const struct rule *rule) {
    const struct build_unit *largest = NULL;
    VECTOR_FOR_EACH (unit, &survey->build->units) {
        if ((*unit)->status == STATUS_OK &&
            (!largest || (*unit)->peak_rss_bytes > largest->peak_rss_bytes))
            largest = *unit;
    }
    uint64_t usual_bytes = largest ? usual_peak(survey->build, largest) : 0;
    if (!usual_bytes || !reaches(largest->peak_rss_bytes, usual_bytes, LEAST_PERCENT) ||
        largest->peak_rss_bytes < usual_bytes + LEAST_EXCESS_BYTES)
        return;
    struct draft draft = draft_open(survey, rule, largest->name, 0, survey->units_ns);
    draft_state(&draft, "%s%s needs %s of memory, where the median of the other compiles is %s.",
                largest->kind == UNIT_LINK ? "The link of " : "",
                quote(draft.arena, largest->title), quantity_bytes(largest->peak_rss_bytes).text,
                quantity_bytes(usual_bytes).text);
    const struct raiser *cause = memory_words_state_cause(&draft, largest);
    draft_advise(&draft, "%s%s", remedy_for(largest, cause), memory_words_safe_jobs(&draft));
}

const struct rule memory_hog_rule = {"memory-hog", "memory", .rank = RANK_LAST, .find = find};

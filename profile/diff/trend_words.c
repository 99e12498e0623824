#include "profile/diff/trend_words.h"

#include "profile/diff/figures.h"
#include "profile/diff/verdict_words.h"
#include "profile/report/report.h"
#include "profile/util/words.h"

const char *trend_headline(struct arena *arena, const json_t *trend) {
    return say(arena, "%s (%zu reports, first to last)", verdict_headline(arena, trend),
               json_array_size(json_object_get(trend, "steps")) + 1);
}

static const char *describe_creep(struct arena *arena, const json_t *row) {
    return say(arena,
               "From %s to %s, compile time rose by %.1f%% in %.0f steps, of which none would have "
               "failed the gate.",
               quote(arena, report_text(row, "since")), quote(arena, report_text(row, "name")),
               number_at(row, "change_percent"), number_at(row, "steps"));
}

static const char *describe_step(struct arena *arena, const json_t *row) {
    bool is_calm = strcmp(report_text(row, "verdict"), "unchanged") == 0 &&
                   json_is_true(json_object_get(row, "conclusive")) &&
                   number_at(row, "uncounted_ns") == 0;
    return is_calm ? NULL
                   : say(arena, "%s: %s.", quote(arena, report_text(row, "name")),
                         verdict_headline(arena, row));
}

const struct trend_list trend_lists[] = {
    {"creep", "Creep", describe_creep}, {"steps", "Steps", describe_step}, {0}};

#include "profile/tune/outcome.h"

#include <math.h>

static const char *const status_names[] = {"verified", "rejected", "untried"};

static json_t *text_of(struct tuning *tuning, const char *text) {
    return text ? must(json_string(arena_text(&tuning->arena, text, strlen(text)))) : NULL;
}

static json_t *pair_of(double before, double after) {
    return must(json_pack("{sI sI}", "before", (json_int_t)before, "after", (json_int_t)after));
}

static const char *why_stopped(const struct tuning *tuning) {
    return tuning->runner->stop         ? tuning->runner->stop
           : tuning->is_short_of_budget ? "the budget ran out"
                                        : NULL;
}

static json_t *describe(struct tuning *tuning, const struct candidate *fix) {
    const struct price *prices = fix->prices;
    const char *reason = fix->reason                  ? fix->reason
                         : fix->status == FIX_UNTRIED ? why_stopped(tuning)
                                                      : NULL;

    json_t *row = must(json_pack(
        "{ss so ss so so* sI sI sI ss}", "kind", fix_kind_names[fix->kind], "name",
        text_of(tuning, fix->name), "status", status_names[fix->status], "reason",
        text_of(tuning, reason ? reason : ""), "shown", text_of(tuning, fix->shown), "predicted_ns",
        (json_int_t)fix->predicted_ns, "measured_ns", (json_int_t)fix->measured_ns, "margin_ns",
        (json_int_t)fix->margin_ns, "program", sameness_names[fix->program]));
    if (fix->patch)
        json_object_set_new(row, "patch", text_of(tuning, fix->patch));
    if (fix->patch && fix->subject)
        json_object_set_new(row, "subject", text_of(tuning, fix->subject));
    if (fix->narrows_installed_header)
        json_object_set_new(row, "narrows_installed_header", json_true());
    if (fix->patch && fix->change && tuning_first(tuning)->files.system->keeps_to_configurations)
        json_object_set_new(row, "keeps_to_configurations", json_true());
    json_object_set_new(row, "is_trade", json_boolean(fix->is_trade));
    if (fix->command)
        json_object_set_new(row, "command", text_of(tuning, fix->command));
    if (fix->status == FIX_VERIFIED)
        json_object_set_new(
            row, "price",
            must(json_pack("{so so so}", "edit_ns", pair_of(prices[0].edit_ns, prices[1].edit_ns),
                           "wall_ns", pair_of(prices[0].wall_ns, prices[1].wall_ns),
                           "peak_rss_bytes",
                           pair_of(prices[0].peak_rss_bytes, prices[1].peak_rss_bytes))));
    return row;
}

static double edit_saving_of(const struct candidate *fix) {
    return fix->prices[SIDE_BASE].edit_ns - fix->prices[SIDE_NEW].edit_ns;
}

static int best_first(const void *left, const void *right) {
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    int order = COMPARE(a->status, b->status);
    order = order ? order : COMPARE(a->is_trade, b->is_trade);
    return order                       ? order
           : a->status == FIX_VERIFIED ? COMPARE(b->measured_ns, a->measured_ns)
                                       : COMPARE(b->predicted_ns, a->predicted_ns);
}

static int best_for_edits_first(const void *left, const void *right) {
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    return a->status == FIX_VERIFIED && b->status == FIX_VERIFIED && a->is_trade == b->is_trade
               ? COMPARE(edit_saving_of(b), edit_saving_of(a))
               : best_first(left, right);
}

/* NULL unless they are the goal. */
static json_t *describe_edits(struct tuning *tuning) {
    json_t *rows = tuning_times_edits(tuning) ? must(json_array()) : NULL;
    for (size_t i = 0; rows && i < tuning->edits.count; i++) {
        const struct typical_edit *edit = &tuning->edits.items[i];
        json_t *row = pair_of(edit->ns[SIDE_BASE], edit->ns[SIDE_NEW]);
        json_object_set_new(
            row, "file", text_of(tuning, path_below(tuning_first(tuning)->files.top, edit->path)));
        json_object_set_new(row, "commits", json_integer(edit->commits));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *outcome_of_tuning(struct tuning *tuning, const word_list *commands, const char *folder) {
    const struct configuration *first = tuning_first(tuning);
    const struct build *build = &first->clean->build;
    const struct gain *gain = &tuning->gain;
    json_t *lists[] = {must(json_array()), must(json_array()), must(json_array())};
    VECTOR_SORT(&tuning->candidates,
                tuning_times_edits(tuning) ? best_for_edits_first : best_first);
    VECTOR_FOR_EACH (fix, &tuning->candidates)
        json_array_append_new(lists[0], describe(tuning, *fix));
    VECTOR_FOR_EACH (command, commands)
        json_array_append_new(lists[1], text_of(tuning, *command));
    VECTOR_FOR_EACH (each, &tuning->configurations) {
        for (size_t i = 0; i < (*each)->recorded.build.warnings.values.count; i++) {
            AUTO_FREE char *warning = build_warning(&(*each)->recorded.build, i);
            json_array_append_new(lists[2], text_of(tuning, warning));
        }
    }
    double edit_share =
        gain->edit_ns[SIDE_BASE] > 0 ? 1 - gain->edit_ns[SIDE_NEW] / gain->edit_ns[SIDE_BASE] : 0;
    return must(json_pack(
        "{si sf sf sI sf so sb ss* sI si sI so* so so so so so so*}", "version", TUNE_VERSION,
        "saving_percent", 100 * gain->share, "margin_percent", 100 * fmin(gain->margin, 1),
        "saving_ns", (json_int_t)(gain->share * (double)build->cpu_ns), "edit_saving_percent",
        100 * edit_share, "edit_ns", pair_of(gain->edit_ns[SIDE_BASE], gain->edit_ns[SIDE_NEW]),
        "edits_from_history", gain->has_history, "program",
        commands->count ? sameness_names[gain->program] : NULL, "cpu_ns", (json_int_t)build->cpu_ns,
        "cores", (int)build->cores, "used_ns", (json_int_t)tuning->runner->used_ns, "stopped",
        text_of(tuning, why_stopped(tuning)), "top", text_of(tuning, first->files.top), "folder",
        text_of(tuning, folder), "fixes", lists[0], "commands", lists[1], "warnings", lists[2],
        "edits", describe_edits(tuning)));
}

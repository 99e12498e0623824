#include "profile/compare/trend.h"

#include "profile/compare/figures.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"

struct walk {
    const struct trend_input *input;
    struct baseline *builds; /* One for each name, but only some are loaded. */
    size_t calm_since;       /* No step after this one has been as large as the limit. */
    json_t *creep;
};

static const char *name_of(const struct walk *walk, size_t index) {
    const char *name = walk->input->names[index];
    return arena_text(&walk->builds[index].arena, name, strlen(name));
}

/* The verdict, cut to what a trend tells. */
static json_t *compare(const struct walk *walk, size_t from, size_t to, double limit_percent) {
    const struct trend_input *input = walk->input;
    struct gates gates = NO_GATES;
    gates.percents[GATE_BUILD] = limit_percent;
    gates.count_added = input->count_added;
    json_t *verdict =
        input->compare((struct baseline *[]){&walk->builds[from], &walk->builds[to]},
                       (const char *[]){input->names[from], input->names[to]}, &gates);
    json_t *row =
        must(json_pack("{ss ss}", "name", name_of(walk, to), "since", name_of(walk, from)));
    const char *key;
    json_t *value;
    json_object_foreach (verdict, key, value) {
        if (MATCHES(key, "verdict", "passed", "conclusive", "*_percent", "*_ns", "causes", "notes",
                    "new"))
            json_object_set(row, key, value);
    }
    json_decref(verdict);
    return row;
}

/* Small steps are not summed, since each hides what is under the tolerance of its counts. */
static void end_calm(struct walk *walk, size_t last) {
    json_t *stretch = last >= walk->calm_since + 2
                          ? compare(walk, walk->calm_since, last, walk->input->limit_percent)
                          : NULL;
    if (json_is_false(json_object_get(stretch, "passed"))) {
        json_object_set_new(stretch, "steps", json_integer((json_int_t)(last - walk->calm_since)));
        json_array_append(walk->creep, stretch);
    }
    json_decref(stretch);
}

static void unload(const struct walk *walk, size_t index) {
    if (index != 0 && index != walk->calm_since) {
        baseline_free(&walk->builds[index]);
        walk->builds[index] = (struct baseline){0};
    }
}

json_t *trend_make(const struct trend_input *input) {
    struct walk walk = {input, xcalloc(input->count, sizeof *walk.builds), 0, must(json_array())};
    json_t *steps = must(json_array());
    json_t *trend = NULL;
    input->load(&walk.builds[0], input->names[0]);
    for (size_t i = 1; i < input->count; i++) {
        input->load(&walk.builds[i], input->names[i]);
        json_t *step = compare(&walk, i - 1, i, input->limit_percent);
        json_decref(trend);
        trend = compare(&walk, 0, i, -1);
        json_object_set(step, "total_percent", json_object_get(trend, "whole_build_percent"));
        json_object_set(step, "total_margin_percent",
                        json_object_get(trend, "whole_build_margin_percent"));
        json_array_append_new(steps, step);
        /* A gain as large as the limit would hide the creep around it. */
        if (json_is_false(json_object_get(step, "passed")) ||
            number_at(step, "change_percent") < -input->limit_percent) {
            end_calm(&walk, i - 1);
            size_t ended = walk.calm_since;
            walk.calm_since = i;
            unload(&walk, ended);
        }
        unload(&walk, i - 1);
    }
    end_calm(&walk, input->count - 1);
    for (size_t i = 0; i < input->count; i++)
        baseline_free(&walk.builds[i]);
    free(walk.builds);
    json_object_del(trend, "passed");
    json_object_update_new(
        trend, must(json_pack("{si sf so so}", "version", TREND_VERSION, "limit_percent",
                              input->limit_percent, "steps", steps, "creep", walk.creep)));
    return trend;
}

#include "profile/prove/outcome.h"

#include "profile/compare/figures.h"
#include "profile/compare/memory_causes.h"
#include "profile/compare/verdict.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

#define MOST_DIFFERENCES 100
#define MOST_DETAILED 5
#define MOST_EDITED_FILES 20
/* Time alone must lie this far out, since one margin in twenty misses the truth. */
#define MARGINS_WITHOUT_WORK 1.5
#define SMALLEST_CHANGE 0.0005
/* The causes are priced from single compiles, and are brought to the measured sum within this. */
#define WIDEST_RESCALING 2.0

const char *outcome_verdict(const struct timing *timing) {
    double size_ns = fabs(timing->change.delta_ns);
    if (size_ns <= timing->change.margin_ns * (timing->has_other_work ? 1 : MARGINS_WITHOUT_WORK) ||
        size_ns < SMALLEST_CHANGE * timing->base_ns)
        return "unchanged";
    return timing->change.delta_ns > 0 ? "regressed" : "improved";
}

json_t *outcome_differences(struct judgement *self, const char *top) {
    json_t *rows = must(json_array());
    for (size_t i = 0; i < self->program.differences.count && i < MOST_DIFFERENCES; i++)
        json_array_append_new(rows, difference_describe(&self->program.differences.items[i],
                                                        &self->experiment.sides[SIDE_NEW]->view,
                                                        top, i < MOST_DETAILED));
    return rows;
}

/* The recording has every unit, where only a sample may have been timed. */
static struct baseline *baseline_of(struct judgement *self, enum side side) {
    const struct build_side *own = &self->sides[side];
    if (own->built || side != self->experiment.recorded_side ||
        self->timing.paired == self->timing.reached)
        return own->built ? &own->built->baseline : own->timed ? &own->timed->baseline : NULL;
    return &self->experiment.recorded->baseline;
}

static void respell_file(struct judgement *self, json_t *cause, const char *top) {
    struct view *view = &self->sides[SIDE_NEW].view;
    const char *folder = view_unspell(view, baseline_of(self, SIDE_NEW)->folder);
    if (json_object_get(cause, "file"))
        json_object_set_new(
            cause, "file",
            json_string(
                path_below(top, plan_path(folder, view_unspell(view, text_at(cause, "file"))))));
}

static json_t *find_causes(struct judgement *self, const char *top) {
    json_t *causes = must(json_array());
    struct baseline *sides[] = {baseline_of(self, SIDE_BASE), baseline_of(self, SIDE_NEW)};
    if (!sides[SIDE_BASE] || !sides[SIDE_NEW] ||
        strcmp(outcome_verdict(&self->timing), "unchanged") == 0)
        return causes;
    struct comparison comparison;
    comparison_make(&comparison, sides[SIDE_BASE], sides[SIDE_NEW]);
    struct gates gates = NO_GATES;
    gates.count_added = self->why_built != NULL;
    json_t *verdict = verdict_make(&comparison, &gates);
    double factor = self->timing.change.delta_ns / number_at(verdict, "delta_ns");
    factor = factor > 0 ? fmin(fmax(factor, 1 / WIDEST_RESCALING), WIDEST_RESCALING) : 1;
    size_t index;
    json_t *cause;
    json_array_foreach (json_object_get(verdict, "causes"), index, cause) {
        double ns = number_at(cause, "delta_ns") * factor;
        json_object_update_new(cause,
                               must(json_pack("{sI sf}", "delta_ns", rounded_ns(ns), "percent",
                                              percent_of(ns, self->timing.base_ns))));
        respell_file(self, cause, top);
        /* A replay has one compiler, so a pass that is slower on the same input is noise. */
        bool is_noise = !self->why_built && strcmp(text_at(cause, "kind"), "pass") == 0;
        if (!is_noise && json_array_size(json_object_get(cause, "units")) &&
            fabs(ns) >= SMALLEST_CHANGE * self->timing.base_ns)
            json_array_append(causes, cause);
    }
    json_decref(verdict);
    comparison_free(&comparison);
    return causes;
}

static json_t *describe_edits(const struct edit_costs *costs, const char *top) {
    json_t *files = must(json_array());
    VECTOR_FOR_EACH (cost, &costs->files) {
        if (cost->units[SIDE_BASE] != cost->units[SIDE_NEW] &&
            json_array_size(files) < MOST_EDITED_FILES)
            json_array_append_new(files,
                                  json_pack("{ss sI sI sI sI}", "name", path_below(top, cost->path),
                                            "base_units", (json_int_t)cost->units[SIDE_BASE],
                                            "new_units", (json_int_t)cost->units[SIDE_NEW],
                                            "base_ns", rounded_ns(cost->ns[SIDE_BASE]), "new_ns",
                                            rounded_ns(cost->ns[SIDE_NEW])));
    }
    return must(json_pack(
        "{sI sI sf sb so}", "base_ns", rounded_ns(costs->mean_ns[SIDE_BASE]), "new_ns",
        rounded_ns(costs->mean_ns[SIDE_NEW]), "change_percent",
        percent_of(costs->mean_ns[SIDE_NEW] - costs->mean_ns[SIDE_BASE], costs->mean_ns[SIDE_BASE]),
        "from_history", costs->has_history, "files", files));
}

static json_t *find_memory_causes(struct judgement *self, const char *top) {
    struct baseline *sides[] = {baseline_of(self, SIDE_BASE), baseline_of(self, SIDE_NEW)};
    if (!sides[SIDE_BASE] || !sides[SIDE_NEW])
        return must(json_array());
    unit_pairs pairs = pairing_make(sides[SIDE_BASE], sides[SIDE_NEW]);
    json_t *causes = memory_causes_find(&pairs);
    for (size_t i = 0; i < json_array_size(causes); i++)
        respell_file(self, json_array_get(causes, i), top);
    free(pairs.items);
    return causes;
}

/* Of the largest job on each side. */
static json_t *describe_memory(const struct judgement *self) {
    const struct step *largest[2] = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (step, &self->sides[side].plan.steps)
            largest[side] =
                !largest[side] || (*step)->peak_rss_bytes > largest[side]->peak_rss_bytes
                    ? *step
                    : largest[side];
    }
    return largest[SIDE_BASE] && largest[SIDE_NEW]
               ? json_pack("{sI sI ss}", "base_bytes",
                           (json_int_t)largest[SIDE_BASE]->peak_rss_bytes, "new_bytes",
                           (json_int_t)largest[SIDE_NEW]->peak_rss_bytes, "unit",
                           largest[SIDE_NEW]->name)
               : NULL;
}

static json_t *list_failures(const struct question *question, const struct judgement *self,
                             bool fails_if_changed) {
    json_t *failures = must(json_array());
    double percent = percent_of(self->timing.change.delta_ns, self->timing.base_ns);
    if (question->limit_percent >= 0 && percent > question->limit_percent &&
        strcmp(outcome_verdict(&self->timing), "regressed") == 0)
        json_array_append_new(failures,
                              json_sprintf("Failed `--fail-over %g`: the build costs %.1f%% more.",
                                           question->limit_percent, percent));
    if (fails_if_changed && self->program.sameness > SAMENESS_EQUIVALENT)
        json_array_append_new(failures, json_sprintf("Failed `--fail-changed`: the program %s.",
                                                     self->program.sameness == SAMENESS_CHANGED
                                                         ? "has changed"
                                                         : "may have changed"));
    if (self->check_errors)
        json_array_append_new(failures, json_string("Failed `--check`."));
    return failures;
}

json_t *outcome_of_judgement(const struct question *question, struct judgement *self,
                             bool fails_if_changed) {
    const struct timing *timing = &self->timing;
    const char *top = question->project->top;
    json_t *failures = list_failures(question, self, fails_if_changed);
    return must(json_pack(
        "{si ss sf sf sI sI sI sb so ss so sI so so so so* so* s{sI sI sI sI ss*} s{ss}}",
        "version", TRY_VERSION, "verdict", outcome_verdict(timing), "change_percent",
        percent_of(timing->change.delta_ns, timing->base_ns), "margin_percent",
        percent_of(timing->change.margin_ns, timing->base_ns), "delta_ns",
        rounded_ns(timing->change.delta_ns), "margin_ns", rounded_ns(timing->change.margin_ns),
        "base_ns", rounded_ns(timing->base_ns), "passed", !json_array_size(failures), "failures",
        failures, "program", sameness_names[self->program.sameness], "differences",
        outcome_differences(self, top), "difference_count",
        (json_int_t)self->program.differences.count, "causes", find_causes(self, top),
        "memory_causes", find_memory_causes(self, top), "edits", describe_edits(&self->edits, top),
        "memory", describe_memory(self), "check",
        question->checks.count
            ? json_pack("{sb ss*}", "passed", !self->check_errors, "output", self->check_errors)
            : NULL,
        "method", "files", (json_int_t)question->change->paths.count, "units",
        (json_int_t)timing->reached, "timed_units", (json_int_t)timing->paired, "cpu_ns",
        rounded_ns(question->runner->used_ns), "why_built", self->why_built, "new", "folder", top));
}

#include "profile/tune/confirm.h"

#include "profile/compare/noise.h"
#include "profile/tune/proof.h"
#include "profile/util/source_text.h"
#include <math.h>

struct confirmer {
    struct tuning *tuning;
    candidate_list proved; /* The most that have held together so far, */
    struct proof proof;    /* and their figures. */
    const char *objection; /* The latest, or NULL. */
};

static bool has(const candidate_list *list, const struct candidate *candidate) {
    VECTOR_FOR_EACH (each, list) {
        if (*each == candidate)
            return true;
    }
    return false;
}

/* Free the items. It leaves out those that need one of them too. */
static candidate_list without(const candidate_list *all, const candidate_list *unwanted) {
    candidate_list rest = {0};
    VECTOR_FOR_EACH (each, all) {
        bool stays = !has(unwanted, *each);
        VECTOR_FOR_EACH (need, &(*each)->needs)
            stays &= has(&rest, *need);
        if (stays)
            VECTOR_PUSH(&rest, *each);
    }
    return rest;
}

/* A crate goes to the first fix that changes it. */
static void measure_on_crates(const candidate_list *candidates, const struct proof *proof) {
    struct map taken = MAP_OF(bool);
    AUTO_FREE double *margins = xcalloc(candidates->count, sizeof *margins);
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = candidates->items[i];
        candidate->measured_ns = 0;
        VECTOR_FOR_EACH (step, &candidate->steps) {
            const double *saving_ns =
                map_find(&taken, (*step)->key) ? NULL : map_find(&proof->savings, (*step)->key);
            candidate->measured_ns += saving_ns ? *saving_ns : 0;
            margins[i] = hypot(margins[i], saving_ns ? noise_deviations(INFINITY) *
                                                           NOISE_SIDE_BY_SIDE * (*step)->cpu_ns
                                                     : 0);
            map_get(&taken, (*step)->key);
        }
    }
    candidates_share_price(candidates, &(struct candidate){.prices = {proof->prices[SIDE_BASE],
                                                                      proof->prices[SIDE_NEW]},
                                                           .program = proof->gain.program});
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i]->margin_ns = margins[i];
    map_free(&taken);
}

/* Likewise for the average edit. Returns one that does not shorten it, or NULL. */
static struct candidate *measure_on_edits(const candidate_list *candidates,
                                          const struct proof *proof) {
    struct map taken = MAP_OF(bool);
    struct candidate *idle = NULL;
    double ns = proof->gain.edit_ns[SIDE_BASE];
    VECTOR_FOR_EACH (each, candidates) {
        (*each)->prices[SIDE_BASE].edit_ns = ns;
        VECTOR_FOR_EACH (step, &(*each)->steps) {
            const double *saving_ns = map_find(&taken, (*step)->key)
                                          ? NULL
                                          : map_find(&proof->edit_savings, (*step)->key);
            ns -= saving_ns ? *saving_ns * proof->scale : 0;
            map_get(&taken, (*step)->key);
        }
        (*each)->prices[SIDE_NEW].edit_ns = ns;
        if ((*each)->prices[SIDE_BASE].edit_ns - ns <=
            SLIGHTEST_FIX * proof->gain.edit_ns[SIDE_BASE])
            idle = *each;
    }
    map_free(&taken);
    return idle;
}

/* A fix with a price must be seen to save time. One without need only remove work. */
static void judge_gain(struct tuning *tuning, const candidate_list *candidates,
                       struct proof *proof) {
    const struct gain *gain = &proof->gain;
    bool is_of_crates = candidates->items[0]->steps.count &&
                        candidates->items[0]->steps.items[0]->kind == STEP_CRATE;
    bool gains = tuning->is_for_edits ? gain->edit_ns[SIDE_NEW] < gain->edit_ns[SIDE_BASE]
                                      : gain->share > gain->margin;
    if (is_of_crates)
        measure_on_crates(candidates, proof);
    if (tuning_times_edits(tuning)) {
        proof->culprit = measure_on_edits(candidates, proof);
        proof->objection.reason =
            proof->culprit ? "it shortens the typical edits by too little to time" : NULL;
        return;
    }
    VECTOR_FOR_EACH (each, candidates) {
        bool is_idle = is_of_crates ? (*each)->measured_ns <= (*each)->margin_ns : !gains;
        if (is_idle && ((*each)->change || !proof->has_less_work || gain->share < -gain->margin))
            proof->culprit = *each;
    }
    if (proof->culprit)
        proof->objection.reason = gain->share < -gain->margin
                                      ? "the real build is slower with it"
                                      : "in the real build it saves no more than the times vary";
}

static struct proof attempt(struct confirmer *self, const candidate_list *candidates) {
    struct tuning *tuning = self->tuning;
    struct proof first = {0};
    for (size_t i = 0; i < tuning->configurations.count && candidates->count; i++) {
        struct configuration *configuration = tuning->configurations.items[i];
        tuning->runner->announce(say(&tuning->arena,
                                     "building a copy with %zu fix%s, beside a plain one",
                                     candidates->count, candidates->count == 1 ? "" : "es"));
        struct proof proof = proof_make(tuning, configuration, candidates, PROOF_WHOLE);
        if (i == 0 && !proof.objection.reason && !tuning->runner->stop)
            judge_gain(tuning, candidates, &proof);
        proof_free(&proof);
        if (i && proof.objection.reason)
            proof.objection.reason =
                say(&tuning->arena, "in %s, %s",
                    quote(&tuning->arena,
                          path_below(configuration->files.top, configuration->files.folder)),
                    proof.objection.reason);
        if (proof.objection.reason && !tuning->runner->stop)
            tuning->runner->announce(say(&tuning->arena, "they do not hold: %s",
                                         self->objection = proof.objection.reason));
        if (proof.objection.reason || tuning->runner->stop)
            return proof;
        first = i ? first : proof;
        first.gain.program =
            proof.gain.program > first.gain.program ? proof.gain.program : first.gain.program;
    }
    self->proof = first;
    free(self->proved.items);
    self->proved = without(candidates, &(candidate_list){0});
    return first;
}

static bool is_suspect(const struct candidate *candidate, const struct proof *proof) {
    const struct step *seen = proof->objection.step;
    VECTOR_FOR_EACH (item, &candidate->steps) {
        const struct step *step = *item;
        if (seen ? strcmp(seen->key, step->key) == 0 ||
                       (step->source && words_have(&seen->reads, step->source))
                 : step->source && proof->objection.shown &&
                       source_has_word(proof->objection.shown, path_last(step->source)))
            return true;
    }
    /* Only a dependency that goes can change the features of another. */
    return !seen && proof->symbol &&
           (candidate->kind == FIX_DEPENDENCY || candidate->kind == FIX_FEATURE);
}

/* An edit to the sources has passed with the real commands already, and a change to the build's
 * files only with a model of them. So those, which come last, are halved first. */
static size_t split_point(const candidate_list *suspects, size_t low, size_t high) {
    size_t first = low;
    while (first < high && !suspects->items[first]->change)
        first++;
    return (first < high ? first + high : low + high) / 2;
}

/* Halves the suspects until one is left. Returns NULL if it has had to stop. */
static struct candidate *find_culprit(struct confirmer *self, const candidate_list *failed,
                                      struct proof *proof) {
    candidate_list suspects = {0};
    for (int takes_all = 0; takes_all < 2 && !suspects.count; takes_all++) {
        VECTOR_FOR_EACH (each, failed) {
            if (takes_all || is_suspect(*each, proof))
                VECTOR_PUSH(&suspects, *each);
        }
    }
    size_t low = 0;
    size_t high = suspects.count;
    while (!proof->culprit && high - low > 1 && !self->tuning->runner->stop) {
        size_t middle = split_point(&suspects, low, high);
        candidate_list fewer =
            without(failed, &(candidate_list){suspects.items + middle, suspects.count - middle, 0});
        struct proof own = attempt(self, &fewer);
        free(fewer.items);
        *(own.objection.reason ? &high : &low) = middle;
        *proof = own.objection.reason ? own : *proof;
    }
    struct candidate *culprit =
        proof->culprit || !suspects.count ? proof->culprit : suspects.items[low];
    free(suspects.items);
    return self->tuning->runner->stop ? NULL : culprit;
}

/* Each keeps its own ratio, but for a common part of what the real build has shown otherwise. */
static void chain_edit_costs(const candidate_list *proved, const double real_ns[2]) {
    double rest = real_ns[SIDE_NEW] / fmax(real_ns[SIDE_BASE], 1);
    VECTOR_FOR_EACH (each, proved)
        rest *= fmax((*each)->prices[SIDE_BASE].edit_ns, 1) /
                fmax((*each)->prices[SIDE_NEW].edit_ns, 1);
    double ns = real_ns[SIDE_BASE];
    VECTOR_FOR_EACH (each, proved) {
        struct price *prices = (*each)->prices;
        double ratio = fmax(prices[SIDE_NEW].edit_ns, 1) / fmax(prices[SIDE_BASE].edit_ns, 1);
        prices[SIDE_BASE].edit_ns = ns;
        prices[SIDE_NEW].edit_ns = ns *= ratio * pow(rest, 1 / (double)proved->count);
    }
}

/* Each was measured by replay, and together they must come to what the real build has shown. */
static void settle(struct confirmer *self) {
    struct tuning *tuning = self->tuning;
    double sum_ns = 0;
    VECTOR_FOR_EACH (each, &self->proved)
        sum_ns += (*each)->measured_ns;
    double real_ns = self->proof.gain.share * tuning_whole_ns(tuning);
    VECTOR_FOR_EACH (each, &self->proved) {
        (*each)->status = FIX_VERIFIED;
        (*each)->measured_ns = sum_ns > 0 && real_ns > 0 ? (*each)->measured_ns * real_ns / sum_ns
                                                         : real_ns / (double)self->proved.count;
        (*each)->program = (*each)->program < self->proof.gain.program ? (*each)->program
                                                                       : self->proof.gain.program;
    }
    chain_edit_costs(&self->proved, self->proof.gain.edit_ns);
    tuning->gain = self->proof.gain;
    tuning->edits = self->proved.count ? self->proof.edits : tuning->edits;
    tuning->has_proved = self->proved.count > 0;
    VECTOR_FOR_EACH (each, &tuning->candidates) {
        if ((*each)->status != FIX_CHOSEN)
            continue;
        (*each)->status = FIX_UNTRIED;
        (*each)->reason = say(&tuning->arena, "%s before the real build had confirmed it%s%s",
                              tuning->runner->has_failed ? "the run failed" : tuning->runner->stop,
                              self->objection ? ". With all fixes, " : "",
                              self->objection ? self->objection : "");
    }
}

void confirm_chosen(struct tuning *tuning) {
    struct confirmer self = {.tuning = tuning};
    for (bool is_done = false; !is_done && !tuning->runner->stop;) {
        candidate_list chosen = tuning_with_status(tuning, FIX_CHOSEN);

        is_done = chosen.count == self.proved.count;
        VECTOR_FOR_EACH (each, &chosen)
            is_done &= has(&self.proved, *each);
        struct proof proof = is_done ? self.proof : attempt(&self, &chosen);
        struct candidate *culprit = proof.objection.reason && !tuning->runner->stop
                                        ? find_culprit(&self, &chosen, &proof)
                                        : NULL;
        if (culprit)
            candidate_reject(tuning, culprit, proof.objection);
        if (culprit && has(&self.proved, culprit))
            self.proved.count = 0;
        free(chosen.items);
    }
    self.proof = self.proved.count ? self.proof : (struct proof){0};
    settle(&self);
    free(self.proved.items);
}

void confirm_saving(struct tuning *tuning, struct candidate *trade, double saving_ns,
                    double margin_ns) {
    const char *slower = tuning_times_edits(tuning) ? "an edit is slower with it"
                                                    : "a clean build is slower with it";
    if (saving_ns > margin_ns)
        trade->status = FIX_VERIFIED;
    else
        candidate_reject(
            tuning, trade,
            (struct objection){.reason = saving_ns < -margin_ns
                                             ? slower
                                             : "it saves no more than the times vary"});
}

void confirm_trade(struct tuning *tuning, struct candidate *trade) {
    candidate_list tried = tuning_with_trade(tuning, trade);
    struct proof proof = proof_make(tuning, tuning_first(tuning), &tried, PROOF_TIME_ONLY);
    trade->measured_ns = (proof.gain.share - tuning->gain.share) * tuning_whole_ns(tuning);
    trade->margin_ns = hypot(proof.gain.margin, tuning->gain.margin) * tuning_whole_ns(tuning);
    struct price *prices = trade->prices;
    prices[SIDE_BASE] =
        tried.count > 1 ? tried.items[tried.count - 2]->prices[SIDE_NEW] : proof.prices[SIDE_BASE];
    prices[SIDE_NEW] = proof.prices[SIDE_NEW];
    trade->program = proof.objection.reason ? trade->program : proof.gain.program;
    if (tuning->runner->stop)
        trade->reason = NULL;
    else if (proof.objection.reason)
        candidate_reject(tuning, trade, proof.objection);
    else if (tuning_times_edits(tuning))
        confirm_saving(tuning, trade, prices[SIDE_BASE].edit_ns - prices[SIDE_NEW].edit_ns,
                       typical_edits_margin(&proof.edits));
    else
        confirm_saving(tuning, trade, trade->measured_ns, trade->margin_ns);
    proof_free(&proof);
    free(tried.items);
}

#include "profile/tune/tuning.h"

#include "profile/prove/edit_cost.h"
#include "profile/util/quantities.h"
#include <math.h>

/* The tuned build is run from clean and in a built folder, and some of it after an edit. Some pairs
 * are timed again. */
#define TUNED_BUILDS_IN_PROOF 2.4
#define PLAIN_BUILDS_IN_PROOF 1.5

const char *const fix_kind_names[FIX_KIND_COUNT] = {"include", "forward", "outline", "extern",
                                                    "linker",  "pch",     "unity",   "dependency",
                                                    "feature", "profile", "trade"};

struct candidate *candidate_open(struct tuning *tuning, enum fix_kind kind, const char *name,
                                 double predicted_ns) {
    struct candidate *candidate = arena_allocate(&tuning->arena, sizeof *candidate);
    *candidate = (struct candidate){kind,
                                    FIX_UNTRIED,
                                    name,
                                    .predicted_ns = predicted_ns,
                                    .program = SAMENESS_UNKNOWN,
                                    .is_trade = kind == FIX_TRADE};
    return VECTOR_PUSH(&tuning->candidates, candidate);
}

void candidate_reject(struct tuning *tuning, struct candidate *candidate,
                      struct objection objection) {
    candidate->status = FIX_REJECTED;
    candidate->reason = objection.reason;
    candidate->shown = objection.shown;
    candidate->program = objection.is_change ? SAMENESS_CHANGED : candidate->program;
    VECTOR_FOR_EACH (item, &tuning->candidates) {
        struct candidate *later = *item;
        VECTOR_FOR_EACH (need, &later->needs) {
            if ((*need)->status != FIX_REJECTED || later->status == FIX_REJECTED)
                continue;
            later->status = FIX_REJECTED;
            later->reason = say(&tuning->arena, "it needs %s, which was rejected",
                                quote(&tuning->arena, (*need)->name));
        }
    }
}

static double between(double from, double to, double share) {
    return from + (to - from) * share;
}

void candidates_share_price(const candidate_list *candidates, const struct candidate *whole) {
    const struct price *ends = whole->prices;
    double all_ns = 0;
    double done_ns = 0;
    VECTOR_FOR_EACH (each, candidates)
        all_ns += fmax((*each)->measured_ns, 1);
    VECTOR_FOR_EACH (each, candidates) {
        double own_ns = fmax((*each)->measured_ns, 1);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            double share = (done_ns + (side == SIDE_NEW ? own_ns : 0)) / all_ns;
            (*each)->prices[side] = (struct price){
                between(ends[SIDE_BASE].edit_ns, ends[SIDE_NEW].edit_ns, share),
                between(ends[SIDE_BASE].wall_ns, ends[SIDE_NEW].wall_ns, share),
                between(ends[SIDE_BASE].peak_rss_bytes, ends[SIDE_NEW].peak_rss_bytes, share)};
        }
        (*each)->margin_ns = whole->margin_ns * sqrt(own_ns / all_ns);
        (*each)->program = whole->program;
        done_ns += own_ns;
    }
}

double tuning_reserve_ns(const struct tuning *tuning) {
    const struct configuration *first = tuning_first(tuning);
    double tuned_share =
        first->sides[SIDE_BASE].plan.steps.count
            ? plan_cpu_ns(&first->sides[SIDE_BASE].plan) / fmax(tuning_build_ns(tuning), 1)
            : 1;
    double ns = 0;
    VECTOR_FOR_EACH (each, &tuning->configurations)
        ns += (PLAIN_BUILDS_IN_PROOF + TUNED_BUILDS_IN_PROOF * tuned_share) *
                  (double)(*each)->clean->build.cpu_ns +
              tuning->extra_proof_ns;
    return tuning->is_confirmed ? 0 : ns;
}

bool tuning_affords(const struct tuning *tuning, double cost_ns) {
    return !tuning->runner->stop &&
           tuning->runner->used_ns + cost_ns + tuning_reserve_ns(tuning) <= tuning->budget_ns;
}

bool candidate_begin(struct tuning *tuning, struct candidate *candidate, double cost_ns) {
    struct runner *runner = tuning->runner;
    if (tuning_affords(tuning, cost_ns)) {
        runner->announce(say(&tuning->arena, "trying %s %s", fix_kind_names[candidate->kind],
                             quote(&tuning->arena, candidate->name)));
        return true;
    }
    double lack_ns = runner->used_ns + cost_ns + tuning_reserve_ns(tuning) - tuning->budget_ns;
    candidate->reason =
        runner->stop ? runner->stop
                     : say(&tuning->arena, "proving it takes about %s more than the budget has",
                           quantity_time((uint64_t)lack_ns).text);
    tuning->is_short_of_budget |=
        !runner->stop && (!candidate->is_trade || tuning_times_edits(tuning));
    return false;
}

candidate_list tuning_with_status(const struct tuning *tuning, enum fix_status status) {
    candidate_list found = {0};
    VECTOR_FOR_EACH (candidate, &tuning->candidates) {
        if ((*candidate)->status == status && !(*candidate)->is_trade)
            VECTOR_PUSH(&found, *candidate);
    }
    return found;
}

candidate_list tuning_with_trade(const struct tuning *tuning, struct candidate *trade) {
    candidate_list all = tuning_with_status(tuning, FIX_VERIFIED);
    size_t kept = 0;
    VECTOR_FOR_EACH (each, &all) {
        const struct build_change *change = (*each)->change;
        if (!change || !trade->change || strcmp(change->table, trade->change->table) != 0 ||
            strcmp(change->key, trade->change->key) != 0)
            all.items[kept++] = *each;
    }
    all.count = kept;
    VECTOR_PUSH(&all, trade);
    return all;
}

void tuning_price(struct configuration *configuration, const struct plan *const plans[2],
                  struct price prices[2]) {
    struct edit_costs edits = edit_costs_compare(&configuration->project, plans);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        struct price *price = &prices[side];
        *price = (struct price){
            edits.mean_ns[side],
            plan_cpu_ns(plans[side]) / fmax(configuration->recorded.build.cores, 1), 0};
        VECTOR_FOR_EACH (step, &plans[side]->steps) {
            price->wall_ns =
                fmax(price->wall_ns, (*step)->kind == STEP_CRATE ? 0 : (*step)->cpu_ns);
            price->peak_rss_bytes = fmax(price->peak_rss_bytes, (double)(*step)->peak_rss_bytes);
        }
    }
    free(edits.files.items);
}

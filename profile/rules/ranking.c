#include "profile/rules/ranking.h"

/* The same work differs by this much from run to run, on a busy machine. */
#define CLOSE_PERCENT 80
/* No report has more, so the order of those behind them does not matter. */
#define MOST_SETTLED 32
/* A cause says more than a unit whose time is spread thinly, unless that is this many times as
 * costly. */
#define CAUSE_WEIGHT 4

static uint64_t stake_of(const struct finding *finding) {
    if (finding->fix.may_save_more)
        return finding->row.total_ns;
    if (finding->fix.basis != BASIS_NONE)
        return finding->fix.saving_ns;
    return finding->row.total_ns / (finding_names_cause(finding) ? 1 : CAUSE_WEIGHT);
}

/* What is known to save comes first, and then a cause before a name that only has a cost. */
static int fixed_order(const struct finding *a, const struct finding *b) {
    int order = COMPARE(b->fix.basis, a->fix.basis);
    order = order ? order : COMPARE(finding_names_cause(b), finding_names_cause(a));
    order = order ? order : COMPARE(a->name != NULL, b->name != NULL);
    order = order ? order : strcmp(a->rule->name, b->rule->name);
    return order ? order : strverscmp(a->row.name, b->row.name);
}

static int highest_stake_first(const void *left, const void *right) {
    const struct finding *a = *(struct finding *const *)left;
    const struct finding *b = *(struct finding *const *)right;
    int order = COMPARE(b->rule->rank, a->rule->rank);
    order = order ? order : COMPARE(stake_of(b), stake_of(a));
    order = order ? order : COMPARE(b->row.total_ns, a->row.total_ns);
    return order ? order : fixed_order(a, b);
}

void ranking_sort(table *findings) {
    VECTOR_SORT(findings, highest_stake_first);
    struct finding **all = (struct finding **)findings->items;
    for (size_t first = 0; first < findings->count && first < MOST_SETTLED; first++) {
        size_t chosen = first;
        for (size_t i = first + 1;
             i < findings->count && all[i]->rule->rank == all[first]->rule->rank &&
             reaches(stake_of(all[i]), stake_of(all[first]), CLOSE_PERCENT);
             i++)
            chosen = fixed_order(all[i], all[chosen]) < 0 ? i : chosen;
        struct finding *finding = all[chosen];
        memmove(all + first + 1, all + first, (chosen - first) * sizeof(void *));
        all[first] = finding;
    }
}

/* The data behind the page's timeline and flame graphs. */
#ifndef CCPROF_CHARTS_H
#define CCPROF_CHARTS_H

#include "profile/export/stacks.h"
#include "profile/report/report.h"

/* A span of a unit's front end or back end. */
struct phase_bar {
    const struct process *process;
    bool is_backend;
    uint64_t offset_ns; /* From the start of the process. */
    uint64_t duration_ns;
};

struct charts {
    struct stacks scopes;
    VECTOR(struct phase_bar) phases;
};

/* Has the report, which is yet to be loaded, fill the charts. */
void charts_init(struct charts *charts, struct report *report);
void charts_free(struct charts *charts);

/* Each is an array of bars, which the caller owns. A bar is
 * [row, start in microseconds, length, kind, label, note]. */
json_t *charts_timeline(const struct charts *charts, const struct report *report);
json_t *charts_scopes(struct charts *charts, const struct report *report);
json_t *charts_costs(const struct report *report, enum cost_kind kind);

#endif

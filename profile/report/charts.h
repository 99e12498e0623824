/* The data behind the page's timeline and flame graphs. */
#ifndef CCPROF_PICTURES_H
#define CCPROF_PICTURES_H

#include "profile/export/stacks.h"
#include "profile/report/report.h"

/* A stretch of a unit's front end or back end. */
struct phase_bar {
    const struct process *process;
    bool is_backend;
    uint64_t offset_ns; /* From the start of the process. */
    uint64_t duration_ns;
};

struct pictures {
    struct stacks scopes;
    struct path_tree templates;
    VECTOR(struct phase_bar) phases;
};

/* Has the report, which is yet to be loaded, fill the pictures. */
void pictures_init(struct pictures *pictures, struct report *report);
void pictures_free(struct pictures *pictures);

/* Each is an array of bars, which the caller owns. A bar is
 * [row, start in microseconds, length, kind, label, note]. */
json_t *pictures_timeline(const struct pictures *pictures, const struct report *report);
json_t *pictures_scopes(struct pictures *pictures, const struct report *report);
json_t *pictures_headers(const struct report *report);
json_t *pictures_templates(const struct pictures *pictures);

#endif

/* Why each job ran, and the root to which that leads back. A build tool is not asked, so a reason
 * is one that the files show to be enough. */
#ifndef CCPROF_GRAPH_REASONS_H
#define CCPROF_GRAPH_REASONS_H

#include "profile/graph/job_graph.h"

enum root_kind {
    ROOT_EDIT,
    ROOT_GENERATED,
    ROOT_FUTURE, /* A file's time is. */
    ROOT_COMMAND,
    ROOT_RULES,
    ROOT_MISSING_WATCH,
    ROOT_WATCHES_ALL,
    ROOT_VARIABLE,
    ROOT_SETTING, /* Of cargo's. */
};

/* Its row has the compiles that it caused as its count, and the time of all those jobs. */
struct rebuild_root {
    struct row row;
    enum root_kind kind;
    const char *detail;       /* The generator; or the first unit that it ran. */
    enum cargo_change change; /* Of a setting, */
    const char *how;          /* and what that was for this first unit; or empty. */
    bool is_same;             /* The file came out as it was. */
    bool is_of_crate;         /* It ran a crate or a build script first. */
    uint64_t same_compiles;
    uint64_t same_ns;
};

struct reasons {
    struct map of_units; /* Read it with reasons_of. */
    struct map roots;
};

struct reason {
    const char *text;
    bool is_same;                    /* The output came out as it was. */
    bool is_downstream;              /* It only follows a dependency. */
    const struct rebuild_root *root; /* May be NULL. */
};

void reasons_find(struct reasons *reasons, struct build *build, const struct job_graph *graph);
void reasons_free(struct reasons *reasons);

/* The crate that the job compiles, or the build script that it runs; or NULL. */
const struct build_unit *job_crate(const struct job *job);

/* Whether the unit's output was there before it ran, under the same name. */
bool reasons_had_output(const struct build *build, const struct build_unit *unit);

/* NULL if the recording noted no files. */
const struct reason *reasons_of(const struct reasons *reasons, const struct build_unit *unit);

#endif

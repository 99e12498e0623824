/* The graph of files: the commands that a build tool ran, and which read what another wrote. It
 * comes from the units' outputs and inputs, from command lines, and from when files changed. */
#ifndef CCPROF_GRAPH_JOB_GRAPH_H
#define CCPROF_GRAPH_JOB_GRAPH_H

#include "profile/graph/packages.h"

struct job_edge {
    struct job *job;
    const char *file; /* NULL if a script runs the two in this order. */
    bool is_metadata; /* A crate needs no more of the other. */
};
typedef VECTOR(struct job_edge) job_edges;

/* A command, with all that it started. */
struct job {
    const struct process *process;
    const char *name; /* A unit's, an archive's, or a script's. */
    VECTOR(const struct build_unit *) units;
    job_edges needs; /* They began earlier. */
    job_edges users;
    /* A guess from timing, and so only for the forecast: the build tool seems to have waited for
     * this one too. May be NULL. */
    const struct job *held_by;
    uint32_t index;
    uint64_t busy_ns;
    bool is_archive;
};

struct job_graph {
    VECTOR(struct job *) jobs; /* As they began. Empty if the recording noted no files. */
    struct job **of_process;   /* By its index; NULL for a build tool. */
    struct map writers;        /* The latest job to write each path. */
    uint64_t tools_ns;         /* The build tools' own time. */
    uint64_t longest_tool_ns;  /* Of one process, on as many threads as it had. */
    unsigned most_at_once;
    struct arena arena;
};

void job_graph_make(struct job_graph *graph, const struct build *build,
                    const struct packages *packages);
void job_graph_free(struct job_graph *graph);

static inline const struct job *job_graph_job_of(const struct job_graph *graph,
                                                 const struct build_unit *unit) {
    return graph->of_process ? graph->of_process[unit->process->index] : NULL;
}

#endif

/* A folder that shows one cost of a build on another machine. */
#ifndef CCPROF_REPRODUCE_REPRODUCER_H
#define CCPROF_REPRODUCE_REPRODUCER_H

#include "profile/replay/plan.h"
#include "profile/replay/runner.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

struct reproducer {
    struct recorded *recorded;
    struct runner *runner;
    struct arena *arena;
    const char *own_program;
    struct view view; /* It has no roots: commands read the user's files, and cannot write them. */
    const char *folder; /* In the scratch folder, and empty at first. */
    const struct name *subject;

    const struct build_unit *unit; /* That pays most for the subject, */
    uint64_t recorded_ns;          /* and how much. */
    const char *language;          /* As -x has it, or NULL. */
    const char *symbol;            /* Its costliest function there, if it is one; or NULL. */

    /* What run.sh runs: the compiler, its flags, and a file in the folder. */
    const char *program;
    const char *program_name;
    word_list flags;
    word_list variables;
    const char *input;
    const char *ir;      /* A second input, or NULL. */
    const char *ir_note; /* What that holds. */
    const char *version;

    uint64_t replayed_ns; /* The subject's cost in one run of each. */
    uint64_t replayed_ir_ns;
    uint64_t replayed_unit_ns;
    bool is_whole_unit; /* The subject has no name in the folder's source, so these are the unit's.
                         */
};

/* Each returns NULL, or why it has failed. */

/* culprit.c. Finds the unit, and later whether the cost comes back. */
const char *culprit_find(struct reproducer *self);
const char *culprit_replay(struct reproducer *self);
/* The options that make a recording see the subject. Free the items. */
word_list culprit_options(const struct reproducer *self);

/* These write the input, and say how to compile it. */
const char *c_family_write(struct reproducer *self);
const char *crate_write(struct reproducer *self);

/* scripts.c. The first is needed for culprit_replay, and the second needs its results. */
const char *scripts_write_run(struct reproducer *self);
const char *scripts_write_rest(struct reproducer *self);
/* Whether the cost came back, in words. */
const char *scripts_outcome(const struct reproducer *self);

/* Runs a command, and frees its words. `output`, unless it is NULL, receives what it printed. */
const char *reproducer_run(struct reproducer *self, struct task command, const char **output);

#endif

/* The state of a comparison of two programs, which the files of this folder share. */
#ifndef CCPROF_PROVE_EXAMINATION_H
#define CCPROF_PROVE_EXAMINATION_H

#include "profile/prove/difference.h"
#include "profile/replay/making.h"

struct examination {
    struct experiment *experiment;
    enum level level;
    struct map steps; /* Of struct examined_step. */

    order_list wanted; /* Objects to make before the comparison is tried again. */
    difference_list differences;
    bool has_moved;  /* Some definition is in another unit. */
    bool is_inexact; /* The links do not get the same bytes, whatever the level shows. */
};

struct examined_step {
    struct step *counterpart; /* Itself if both sides have it; or NULL. */
    enum side side;           /* One that has it. */
    bool is_open;             /* It is compared definition by definition. */
    bool is_tried[LEVEL_COUNT];
    const char *errors;
};

struct examined_step *examination_step(struct examination *self, const struct step *step);

/* The file that the step makes at that level. If it is NULL, the step has been added to `wanted`,
 * or a difference says why it cannot be had. */
const char *examination_file(struct examination *self, struct step *step, enum level level);

/* The same, read. Where the real one has no machine code yet, the next level stands in for it. */
struct object *examination_object(struct examination *self, struct step *step, enum level level);

/* One that the build does not make, or NULL. */
struct object *examination_foreign_object(const char *path);

/* Makes what is wanted. Returns false if there was nothing, or it has had to stop. */
bool examination_make_wanted(struct examination *self);

void examination_report(struct examination *self, const char *symbol, const struct step *step,
                        const char *reason, bool is_certain);

#endif

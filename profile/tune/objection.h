/* Why a change cannot be taken, and which of the old steps that is about. */
#ifndef CCPROF_TUNE_OBJECTION_H
#define CCPROF_TUNE_OBJECTION_H

#include "profile/prove/difference.h"
#include "profile/replay/making.h"

struct objection {
    const struct step *step;   /* The old one that is at fault; NULL if that is not known. */
    const struct step *within; /* The new one in which it showed; or NULL. */
    const char *reason;
    const char *shown; /* May be NULL. */
    bool is_error;     /* The build would fail, and so tell its user. */
    bool is_change;    /* The program is certainly another. */
};

typedef VECTOR(struct objection) objection_list;

/* One step in place of some others, or of none. */
struct substitution {
    struct step *step;
    step_list replaced;
};

typedef VECTOR(struct substitution) substitution_list;

/* Adds one for each of the replaced steps that the errors are about, or else one for no step. */
void objections_to_failure(objection_list *objections, struct experiment *experiment,
                           const substitution_list *substitutions, const struct order *failed);

/* With `is_shown`, it has the code that differs. */
struct objection objection_to_difference(struct experiment *experiment,
                                         const substitution_list *substitutions,
                                         const struct difference *difference, const char *top,
                                         bool is_shown);

/* `what` says what has failed. */
struct objection objection_to_errors(struct arena *arena, const char *what, const char *errors);

/* Its reason then names the step. */
struct objection objection_with_place(struct arena *arena, struct objection objection);

/* The first line of what a command printed, without the place of an error. */
const char *objection_first_error(struct arena *arena, const char *errors);

#endif

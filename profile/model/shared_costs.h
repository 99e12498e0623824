/* Views of the cost table that gather a cause from all the places that pay for it. Each one's time
 * is in the table's rows too, under those places. */
#ifndef CCPROF_MODEL_SHARED_COSTS_H
#define CCPROF_MODEL_SHARED_COSTS_H

#include "profile/model/table.h"

struct name;

enum shared_kind {
    SHARED_INLINED,    /* A function that must be inlined. Its count is of copies. */
    SHARED_EVALUATED,  /* A function that constants call. */
    SHARED_LARGE_TYPE, /* An alias for one, or a place that uses one. */
    SHARED_RELINKED,   /* A function, in link-time optimisation. */
    SHARED_GENERIC, /* A library's crate, or its impls of a trait, as the user's code needs them. */
    SHARED_PROVED,  /* A trait whose bounds rustc proves. */
    SHARED_KIND_COUNT
};

struct shared_cost {
    struct row row;          /* Self time leaves out what lies inside another of its kind. */
    const struct name *file; /* May be NULL. */
    uint32_t line;
    bool is_library;
    uint64_t size; /* A copy's IR instructions, or the parts of a type. */
    const char
        *type; /* The template of a large type's alias; or the words before a generic's name. */
    uint64_t saving_ns; /* If its work were done once. */
};

struct payment {
    const struct shared_cost *cost;
    const struct name *payer;
    uint64_t ns;
};

struct shared_view {
    struct map costs;
    struct map payments;
};

void shared_view_init(struct shared_view *view);
void shared_view_free(struct shared_view *view);

/* The one that has the name and the place of `like`. */
struct shared_cost *shared_view_get(struct shared_view *view, const struct shared_cost *like);

void shared_view_charge(struct shared_view *view, const struct shared_cost *cost,
                        const struct name *payer, uint64_t ns);

/* The largest that the name pays for, or one of zeros. */
struct payment shared_view_paid_by(const struct shared_view *view, const struct name *payer);

/* The largest payment for it, or one of zeros; and how many there are. */
struct payment shared_view_main_payer(const struct shared_view *view,
                                      const struct shared_cost *cost, size_t *payers);

#endif

/* Two builds side by side, and what each difference costs. docs/diff.md explains the method. All
 * differences are in the base's time. */
#ifndef CCPROF_COMPARISON_H
#define CCPROF_COMPARISON_H

#include "profile/diff/pairing.h"
#include "profile/tools/flags.h"

#include <assert.h>

struct part_change {
    const struct part *sides[2]; /* Either may be NULL. */
    bool has_changed;            /* Something other than its time says so. */
    double delta_ns;             /* 0 unless it is believed. */
};

struct unit_change {
    const struct baseline_unit *sides[2];
    VECTOR(struct part_change) parts;
    const char *flags; /* How they changed, or NULL. */
    enum flags_reach reach;
    const char *compiler; /* Likewise. */
    bool has_changed;
    double scale;        /* How much longer the same work took in the new build. */
    double scopes_ns[2]; /* The slowing of the front end's phases, and of passes. */
    double delta_ns;
    double margin_ns;
};

struct comparison {
    struct baseline *sides[2];
    unit_pairs pairs;
    VECTOR(struct unit_change) units; /* Those on both sides. */
    double base_ns;                   /* The CPU time of all the base's units. */
    double unknown_ns; /* The part of that which it took from a cache, going by the new build. */
    struct map in_lone_units; /* The names of their functions, unless those units count. */
    double scale;
    bool has_yardstick; /* Enough work is unchanged to find the scale from. */
    double error;       /* Of a scaled time, as a share of it. */
    double noise;       /* 1 with one build on each side, and less with more. */
    double delta_ns;
    double margin_ns;
    struct arena arena;
};

/* The baselines must outlive it. */
void comparison_make(struct comparison *comparison, struct baseline *base, struct baseline *new,
                     bool counts_lone_units);
void comparison_free(struct comparison *comparison);

/* Links can share a name, such as a.out, by chance. */
bool comparison_has_compile(const struct comparison *comparison);

static inline const struct part_name *change_name(const struct part_change *change) {
    assert(change->sides[SIDE_BASE] || change->sides[SIDE_NEW]);
    return change->sides[change->sides[SIDE_NEW] ? SIDE_NEW : SIDE_BASE]->name;
}

static inline double change_time(const struct part_change *change, enum side side) {
    return change->sides[side] ? change->sides[side]->cpu_ns : 0;
}

static inline uint32_t change_measure(const struct part_change *change, enum side side,
                                      enum measure measure) {
    return change->sides[side] ? change->sides[side]->measures[measure] : 0;
}

/* 1 if it grew, -1 if it shrank, and 0 if it is as it was, or nearly. */
int change_direction(const struct part_change *change, enum measure measure);

/* Whether the part itself was given something else to do, and not only what it uses. */
bool change_is_in_input(const struct part_change *change);

static inline bool part_is_in_back_end(enum part_kind kind) {
    return kind == PART_FUNCTION || kind == PART_MODULE || kind == PART_PASS;
}

#endif

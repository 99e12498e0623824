/* Two builds side by side, and what differs in each unit and part. All differences are in the
 * base's time. */
#ifndef CCPROF_COMPARE_CHANGES_H
#define CCPROF_COMPARE_CHANGES_H

#include "profile/compare/pairing.h"
#include "profile/compare/replacement.h"
#include <assert.h>

struct part_change {
    const struct part *sides[2]; /* Either may be NULL. */
    bool has_changed;            /* Something other than its time says so. */
    bool is_unchanged_work;
    float delta_ns; /* 0 unless it is believed. */
};

struct unit_change {
    const struct baseline_unit *sides[2];
    VECTOR(struct part_change) parts;
    const struct replacement *replacement; /* If the sides are the sums of one; or NULL. */
    const char *flags;                     /* How they changed, or NULL. */
    unsigned reach;                        /* Of that change. */
    bool flags_act;                        /* It changes the compiler's work throughout the unit. */
    double usual_spread[2];  /* How far it moves most measures at each end, as a logarithm. */
    const char *input_flags; /* How those of a link's inputs changed, if they act; or NULL. */
    bool is_pooled;          /* Its scales and its margin are those of all units whose flags act. */
    const char *compiler;    /* How it changed, or NULL. */
    bool has_one_inside;     /* The other side was seen from outside, so both are taken so. */
    bool has_other_cut;      /* One side saw less of the front end, so both have it whole. */
    bool is_untouched;       /* Its settings changed, and none of the user's files did. */
    bool has_changed;
    double scale;        /* How much longer the same work took in the new build. */
    double back_scale;   /* The same for its back end. */
    double scopes_ns[2]; /* The slowing of the front end's phases, and of passes. */
    double delta_ns;
    double margin_ns;
    double floor_ns;
};

struct comparison {
    struct baseline *sides[2];
    unit_pairs pairs;
    replacement_list replacements;
    VECTOR(struct unit_change) units; /* Those on both sides, and the replacements. */
    double base_ns;                   /* The CPU time of all the base's units. */
    double unknown_ns; /* The part of that which it took from a cache, going by the new build. */
    double noise;      /* 1 with one build on each side, and less with more. */

    double scale;            /* How much longer the same work took in the new build. */
    bool has_unchanged_work; /* Enough work is unchanged to find that from. */
    bool has_probe;
    double machine_scale; /* The same as `scale`, unless the machine cannot explain that. */
    double error;         /* Of a scaled time, as a share of it; */
    double bias;          /* and a part that more builds would not lessen. */
    double machine_error;
    double unsure_drift; /* As a share of the build: it may be the machine's, or the compiler's. */

    double probe_scale;
    double probe_error;

    /* Of the pooled units. */
    double rest_growth; /* Of what their processes do besides compiling; 0 to go by its time. */
    double pooled_margin_ns;
    double pooled_floor_ns;

    double drift_ns; /* What it costs that everything is slower alike. */
    double doubt_ns; /* Of the times that differ much, but are not believed. */
    double delta_ns;
    double margin_ns;
    double floor_ns; /* The part of the margin that more builds would leave. */
    struct arena arena;
};

static inline const struct part_name *change_name(const struct part_change *change) {
    assert(change->sides[SIDE_BASE] || change->sides[SIDE_NEW]);
    return change->sides[change->sides[SIDE_NEW] ? SIDE_NEW : SIDE_BASE]->facts->name;
}

static inline double change_time(const struct part_change *change, enum side side) {
    return change->sides[side] ? change->sides[side]->cpu_ns : 0;
}

static inline uint32_t change_measure(const struct part_change *change, enum side side,
                                      enum measure measure) {
    return change->sides[side] ? change->sides[side]->facts->measures[measure] : 0;
}

static inline bool part_is_in_back_end(enum part_kind kind) {
    return kind == PART_FUNCTION || kind == PART_MODULE || kind == PART_PASS;
}

/* In the base's time. */
static inline double change_scaled_ns(const struct unit_change *unit,
                                      const struct part_change *change) {
    double scale = part_is_in_back_end(change_name(change)->kind) ? unit->back_scale : unit->scale;
    return change_time(change, SIDE_NEW) / scale - change_time(change, SIDE_BASE);
}

/* Whether all its time is priced, and not only that of the parts whose measures changed. */
static inline bool unit_is_priced_whole(const struct unit_change *unit) {
    return unit->compiler || unit->flags_act || unit->replacement;
}

/* The change of flags to blame for it, or NULL. */
static inline const char *unit_blamed_flags(const struct unit_change *unit) {
    return unit->flags ? unit->flags : unit->input_flags;
}

static inline bool part_is_rest(enum part_kind kind) {
    return kind == PART_SOURCE || kind == PART_MODULE || kind == PART_PROCESS;
}

/* 1 if it grew, -1 if it shrank, and 0 if it is as it was, or nearly. */
int change_direction(const struct part_change *change, enum measure measure);

/* Whether the part itself was given something else to do, and not only what it uses. */
bool change_is_in_input(const struct part_change *change);

#endif

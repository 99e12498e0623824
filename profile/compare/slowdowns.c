#include "profile/compare/slowdowns.h"

#include "profile/compare/noise.h"
#include <math.h>

/* A unit's scopes are compared if no more than this share of their input has changed. */
#define MOST_CHANGED_INPUT 0.1
/* A scope's siblings count as much as the unit's scale once they take this long. */
#define OWN_SCALE_NS 10e6
#define MOST_SLOW_SCOPES 16
/* A part that comes this near to being believed widens the margin. */
#define DOUBTFUL_STRENGTH 0.35

/* One name's parts in all units. */
struct suspect {
    double delta_ns;
    double before_ns; /* The lesser side's time, which is what noise would be a share of. */
    double squares;
    double run_squares;
    double extremes_ns[2]; /* The lowest and the highest of any unit. */
    bool is_rest;          /* Of a process whose inside is seen. */
    bool is_believed;
};

static void add_timing(struct suspect *suspect, double base_ns, double delta_ns, uint32_t runs) {
    double before_ns = base_ns + fmin(delta_ns, 0);
    suspect->delta_ns += delta_ns;
    suspect->before_ns += before_ns;
    suspect->squares += before_ns * before_ns;
    suspect->run_squares += before_ns * before_ns / fmax(runs, 1);
    suspect->extremes_ns[0] = fmin(suspect->extremes_ns[0], delta_ns);
    suspect->extremes_ns[1] = fmax(suspect->extremes_ns[1], delta_ns);
}

/* How many times over the change is beyond noise; 1 or more is believed. */
static double strength_of(const struct comparison *comparison, const struct suspect *suspect,
                          const struct noise_limits *limits) {
    double size_ns = fabs(suspect->delta_ns);
    double noise_ns = limits->shared * suspect->before_ns +
                      comparison->noise * hypot(limits->own * sqrt(suspect->squares),
                                                limits->per_run * sqrt(suspect->run_squares));
    double others_ns = size_ns - fabs(suspect->extremes_ns[suspect->delta_ns > 0]);
    if (others_ns < fmax(noise_ns, size_ns) / 4)
        noise_ns += comparison->noise * limits->lone_ns;
    double least_ns =
        comparison->noise * fmax(limits->share * comparison->base_ns, limits->least_ns);
    return size_ns < least_ns ? 0 : size_ns / fmax(noise_ns, 1);
}

/* What one unit shows beyond all others together may be a single stall. And where a compiler is
 * often kept from its core, some of a scope's time is taken for waiting, and so ends up in the rest
 * of its process. */
static void doubt_waiting(struct comparison *comparison, const struct suspect *suspect,
                          double rests_ns) {
    double lone_ns = fabs(suspect->extremes_ns[suspect->delta_ns > 0]);
    double stall_ns =
        2 * lone_ns > fabs(suspect->delta_ns) ? fmin(lone_ns, NOISE_LONGEST_STALL_NS) : 0;
    double moved_ns =
        suspect->delta_ns * rests_ns < 0 ? fmin(fabs(suspect->delta_ns), fabs(rests_ns)) : 0;
    comparison->doubt_ns = hypot(comparison->doubt_ns, fmax(stall_ns, moved_ns));
}

static double change_in_rest(const struct unit_change *unit) {
    VECTOR_FOR_EACH (change, &unit->parts) {
        if (change_name(change)->kind == PART_PROCESS)
            return change_scaled_ns(unit, change);
    }
    return 0;
}

static struct suspect *suspect_for(struct map *suspects, const void *key) {
    return map_get_bytes(suspects, &key, sizeof key);
}

static bool has_same_input(const struct unit_change *unit, bool is_back) {
    double all_ns = 0;
    double changed_ns = 0;
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        if (kind >= PART_PROCESS || part_is_in_back_end(kind) != is_back)
            continue;
        double time_ns =
            fmax(change_time(change, SIDE_BASE), change_time(change, SIDE_NEW) / unit->scale);
        all_ns += time_ns;
        changed_ns += kind != PART_MODULE && change_is_in_input(change) ? time_ns : 0;
    }
    return !unit->flags_act && !unit->replacement && changed_ns <= MOST_CHANGED_INPUT * all_ns;
}

/* Adds the unit's times for each scope that is not yet believed; or, with `chosen`, gives that
 * one its difference. */
static void weigh_scopes(struct unit_change *unit, enum part_kind kind, struct map *suspects,
                         const struct suspect *chosen) {
    double all_ns[2] = {OWN_SCALE_NS, OWN_SCALE_NS * unit->scale};
    VECTOR_FOR_EACH (change, &unit->parts) {
        for (enum side side = SIDE_BASE;
             side <= SIDE_NEW && change_name(change)->kind == kind && change->delta_ns == 0; side++)
            all_ns[side] += change_time(change, side);
    }
    VECTOR_FOR_EACH (change, &unit->parts) {
        /* Another compiler may call the same work by another name. */
        if (change_name(change)->kind != kind || change->delta_ns != 0 ||
            (unit->compiler && !(change->sides[SIDE_BASE] && change->sides[SIDE_NEW])))
            continue;
        /* GCC looks there at every function that was parsed, also at those that it then drops. */
        if (unit->has_changed && strcmp(change_name(change)->text, "Backend") == 0)
            continue;
        double base_ns = change_time(change, SIDE_BASE);
        double new_ns = change_time(change, SIDE_NEW);
        double delta_ns =
            new_ns * (all_ns[SIDE_BASE] - base_ns) / (all_ns[SIDE_NEW] - new_ns) - base_ns;
        struct suspect *suspect = suspect_for(suspects, change_name(change));
        if (!chosen)
            add_timing(suspect, base_ns, delta_ns, change_measure(change, SIDE_BASE, MEASURE_WORK));
        if (suspect == chosen) {
            change->delta_ns = (float)delta_ns;
            unit->scopes_ns[kind == PART_PASS] += delta_ns;
        }
    }
}

void slowdowns_in_scopes(struct comparison *comparison, enum part_kind kind) {
    VECTOR(struct unit_change *) units = {0};
    double rests_ns = 0;
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (!has_same_input(unit, kind == PART_PASS))
            continue;
        VECTOR_PUSH(&units, unit);
        rests_ns += baseline_has_inside(unit->sides[SIDE_NEW]) ? change_in_rest(unit) : 0;
    }
    /* One kind of processor suits some passes better than another does. */
    bool is_one_processor = comparison->sides[SIDE_BASE]->speed.processor ==
                            comparison->sides[SIDE_NEW]->speed.processor;
    const struct noise_limits *limits =
        kind == PART_PASS && is_one_processor ? &noise_of_passes : &noise_of_phases;
    /* A slow scope makes its siblings look fast, so the plainest is taken out before the next. */
    bool has_found = true;
    for (int round = 0; has_found && round < MOST_SLOW_SCOPES; round++) {
        struct map suspects = MAP_OF(struct suspect);
        VECTOR_FOR_EACH (unit, &units)
            weigh_scopes(*unit, kind, &suspects, NULL);
        const struct suspect *plainest = NULL;
        double strongest = 1;
        VECTOR_FOR_EACH (suspect, &suspects.values) {
            double strength = strength_of(comparison, *suspect, limits);
            plainest = strength >= strongest ? *suspect : plainest;
            strongest = fmax(strongest, strength);
        }
        has_found = plainest != NULL;
        if (has_found)
            doubt_waiting(comparison, plainest, rests_ns);
        for (size_t i = 0; has_found && i < units.count; i++)
            weigh_scopes(units.items[i], kind, &suspects, plainest);
        map_free(&suspects);
    }
    free(units.items);
}

/* NULL for a part that is priced already. One with no name is suspected by itself. */
static struct suspect *suspect_part(struct map *suspects, const struct unit_change *unit,
                                    const struct part_change *change) {
    enum part_kind kind = change_name(change)->kind;
    if (kind > PART_PROCESS || change->has_changed || unit_is_priced_whole(unit))
        return NULL;
    return suspect_for(suspects,
                       change_name(change)->text[0] ? change_name(change) : (const void *)change);
}

void slowdowns_in_parts(struct comparison *comparison) {
    struct map suspects = MAP_OF(struct suspect);
    VECTOR_FOR_EACH (unit, &comparison->units) {
        VECTOR_FOR_EACH (change, &unit->parts) {
            struct suspect *suspect = suspect_part(&suspects, unit, change);
            if (!suspect)
                continue;
            add_timing(suspect, change_time(change, SIDE_BASE), change_scaled_ns(unit, change), 1);
            suspect->is_rest = change_name(change)->kind == PART_PROCESS &&
                               baseline_has_inside(unit->sides[SIDE_NEW]);
        }
    }
    VECTOR_FOR_EACH (item, &suspects.values) {
        struct suspect *suspect = *item;
        double strength =
            strength_of(comparison, suspect, suspect->is_rest ? &noise_of_rests : &noise_of_parts);
        suspect->is_believed = strength >= 1;
        if (!suspect->is_believed && strength >= DOUBTFUL_STRENGTH)
            comparison->doubt_ns = hypot(comparison->doubt_ns, suspect->delta_ns);
    }
    VECTOR_FOR_EACH (unit, &comparison->units) {
        VECTOR_FOR_EACH (change, &unit->parts) {
            const struct suspect *suspect = suspect_part(&suspects, unit, change);
            if (suspect && suspect->is_believed)
                change->delta_ns = (float)change_scaled_ns(unit, change);
        }
    }
    map_free(&suspects);
}

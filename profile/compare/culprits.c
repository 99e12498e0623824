#include "profile/compare/culprits.h"

#include <math.h>

/* All places of one name in one file, since a line can move. */
struct namesakes {
    const struct baseline_place *costliest[2];
    double times_ns[2];
};

struct culprit {
    const struct baseline_place *place;
    double excess_ns;
};

/* With no part, it is for the whole front end. */
struct culprit_key {
    const struct part_name *part;
    size_t side;
};

static struct map gather(const struct unit_change *unit) {
    struct map all = MAP_OF(struct namesakes);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (place, &unit->sides[side]->places) {
            AUTO_FREE char *key = concat(path_last(place->part->text), "\n", place->name, NULL);
            struct namesakes *namesakes = map_get(&all, key);
            namesakes->times_ns[side] += place->cpu_ns / (side == SIDE_NEW ? unit->scale : 1);
            if (!namesakes->costliest[side] || place->cpu_ns > namesakes->costliest[side]->cpu_ns)
                namesakes->costliest[side] = place;
        }
    }
    return all;
}

struct map culprits_find(const struct unit_change *unit) {
    struct map culprits = MAP_OF(struct culprit);
    struct map all = gather(unit);
    VECTOR_FOR_EACH (item, &all.values) {
        const struct namesakes *namesakes = *item;
        double delta_ns = namesakes->times_ns[SIDE_NEW] - namesakes->times_ns[SIDE_BASE];
        const struct baseline_place *place = namesakes->costliest[delta_ns > 0];
        for (int is_in_part = 0; place && is_in_part < 2; is_in_part++) {
            struct culprit_key key = {is_in_part ? place->part : NULL, delta_ns > 0};
            struct culprit *culprit = map_get_bytes(&culprits, &key, sizeof key);
            if (fabs(delta_ns) > culprit->excess_ns)
                *culprit = (struct culprit){place, fabs(delta_ns)};
        }
    }
    map_free(&all);
    return culprits;
}

const struct baseline_place *culprits_place_in(const struct map *culprits,
                                               const struct unit_change *unit,
                                               const struct part_change *change) {
    enum side side = change->delta_ns > 0;
    const struct part *part = change->sides[side];
    if (!part || part_is_in_back_end(part->facts->name->kind))
        return NULL;
    struct culprit_key key = {part->facts->name->kind == PART_PHASE ? NULL : part->facts->name,
                              side};
    const struct culprit *culprit = map_find_bytes(culprits, &key, sizeof key);
    /* With no places on the other side, all of its part may have been this. */
    double unknown_ns = unit->sides[!side]->lacks_details ? change_time(change, !side) : 0;
    double delta_ns = fmax(fabsf(change->delta_ns), fabs(change_scaled_ns(unit, change)));
    return culprit && culprit->excess_ns - unknown_ns > delta_ns / 2 ? culprit->place : NULL;
}

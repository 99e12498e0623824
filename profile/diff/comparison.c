#include "profile/diff/comparison.h"

#include "profile/diff/slowdowns.h"

#include <math.h>

/* The order of symbols, and so a little of the optimiser's work, can depend on a hash of the path.
 */
#define MEASURE_TOLERANCE 0.02
/* A process that is seen from outside has changed if its memory has, by both of these. */
#define MEMORY_TOLERANCE 0.1
#define MEMORY_TOLERANCE_BYTES (8 << 20)
/* A unit's own scale counts as much as the build's once it has this much unchanged work. */
#define OWN_SCALE_NS 100e6
/* As shares of the build: less unchanged work is no yardstick, and less than the second a poor one.
 */
#define SMALLEST_YARDSTICK 0.03
#define GOOD_YARDSTICK 0.15
/* Even -O2 brings a few headers of its own. */
#define OTHER_SOURCE_SHARE 0.1
/* The error of one part's scaled time, and of raw time, as standard deviations. */
#define PART_NOISE 0.08
#define RAW_NOISE 0.2

int change_direction(const struct part_change *change, enum measure measure) {
    double base = change_measure(change, SIDE_BASE, measure);
    double new = change_measure(change, SIDE_NEW, measure);
    return fabs(new - base) > MEASURE_TOLERANCE * base ? COMPARE(new, base) : 0;
}

bool change_is_in_input(const struct part_change *change) {
    if (change_name(change)->kind != PART_FUNCTION || !change->sides[SIDE_BASE] ||
        !change->sides[SIDE_NEW])
        return change->has_changed;
    return change_direction(change, MEASURE_COUNT) || change_direction(change, MEASURE_FIRST_SIZE);
}

static bool memory_differs(const struct unit_change *unit) {
    double base = (double)unit->sides[SIDE_BASE]->peak_rss_bytes;
    double change = fabs((double)unit->sides[SIDE_NEW]->peak_rss_bytes - base);
    return change > MEMORY_TOLERANCE * base && change > MEMORY_TOLERANCE_BYTES;
}

static bool has_changed(const struct unit_change *unit, const struct part_change *change) {
    enum part_kind kind = change_name(change)->kind;
    if (kind > PART_PROCESS)
        return false;
    if (!baseline_has_inside(unit->sides[SIDE_NEW]))
        return unit->reach >= FLAGS_BACK_END || unit->compiler || memory_differs(unit);
    bool differs = !change->sides[SIDE_BASE] || !change->sides[SIDE_NEW];
    for (enum measure measure = 0; measure < MEASURE_KIND_COUNT; measure++)
        differs |= change_direction(change, measure) != 0;
    return differs || (unit->reach >= FLAGS_BACK_END && part_is_in_back_end(kind));
}

static void forget_inside(struct baseline_unit *unit) {
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part->name->kind == PART_PROCESS)
            unit->parts.items[0] = *part;
    }
    unit->parts.items[0].cpu_ns = unit->cpu_ns;
    unit->parts.count = 1;
}

/* Such a unit has only its compiler's name, so the compiler may well be the same. */
static const char *how_seen(const struct baseline_unit *unit, const struct baseline_unit *other) {
    return !baseline_has_inside(unit) && baseline_has_inside(other) ? " (seen from outside only)"
                                                                    : "";
}

static void add_unit(struct comparison *comparison, const struct unit_pair *pair) {
    struct baseline_unit *base = pair->sides[SIDE_BASE];
    struct baseline_unit *new = pair->sides[SIDE_NEW];
    AUTO_FREE char *compiler = concat(base->compiler, how_seen(base, new), " -> ", new->compiler,
                                      how_seen(new, base), NULL);
    if (baseline_has_inside(base) != baseline_has_inside(new))
        forget_inside(baseline_has_inside(base) ? base : new);
    struct unit_change unit = {.sides = {base, new}};
    AUTO_FREE char *flags = flags_compare(base->flags, new->flags, &unit.reach);
    unit.flags = flags ? arena_copy(&comparison->arena, flags) : NULL;
    if (strcmp(base->compiler, new->compiler) != 0)
        unit.compiler = arena_copy(&comparison->arena, compiler);

    part_pairs parts = pairing_parts(pair);
    VECTOR_FOR_EACH (part, &parts) {
        struct part_change change = {.sides = {part->sides[SIDE_BASE], part->sides[SIDE_NEW]}};
        change.has_changed = has_changed(&unit, &change);
        unit.has_changed |= change.has_changed;
        VECTOR_PUSH(&unit.parts, change);
    }
    free(parts.items);
    VECTOR_PUSH(&comparison->units, unit);
}

/* Whether headers or items came or went. The count of a phase does not show that. */
static bool reads_other_source(const struct unit_change *unit) {
    double all_ns = 0;
    double lone_ns = 0;
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        double ns = kind == PART_HEADER || kind == PART_ITEM
                        ? change_time(change, SIDE_BASE) + change_time(change, SIDE_NEW)
                        : 0;
        all_ns += ns;
        lone_ns += change->sides[SIDE_BASE] && change->sides[SIDE_NEW] ? 0 : ns;
    }
    return lone_ns > OTHER_SOURCE_SHARE * all_ns;
}

/* Adds up the times of the unit's work that is the same on both sides. Starting and ending a
 * compiler slows in its own way under load, and is left out. */
static void add_yardstick(const struct unit_change *unit, double times_ns[2]) {
    bool goes_by_phases = unit->reach == FLAGS_BACK_END &&
                          baseline_has_inside(unit->sides[SIDE_NEW]) && !reads_other_source(unit);

    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        bool is_rest = kind == PART_SOURCE || kind == PART_MODULE;
        bool counts = kind == PART_PROCESS ? !baseline_has_inside(unit->sides[SIDE_NEW])
                                           : kind < PART_PROCESS && !(is_rest && unit->has_changed);
        /* An option leaves only the front end, less its making of IR, to go by. */
        if (goes_by_phases)
            counts = kind == PART_PHASE && !change_direction(change, MEASURE_WORK) &&
                     !strcasestr(change_name(change)->text, "codegen");
        if (counts && !change->has_changed && change->delta_ns == 0 &&
            unit->scopes_ns[part_is_in_back_end(kind)] == 0) {
            times_ns[SIDE_BASE] += change_time(change, SIDE_BASE);
            times_ns[SIDE_NEW] += change_time(change, SIDE_NEW);
        }
    }
}

static void find_scales(struct comparison *comparison) {
    double all_ns[2] = {0};
    double compared_ns = 0;
    VECTOR_FOR_EACH (unit, &comparison->units) {
        add_yardstick(unit, all_ns);
        compared_ns += unit->sides[SIDE_BASE]->cpu_ns;
    }
    comparison->has_yardstick =
        all_ns[SIDE_BASE] > SMALLEST_YARDSTICK * compared_ns && all_ns[SIDE_NEW] > 0;
    double doubt_ns = comparison->has_yardstick ? 0 : SMALLEST_YARDSTICK * compared_ns + 1;
    comparison->error =
        comparison->has_yardstick
            ? PART_NOISE * sqrt(fmax(1, GOOD_YARDSTICK * compared_ns / all_ns[SIDE_BASE]))
            : RAW_NOISE;
    comparison->scale = (all_ns[SIDE_NEW] + doubt_ns) / (all_ns[SIDE_BASE] + doubt_ns);
    VECTOR_FOR_EACH (unit, &comparison->units) {
        double own_ns[2] = {OWN_SCALE_NS, OWN_SCALE_NS * comparison->scale};
        add_yardstick(unit, own_ns);
        unit->scale = own_ns[SIDE_NEW] / own_ns[SIDE_BASE];
    }
}

/* Time prices a change, and is not believed against the measures. */
static double price(const struct unit_change *unit, const struct part_change *change) {
    double delta_ns = change_time(change, SIDE_NEW) / unit->scale - change_time(change, SIDE_BASE);
    bool agrees = false;
    bool disagrees = false;
    for (enum measure measure = 0; measure < MEASURE_KIND_COUNT; measure++) {
        agrees |= change_direction(change, measure) * delta_ns > 0;
        disagrees |= change_direction(change, measure) * delta_ns < 0;
    }
    if (!baseline_has_inside(unit->sides[SIDE_NEW]) && memory_differs(unit))
        disagrees =
            COMPARE(unit->sides[SIDE_NEW]->peak_rss_bytes, unit->sides[SIDE_BASE]->peak_rss_bytes) *
                delta_ns <
            0;
    return agrees || !disagrees || unit->reach >= FLAGS_BACK_END || unit->compiler ? delta_ns : 0;
}

/* A function that went to a unit of its own, or came from one, has two halves. Counting one of them
 * would be wrong. */
static bool has_moved(const struct comparison *comparison, const struct part_change *change) {
    return !(change->sides[SIDE_BASE] && change->sides[SIDE_NEW]) &&
           map_find_bytes(&comparison->in_lone_units, &change_name(change)->match, sizeof(void *));
}

static void add_lone_unit(struct comparison *comparison, const struct baseline_unit *unit) {
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part_is_own_function(part))
            map_get_bytes(&comparison->in_lone_units, &part->name, sizeof(void *));
    }
}

static void price_unit(const struct comparison *comparison, struct unit_change *unit) {
    double times_ns[2] = {0};
    double sides_ns[2] = {0};
    VECTOR_FOR_EACH (change, &unit->parts) {
        if (change->has_changed && !has_moved(comparison, change))
            change->delta_ns = price(unit, change);
        enum part_kind kind = change_name(change)->kind;
        if (kind <= PART_PROCESS)
            sides_ns[part_is_in_back_end(kind)] += change->delta_ns;
    }
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        /* The parts that a slower pass ran on have its time in theirs. */
        double side_ns = sides_ns[part_is_in_back_end(kind)];
        double scopes_ns = unit->scopes_ns[part_is_in_back_end(kind)];
        if (kind <= PART_PROCESS && scopes_ns * side_ns > 0)
            change->delta_ns *= fmax(0, 1 - scopes_ns / side_ns);
        unit->delta_ns += kind == PART_CONSTANT ? 0 : change->delta_ns;
        for (enum side side = SIDE_BASE;
             side <= SIDE_NEW && kind != PART_CONSTANT && change->delta_ns != 0; side++)
            times_ns[side] += change_time(change, side);
    }
    double at_stake_ns = fmax(times_ns[SIDE_BASE], times_ns[SIDE_NEW] / unit->scale);
    unit->margin_ns = 2 * comparison->noise * at_stake_ns * comparison->error;
}

void comparison_make(struct comparison *comparison, struct baseline *base, struct baseline *new,
                     bool counts_lone_units) {
    *comparison = (struct comparison){.sides = {base, new},
                                      .pairs = pairing_make(base, new),
                                      .noise = sqrt((1.0 / base->builds + 1.0 / new->builds) / 2)};
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        comparison->base_ns += pair->sides[SIDE_BASE] ? pair->sides[SIDE_BASE]->cpu_ns : 0;
        if (pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW])
            add_unit(comparison, pair);
        else if (!pair->sides[SIDE_BASE] && baseline_has_cached(base, pair->sides[SIDE_NEW]))
            comparison->unknown_ns += pair->sides[SIDE_NEW]->cpu_ns;
        else if (!counts_lone_units)
            add_lone_unit(comparison, pair->sides[pair->sides[SIDE_NEW] != NULL]);
    }
    /* Each slowdown that is found leaves the yardstick. */
    find_scales(comparison);
    slowdowns_in_scopes(comparison, PART_PASS);
    slowdowns_in_scopes(comparison, PART_PHASE);
    find_scales(comparison);
    slowdowns_in_parts(comparison);
    find_scales(comparison);

    comparison->unknown_ns /= comparison->scale;
    comparison->base_ns += comparison->unknown_ns;
    double squares = 0;
    double sum = 0;
    VECTOR_FOR_EACH (unit, &comparison->units) {
        price_unit(comparison, unit);
        comparison->delta_ns += unit->delta_ns;
        squares += unit->margin_ns * unit->margin_ns;
        sum += unit->margin_ns;
    }
    /* Half of the error is each unit's own, and half is shared, as all of it is with no yardstick.
     */
    comparison->margin_ns = comparison->has_yardstick ? sqrt((squares + sum * sum) / 2) : sum;
}

bool comparison_has_compile(const struct comparison *comparison) {
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (!baseline_is_link(unit->sides[SIDE_NEW]))
            return true;
    }
    /* Unless neither side compiled anything. */
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        if (!baseline_is_link(pair->sides[pair->sides[SIDE_NEW] != NULL]))
            return false;
    }
    return comparison->units.count > 0;
}

void comparison_free(struct comparison *comparison) {
    VECTOR_FOR_EACH (unit, &comparison->units)
        free(unit->parts.items);
    free(comparison->units.items);
    free(comparison->pairs.items);
    map_free(&comparison->in_lone_units);
    arena_free(&comparison->arena);
}

#include "profile/compare/comparison.h"

#include "profile/compare/flag_effects.h"
#include "profile/compare/flag_scales.h"
#include "profile/compare/machine_scale.h"
#include "profile/compare/noise.h"
#include "profile/compare/slowdowns.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

#include <math.h>

/* A process that is seen from outside has changed if its memory has, by both of these. */
#define MEMORY_TOLERANCE 0.1
#define MEMORY_TOLERANCE_BYTES (8 << 20)
/* With less than this, the same compile has the same peak. */
#define SAME_MEMORY 0.02
/* The time that no count follows goes with the rest once a unit has changed by this share; and a
 * link's, once the build has. */
#define MATERIAL_IN_UNIT 0.1
#define MATERIAL_IN_BUILD 0.25

static double memory_change(const struct unit_change *unit) {
    return (double)unit->sides[SIDE_NEW]->peak_rss_bytes -
           (double)unit->sides[SIDE_BASE]->peak_rss_bytes;
}

static bool memory_moves_by(const struct unit_change *unit, double share) {
    return fabs(memory_change(unit)) > share * (double)unit->sides[SIDE_BASE]->peak_rss_bytes;
}

static bool memory_differs(const struct unit_change *unit) {
    return memory_moves_by(unit, MEMORY_TOLERANCE) &&
           fabs(memory_change(unit)) > MEMORY_TOLERANCE_BYTES;
}

static bool has_changed(const struct unit_change *unit, const struct part_change *change) {
    if (change_name(change)->kind > PART_PROCESS)
        return false;
    if (!baseline_has_inside(unit->sides[SIDE_NEW]))
        return memory_differs(unit);
    bool differs = !change->sides[SIDE_BASE] || !change->sides[SIDE_NEW];
    for (enum measure measure = 0; measure < MEASURE_KIND_COUNT; measure++)
        differs |= change_direction(change, measure) != 0;
    return differs;
}

static struct baseline_unit *seen_from_outside(struct baseline *baseline,
                                               const struct baseline_unit *unit) {
    struct arena *arena = &baseline->arena;
    struct baseline_unit *copy = arena_allocate(arena, sizeof *copy);
    *copy = *unit;
    copy->parts.items = arena_allocate(arena, sizeof(struct part));
    copy->parts.count = 1;
    copy->places.count = 0;
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part == unit->parts.items || part->facts->name->kind == PART_PROCESS)
            copy->parts.items[0] = baseline_part(
                baseline, (struct part_facts){.name = part->facts->name}, unit->cpu_ns);
    }
    return copy;
}

/* Where a crate's macros and trait solving are not seen, as in Debian's rustc, its front end is cut
 * otherwise. */
static bool sees_traits(const struct baseline_unit *unit) {
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part->facts->name->kind == PART_PHASE &&
            MATCHES(part->facts->name->text, SCOPE_OBLIGATION, SCOPE_MACRO, "coherent_trait"))
            return true;
    }
    return false;
}

static struct baseline_unit *with_whole_front_end(struct baseline *baseline,
                                                  const struct baseline_unit *unit) {
    struct arena *arena = &baseline->arena;
    struct baseline_unit *copy = arena_allocate(arena, sizeof *copy);
    *copy = *unit;
    copy->parts.items = arena_allocate(arena, unit->parts.count * sizeof(struct part));
    copy->parts.count = copy->places.count = 0;
    double items_ns = 0;
    VECTOR_FOR_EACH (part, &unit->parts)
        items_ns += part->facts->name->kind == PART_ITEM ? part->cpu_ns : 0;
    VECTOR_FOR_EACH (part, &unit->parts) {
        if (part->facts->name->kind == PART_SOURCE)
            copy->parts.items[copy->parts.count++] = baseline_part(
                baseline, (struct part_facts){.name = part->facts->name}, part->cpu_ns + items_ns);
        else if (part->facts->name->kind != PART_ITEM && part->facts->name->kind != PART_PHASE)
            copy->parts.items[copy->parts.count++] = *part;
    }
    return copy;
}

/* A header that one side alone reads is there because of an edit to another file, or of a flag. */
static bool is_untouched(const struct comparison *comparison, const struct unit_change *unit) {
    struct baseline *const *sides = comparison->sides;
    const struct baseline_unit *new = unit->sides[SIDE_NEW];
    bool is_crate = baseline_is_crate(new);
    uint32_t checked = 0;
    if (!is_crate && !baseline_shares_file(sides[SIDE_NEW], sides[SIDE_BASE], new->name))
        return false;
    VECTOR_FOR_EACH (change, &unit->parts) {
        const struct part *part = change->sides[SIDE_NEW];
        const struct part_name *name = change_name(change);
        struct site site = part && is_crate ? part_site(new, part) : (struct site){0};
        bool is_own_header =
            name->kind == PART_HEADER && !name->is_library && part && change->sides[SIDE_BASE];
        const char *file = is_own_header          ? name->text
                           : site.file != checked ? baseline_file(sides[SIDE_NEW], site)
                                                  : NULL;
        if (file && !baseline_shares_file(sides[SIDE_NEW], sides[SIDE_BASE], file))
            return false;
        checked = site.file ? site.file : checked;
    }
    return !is_crate || checked;
}

static void add_unit(struct comparison *comparison, struct unit_pair pair,
                     const struct replacement *replacement) {
    bool has_one_inside =
        baseline_has_inside(pair.sides[SIDE_BASE]) != baseline_has_inside(pair.sides[SIDE_NEW]);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && has_one_inside; side++)
        pair.sides[side] = seen_from_outside(comparison->sides[side], pair.sides[side]);
    bool has_other_cut =
        !has_one_inside && sees_traits(pair.sides[SIDE_BASE]) != sees_traits(pair.sides[SIDE_NEW]);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && has_other_cut; side++)
        pair.sides[side] = with_whole_front_end(comparison->sides[side], pair.sides[side]);
    const struct baseline_unit *base = pair.sides[SIDE_BASE];
    const struct baseline_unit *new = pair.sides[SIDE_NEW];
    struct unit_change unit = {.sides = {base, new},
                               .has_other_cut = has_other_cut,
                               .replacement = replacement,
                               .has_one_inside = has_one_inside};
    AUTO_FREE char *flags =
        flags_compare(baseline_is_crate(new) && !baseline_is_link(new) ? &rustc_tool : &clang_tool,
                      base->flags, new->flags, &unit.reach);
    unit.flags = flags ? arena_copy(&comparison->arena, flags) : NULL;
    /* From outside, only the program's name is known. */
    if (!has_one_inside && strcmp(base->compiler, new->compiler) != 0)
        unit.compiler = say(&comparison->arena, "%s -> %s", base->compiler, new->compiler);

    part_pairs parts = pairing_parts(&pair);
    VECTOR_RESERVE(&unit.parts, parts.count);
    VECTOR_FOR_EACH (part, &parts) {
        struct part_change change = {.sides = {part->sides[SIDE_BASE], part->sides[SIDE_NEW]}};
        change.has_changed = has_changed(&unit, &change);
        unit.has_changed |= change.has_changed;
        VECTOR_PUSH(&unit.parts, change);
    }
    free(parts.items);
    unit.is_untouched = (unit.flags || unit.compiler) && is_untouched(comparison, &unit);
    VECTOR_PUSH(&comparison->units, unit);
}

/* Time prices a change, and is not believed against the measures. */
static double price(const struct unit_change *unit, const struct part_change *change) {
    double delta_ns = change_scaled_ns(unit, change);
    bool agrees = false;
    bool disagrees = false;
    for (enum measure measure = 0; measure < MEASURE_KIND_COUNT; measure++) {
        agrees |= change_direction(change, measure) * delta_ns > 0;
        disagrees |= change_direction(change, measure) * delta_ns < 0;
    }
    if (!baseline_has_inside(unit->sides[SIDE_NEW]))
        disagrees = memory_change(unit) * delta_ns < 0;
    return agrees || !disagrees || unit_is_priced_whole(unit) ? delta_ns : 0;
}

/* Writing and assembling more code takes longer, though no count says so. */
static void price_rest(struct unit_change *unit, double direction) {
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        if (part_is_rest(kind) && change->delta_ns == 0 &&
            unit->scopes_ns[part_is_in_back_end(kind)] == 0 &&
            change_scaled_ns(unit, change) * direction > 0) {
            change->delta_ns = (float)change_scaled_ns(unit, change);
            unit->delta_ns += change->delta_ns;
        }
    }
}

static void price_parts(const struct comparison *comparison, struct unit_change *unit) {
    double ends_ns[2] = {0};
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        if (kind > PART_PROCESS)
            continue;
        if (unit->is_pooled && kind == PART_PROCESS)
            change->delta_ns = (float)flag_scales_price_rest(comparison, unit, change);
        else if (change->has_changed || unit_is_priced_whole(unit))
            change->delta_ns = (float)price(unit, change);
        ends_ns[part_is_in_back_end(kind)] += change->delta_ns;
    }
    VECTOR_FOR_EACH (change, &unit->parts) {
        enum part_kind kind = change_name(change)->kind;
        /* The parts that a slower pass ran on have its time in theirs. */
        double end_ns = ends_ns[part_is_in_back_end(kind)];
        double scopes_ns = unit->scopes_ns[part_is_in_back_end(kind)];
        if (unit_is_priced_whole(unit))
            change->delta_ns -= (float)(kind == PART_SOURCE || kind == PART_MODULE ? scopes_ns : 0);
        else if (kind <= PART_PROCESS && scopes_ns * end_ns > 0)
            change->delta_ns *= (float)fmax(0, 1 - scopes_ns / end_ns);
        unit->delta_ns += change->delta_ns;
    }
    const struct baseline_unit *const *sides = unit->sides;
    double lesser_ns = fmin(sides[SIDE_BASE]->cpu_ns, sides[SIDE_NEW]->cpu_ns / unit->scale);
    if (unit->has_changed && !unit->is_pooled &&
        fabs(unit->delta_ns) > MATERIAL_IN_UNIT * lesser_ns)
        price_rest(unit, unit->delta_ns);
}

static void price_units(struct comparison *comparison) {
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (unit->replacement)
            unit->delta_ns =
                unit->sides[SIDE_NEW]->cpu_ns / unit->scale - unit->sides[SIDE_BASE]->cpu_ns;
        else
            price_parts(comparison, unit);
        comparison->delta_ns += unit->delta_ns;
    }
    double compiles_ns = comparison->delta_ns;
    bool is_material =
        fabs(compiles_ns) > MATERIAL_IN_BUILD * (comparison->base_ns + fmin(compiles_ns, 0));
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (is_material && unit->delta_ns == 0 && baseline_is_link(unit->sides[SIDE_NEW])) {
            price_rest(unit, compiles_ns);
            comparison->delta_ns += unit->delta_ns;
        }
    }
}

/* The time of what was priced, on the side that has more of it. */
static double at_stake(const struct unit_change *unit) {
    double times_ns[2] = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (change, &unit->parts) {
            double share = change_name(change)->kind == PART_PASS ? NOISE_SHARE_OF_PASSES : 1;
            times_ns[side] += change->delta_ns != 0 ? share * change_time(change, side) : 0;
        }
        /* A phase and the part that it ran in have the same time. */
        if (unit_is_priced_whole(unit) || times_ns[side] > unit->sides[side]->cpu_ns)
            times_ns[side] = unit->sides[side]->cpu_ns;
    }
    return fmax(times_ns[SIDE_BASE], times_ns[SIDE_NEW] / unit->scale);
}

/* What may have changed in the unit unseen. */
static double unseen_in(const struct unit_change *unit) {
    const struct baseline_unit *base = unit->sides[SIDE_BASE];
    if (unit_is_priced_whole(unit))
        return 0;
    if (!baseline_has_inside(base) && !baseline_is_link(base) && unit->delta_ns == 0 &&
        (unit->reach > FLAGS_VALUES || memory_moves_by(unit, SAME_MEMORY)))
        return fabs(unit->sides[SIDE_NEW]->cpu_ns / unit->scale - base->cpu_ns);
    return unit->reach & (FLAGS_WARNINGS | FLAGS_OPTION) ? BIAS_OF_IDLE_FLAGS * base->cpu_ns : 0;
}

static void find_margins(struct comparison *comparison) {
    double squares = 0;
    double sum_ns = 0;
    double new_ns = 0;
    VECTOR_FOR_EACH (unit, &comparison->units) {
        double stake_ns = at_stake(unit);
        double error =
            unit->input_flags ? fmax(comparison->error, NOISE_OF_A_LINK) : comparison->error;
        double noise_ns = 2 * comparison->noise * error * stake_ns;
        unit->floor_ns = comparison->bias * stake_ns + unseen_in(unit);
        unit->margin_ns = noise_ns + unit->floor_ns;
        new_ns += unit->sides[SIDE_NEW]->cpu_ns;
        if (unit->is_pooled)
            continue;
        squares += noise_ns * noise_ns;
        sum_ns += noise_ns;
        comparison->floor_ns += unit->floor_ns;
    }
    /* Half of the error is each unit's own, and half is shared, as all of it is with no unchanged
     * work.
     */
    double noise_ns =
        comparison->has_unchanged_work ? sqrt((squares + sum_ns * sum_ns) / 2) : sum_ns;
    if (comparison->machine_scale != comparison->scale) {
        comparison->drift_ns = new_ns / comparison->machine_scale - new_ns / comparison->scale;
        comparison->delta_ns += comparison->drift_ns;
        comparison->floor_ns += 2 * comparison->machine_error * new_ns / comparison->machine_scale;
    }
    comparison->margin_ns =
        hypot(noise_ns, comparison->noise * hypot(comparison->doubt_ns,
                                                  comparison->unsure_drift * comparison->base_ns));
    comparison->margin_ns =
        hypot(comparison->margin_ns, comparison->pooled_margin_ns) + comparison->floor_ns;
    comparison->floor_ns += comparison->pooled_floor_ns;
}

void comparison_make(struct comparison *comparison, struct baseline *base, struct baseline *new) {
    *comparison = (struct comparison){.sides = {base, new},
                                      .pairs = pairing_make(base, new),
                                      .base_ns = baseline_cpu_ns(base),
                                      .noise = sqrt((1.0 / base->builds + 1.0 / new->builds) / 2)};
    comparison->replacements = replacements_find(comparison->sides, &comparison->pairs);
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        if (pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW] && !pair->is_replaced)
            add_unit(comparison, *pair, NULL);
        else if (!pair->sides[SIDE_BASE] && baseline_has_cached(base, pair->sides[SIDE_NEW]))
            comparison->unknown_ns += pair->sides[SIDE_NEW]->cpu_ns;
    }
    VECTOR_FOR_EACH (replacement, &comparison->replacements)
        add_unit(comparison,
                 (struct unit_pair){.sides = {replacement->sums, replacement->sums + 1}},
                 replacement);
    flag_effects_find(comparison);
    /* Each slowdown that is found is no longer unchanged work. */
    machine_scale_measure(comparison);
    slowdowns_in_scopes(comparison, PART_PASS);
    slowdowns_in_scopes(comparison, PART_PHASE);
    machine_scale_measure(comparison);
    slowdowns_in_parts(comparison);
    machine_scale_measure(comparison);
    flag_scales_measure(comparison);

    comparison->unknown_ns /= comparison->scale;
    comparison->base_ns += comparison->unknown_ns;
    price_units(comparison);
    find_margins(comparison);
}

bool comparison_is_lone(const struct comparison *comparison, const struct unit_pair *pair) {
    enum side side = pair->sides[SIDE_NEW] != NULL;
    return !pair->sides[!side] && !pair->is_replaced &&
           !baseline_has_cached(comparison->sides[!side], pair->sides[side]);
}

double comparison_lone_ns(const struct comparison *comparison, const struct unit_pair *pair) {
    return pair->sides[SIDE_NEW] ? pair->sides[SIDE_NEW]->cpu_ns / comparison->machine_scale
                                 : -pair->sides[SIDE_BASE]->cpu_ns;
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
    replacements_free(&comparison->replacements);
    arena_free(&comparison->arena);
}

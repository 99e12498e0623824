#include "profile/compare/flag_effects.h"

#include <math.h>

/* Flags act if they change this share of the parts at one end of the compiler, which must be at
 * least so many: an edit changes few. */
#define WIDESPREAD_SHARE 0.25
#define FEWEST_PARTS 8
/* An edit moves a measure by twice as much as the flags move most, and by half as much again. */
#define EDIT_SPREAD 0.4

/* The parts of all units whose flags changed in one way, for the front end and for the back. */
struct effect {
    VECTOR(double) spreads[2];
    size_t changed[2];
};

/* How far the part's input has moved, as a logarithm. */
static double spread_of(const struct part_change *change) {
    enum measure measure =
        change_name(change)->kind == PART_FUNCTION ? MEASURE_FIRST_SIZE : MEASURE_WORK;
    return fabs(log((change_measure(change, SIDE_NEW, measure) + 1.0) /
                    (change_measure(change, SIDE_BASE, measure) + 1.0)));
}

static int least_first(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* Code that a version of the same name has can differ only by its flags. */
static bool cannot_be_edited(const struct unit_change *unit) {
    return baseline_is_dependency(unit->sides[SIDE_NEW]);
}

bool flag_effects_have_kind(const struct unit_change *unit, enum argument_kind kind) {
    const struct tool *tool = baseline_is_crate(unit->sides[SIDE_NEW]) ? &rustc_tool : &clang_tool;
    AUTO_FREE char *words = unit->flags ? xstrdup(unit->flags) : NULL;
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        if (MATCHES(word, "-[!>]*") && invocation_kind_of(tool, word) == kind)
            return true;
    }
    return false;
}

/* No one edits a library's header, so another standard acts if it changes one. */
static bool has_other_library(const struct unit_change *unit) {
    VECTOR_FOR_EACH (change, &unit->parts) {
        if (change->has_changed && change_name(change)->kind == PART_HEADER &&
            change_name(change)->is_library && change->sides[SIDE_BASE] && change->sides[SIDE_NEW])
            return flag_effects_have_kind(unit, ARGUMENT_STANDARD);
    }
    return false;
}

/* Debug information and sanitizers give a linker more to do, under the same flags of its own. */
static void pass_on_to_links(struct comparison *comparison) {
    const struct unit_change *largest = NULL;
    double acting_ns = 0;
    VECTOR_FOR_EACH (unit, &comparison->units) {
        double ns = unit->sides[SIDE_BASE]->cpu_ns;
        if (!(unit->reach & FLAGS_CODE) || baseline_is_link(unit->sides[SIDE_NEW]))
            continue;
        acting_ns += ns;
        largest = !largest || ns > largest->sides[SIDE_BASE]->cpu_ns ? unit : largest;
    }
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (largest && acting_ns > WIDESPREAD_SHARE * comparison->base_ns &&
            baseline_is_link(unit->sides[SIDE_NEW]) && !unit->flags && !unit->compiler &&
            !unit->replacement) {
            unit->input_flags = largest->flags;
            unit->flags_act = true;
        }
    }
}

void flag_effects_find(struct comparison *comparison) {
    struct map effects = MAP_OF(struct effect);
    VECTOR_FOR_EACH (unit, &comparison->units) {
        struct effect *effect = unit->flags ? map_get(&effects, unit->flags) : NULL;
        for (size_t i = 0; effect && i < unit->parts.count; i++) {
            const struct part_change *change = &unit->parts.items[i];
            enum part_kind kind = change_name(change)->kind;
            if (kind > PART_PROCESS || part_is_rest(kind) || !change->sides[SIDE_BASE] ||
                !change->sides[SIDE_NEW])
                continue;
            VECTOR_PUSH(&effect->spreads[part_is_in_back_end(kind)], spread_of(change));
            effect->changed[part_is_in_back_end(kind)] += change->has_changed;
        }
    }
    VECTOR_FOR_EACH (item, &effects.values) {
        struct effect *effect = *item;
        for (int end = 0; end < 2; end++)
            VECTOR_SORT(&effect->spreads[end], least_first);
    }
    VECTOR_FOR_EACH (unit, &comparison->units) {
        const struct effect *effect = unit->flags ? map_find(&effects, unit->flags) : NULL;
        unit->flags_act =
            (unit->reach & FLAGS_CODE) ||
            (effect && unit->has_changed && (cannot_be_edited(unit) || has_other_library(unit)));
        for (int end = 0; effect && end < 2; end++) {
            size_t count = effect->spreads[end].count;
            unit->usual_spread[end] = count ? effect->spreads[end].items[count * 3 / 4] : 0;
            unit->flags_act |= unit->reach >= FLAGS_OPTION &&
                               effect->changed[end] >= FEWEST_PARTS &&
                               (double)effect->changed[end] >= WIDESPREAD_SHARE * (double)count;
        }
    }
    VECTOR_FOR_EACH (item, &effects.values) {
        struct effect *effect = *item;
        free(effect->spreads[0].items);
        free(effect->spreads[1].items);
    }
    map_free(&effects);
    pass_on_to_links(comparison);
}

bool flag_effects_leave(const struct unit_change *unit, const struct part_change *change) {
    const struct part_name *name = change_name(change);
    if (name->is_library || name->kind > PART_PROCESS || part_is_rest(name->kind) ||
        cannot_be_edited(unit))
        return false;
    /* What the compiler adds by itself has no line. */
    if (!change->sides[SIDE_BASE] || !change->sides[SIDE_NEW])
        return change->sides[change->sides[SIDE_NEW] != NULL]->facts->site.file != 0;
    return spread_of(change) >
           2 * unit->usual_spread[part_is_in_back_end(name->kind)] + EDIT_SPREAD;
}

#include "profile/compare/causes.h"

#include "profile/compare/culprits.h"
#include "profile/compare/flag_effects.h"
#include "profile/util/shorten.h"

#include <math.h>

/* The user's own code leads a unit's change if it has this share of it, */
#define LEAST_OWN_SHARE 0.03
/* and one name does if it has this share of that. */
#define LEAST_LEADING_SHARE 0.2
/* Failing that, a library's template leads with this share, or a function that LLVM made larger. */
#define LEAST_OTHER_SHARE 0.05

/* What one root accounts for in one unit. */
struct group {
    enum root root;
    const char *name;
    const struct part_change *part;
    const struct baseline_place *place;
    enum side place_side;
    bool is_own; /* It is in the user's code, and no mere consequence. */
    double delta_ns;
    size_t headers_below;
    size_t items;
    const struct part_change *largest;
};

struct tracer {
    const struct comparison *comparison;
    const struct unit_change *unit;
    struct map headers; /* By their names on either side. */
    struct map groups;
    struct map culprits;
};

static const struct part_change *header_called(const struct tracer *tracer,
                                               const struct part_name *name) {
    const struct part_change **change =
        name ? map_find_bytes(&tracer->headers, &name, sizeof(void *)) : NULL;
    return change ? *change : NULL;
}

/* The outermost header around the part that only the side with more of the part has, or NULL. */
static const struct part_change *lone_header_around(const struct tracer *tracer,
                                                    const struct part_change *change) {
    enum side side = change->delta_ns > 0 ? SIDE_NEW : SIDE_BASE;
    const struct part *part = change->sides[side];
    const struct part_change *header = !part ? NULL
                                       : part->facts->name->kind == PART_HEADER
                                           ? change
                                           : header_called(tracer, part->facts->origin);
    const struct part_change *root = NULL;
    for (int level = 0; header && header->sides[side] && level < DEEPEST_INCLUDE; level++) {
        root = header->sides[!side] ? root : header;
        header = header_called(tracer, header->sides[side]->facts->origin);
    }
    return root;
}

/* What a library's header includes follows from the flags or the compiler, if those changed; and so
 * does a header that no line asks for. */
static bool follows_from_settings(const struct unit_change *unit,
                                  const struct part_change *header) {
    const struct part *part = header->sides[header->sides[SIDE_NEW] != NULL];
    if (!unit->compiler && unit->reach < FLAGS_OPTION)
        return false;
    return (part->facts->origin && part->facts->origin->is_library) ||
           (!part->facts->site.file &&
            (unit->compiler || MATCHES(unit->flags, "*-include*", "*-stdlib*")));
}

static struct group *group_called(struct tracer *tracer, enum root root, const char *name) {
    /* A function template is instantiated, optimised and, in Rust, checked under one name. */
    AUTO_FREE char *bare = shorten_without_arguments(name);
    const char *closure = strstr(bare, "::{closure#");
    closure = closure ? closure : strstr(bare, "::{{closure}}");
    AUTO_FREE char *key = text_format(
        "%d %.*s", root, (int)(closure ? (size_t)(closure - bare) : strlen(bare)), bare);
    struct group *group = map_get(&tracer->groups, key);
    if (!group->name)
        *group = (struct group){.root = root, .name = name};
    return group;
}

static bool is_larger(const struct part_change *change, const struct part_change *other) {
    return !other || fabsf(change->delta_ns) > fabsf(other->delta_ns);
}

/* The part on the side that has more of it, or else on the only one. */
static enum side side_of(const struct part_change *change) {
    enum side side = change->delta_ns > 0;
    return change->sides[side] ? side : !side;
}

static struct site site_of(const struct tracer *tracer, const struct part_change *change) {
    return part_site(tracer->unit->sides[side_of(change)], change->sides[side_of(change)]);
}

/* Where it is included, if `is_include`; or else where it is written. NULL if that is not known. */
static const char *file_of(const struct tracer *tracer, const struct part_change *change,
                           bool is_include) {
    const struct part_name *name = change->sides[side_of(change)]->facts->name;
    if (name->kind == PART_HEADER && !is_include)
        return name->is_library ? NULL : name->text;
    return baseline_file(tracer->comparison->sides[side_of(change)], site_of(tracer, change));
}

/* Whether the flags or the compiler must be why it changed, since no one has edited it. */
static bool is_not_edited(const struct tracer *tracer, const struct part_change *change,
                          const struct part_change *header) {
    const struct unit_change *unit = tracer->unit;
    struct baseline *const *sides = tracer->comparison->sides;
    if (unit->is_untouched)
        return change->has_changed || unit_is_priced_whole(unit) || unit->reach > FLAGS_VALUES;
    const struct part_change *root = header ? header : change;
    return (unit->flags_act || (header && (unit->reach & FLAGS_SOURCE))) &&
           baseline_shares_file(sides[side_of(root)], sides[!side_of(root)],
                                file_of(tracer, root, header != NULL));
}

/* Its name is that of the macro's largest item. */
static struct group *macro_group(struct tracer *tracer, const struct part_change *change) {
    const char *macro = change->sides[side_of(change)]->facts->name->macro;
    const char *file = file_of(tracer, change, false);
    AUTO_FREE char *key =
        text_format("%d %s", ROOT_MACRO, macro_is_derive(macro) && file ? path_last(file) : macro);
    struct group *group = map_get(&tracer->groups, key);
    group->root = ROOT_MACRO;
    group->is_own |= !change->has_changed || change_is_in_input(change);
    if (is_larger(change, group->part)) {
        group->name = macro;
        group->part = change;
    }
    return group;
}

/* rustc answers each question once, and charges the item that asks first. So an item that no one
 * has edited gets cheaper when a new one comes before it. */
static bool has_passed_work_on(const struct unit_change *unit, const struct part_change *change) {
    return change_name(change)->kind == PART_ITEM && change->sides[SIDE_BASE] &&
           change->sides[SIDE_NEW] && change->delta_ns * unit->delta_ns < 0;
}

static struct group *group_of(struct tracer *tracer, const struct part_change *change) {
    const struct unit_change *unit = tracer->unit;
    const struct part_name *name = change_name(change);
    bool is_scope = name->kind > PART_PROCESS;
    const struct part_change *header = lone_header_around(tracer, change);
    const struct baseline_place *place =
        unit_is_priced_whole(unit) ? NULL : culprits_place_in(&tracer->culprits, unit, change);
    struct group *group;
    if (!is_scope && is_not_edited(tracer, change, header)) {
        group = unit->compiler ? group_called(tracer, ROOT_COMPILER, unit->compiler)
                               : group_called(tracer, ROOT_FLAGS, unit_blamed_flags(unit));
    } else if (header && !follows_from_settings(unit, header)) {
        group = group_called(tracer, ROOT_INCLUDE, change_name(header)->text);
        group->part = header;
        group->is_own = true;
        group->headers_below += name->kind == PART_HEADER && change != header;
    } else if (!is_scope && unit->compiler) {
        group = group_called(tracer, ROOT_COMPILER, unit->compiler);
    } else if (place) {
        group = group_called(tracer, ROOT_PART, place->name);
        group->place = place;
        group->place_side = change->delta_ns > 0;
        group->is_own = true;
    } else if (unit->flags_act
                   ? !flag_effects_leave(unit, change)
                   : !unit->compiler && (header || (is_scope && unit->reach > FLAGS_VALUES))) {
        group = group_called(tracer, ROOT_FLAGS, unit_blamed_flags(unit));
    } else if (change->sides[side_of(change)]->facts->name->macro[0]) {
        group = macro_group(tracer, change);
    } else if (name->text[0]) {
        group = group_called(tracer, ROOT_PART, name->text);
        group->is_own |=
            is_scope || !change->has_changed ||
            (!name->is_library && change_is_in_input(change) && !has_passed_work_on(unit, change));
        if (is_larger(change, group->part))
            group->part = change;
    } else {
        group = group_called(tracer, ROOT_UNIT, unit->sides[SIDE_NEW]->name);
    }
    group->items += name->kind == PART_ITEM;
    return group;
}

static void add_to(struct group *group, double delta_ns, const struct part_change *largest) {
    group->delta_ns += delta_ns;
    if (largest && change_name(largest)->text[0] && is_larger(largest, group->largest))
        group->largest = largest;
}

static bool stands_alone(const struct group *group) {
    return group->root == ROOT_FLAGS || group->root == ROOT_COMPILER ||
           group->root == ROOT_REPLACEMENT ||
           (group->part && change_name(group->part)->kind > PART_PROCESS);
}

/* An option is the likeliest cause where nothing in the code is. */
static struct group *last_resort(struct tracer *tracer) {
    const struct unit_change *unit = tracer->unit;
    bool is_edited =
        unit->reach < FLAGS_OPTION && !(unit->flags && unit->is_untouched && unit->has_changed);
    VECTOR_FOR_EACH (group, &tracer->groups.values)
        is_edited |= ((const struct group *)*group)->is_own;
    return is_edited ? NULL : group_called(tracer, ROOT_FLAGS, unit_blamed_flags(unit));
}

/* The group that the consequences go to: a library's templates and functions, the callers of a
 * function that grew, and the rest of the unit. */
static struct group *find_leader(struct tracer *tracer) {
    struct group *own = NULL;
    struct group *other = NULL;
    double all_ns = 0;
    double own_ns = 0;
    VECTOR_FOR_EACH (item, &tracer->groups.values) {
        struct group *group = *item;
        if (stands_alone(group) || group->delta_ns * tracer->unit->delta_ns <= 0)
            continue;
        all_ns += fabs(group->delta_ns);
        own_ns += group->is_own ? fabs(group->delta_ns) : 0;
        struct group **best = group->is_own ? &own : &other;
        bool can_lead =
            group->is_own || (group->part && (change_name(group->part)->kind == PART_TEMPLATE ||
                                              !change_name(group->part)->is_library));
        if (can_lead && (!*best || fabs(group->delta_ns) > fabs((*best)->delta_ns)))
            *best = group;
    }
    if (own && own_ns >= LEAST_OWN_SHARE * all_ns)
        return fabs(own->delta_ns) >= LEAST_LEADING_SHARE * own_ns ? own : NULL;
    return other && fabs(other->delta_ns) >= LEAST_OTHER_SHARE * all_ns ? other : NULL;
}

/* A crate's library functions have the line of the user's item that asks for them. Returns the
 * item that accounts for enough of the change with those; or else, as one group, the file that
 * accounts for most; or NULL. */
static struct group *find_crate_leader(struct tracer *tracer) {
    const struct unit_change *unit = tracer->unit;
    struct share {
        double ns;
        const struct part_change *own; /* The largest of the user's parts there. */
    };
    struct map shares = MAP_OF(struct share); /* By site; a whole file has line 0. */
    struct share *best[2] = {0};              /* Of the lines, and of the files. */
    VECTOR_FOR_EACH (change, &unit->parts) {
        struct site site =
            change->delta_ns * unit->delta_ns > 0 ? site_of(tracer, change) : (struct site){0};
        for (int is_file = 0; site.file && is_file < 2; is_file++, site.line = 0) {
            struct share *share = map_get_bytes(&shares, &site, sizeof site);
            share->ns += fabsf(change->delta_ns);
            if (!change_name(change)->is_library && is_larger(change, share->own))
                share->own = change;
            if (share->own && (!best[is_file] || share->ns > best[is_file]->ns))
                best[is_file] = share;
        }
    }
    struct group *leader = NULL;
    if (best[0] && best[0]->ns >= LEAST_LEADING_SHARE * fabs(unit->delta_ns)) {
        leader = group_of(tracer, best[0]->own);
    } else if (best[1]) {
        leader = group_called(tracer, ROOT_FILE, file_of(tracer, best[1]->own, false));
        leader->part = best[1]->own;
    }
    map_free(&shares);
    return leader;
}

/* The file of the user's in which it is written, or which asks for it. NULL if that is not known.
 */
static const char *home_of(const struct tracer *tracer, const struct group *group) {
    if (group->place)
        return baseline_file(tracer->comparison->sides[group->place_side], group->place->site);
    return group->part ? file_of(tracer, group->part, false) : NULL;
}

/* A new include costs its reading. What the code that came with it asks of the library is that
 * code's cost, and would stay if the include were elsewhere. */
static void give_uses_to_their_askers(struct tracer *tracer) {
    struct map askers = MAP_OF(struct group *); /* The largest change in each file. */
    for (int are_uses = 0; are_uses < 2; are_uses++) {
        VECTOR_FOR_EACH (item, &tracer->groups.values) {
            struct group *group = *item;
            const char *home = group->root == ROOT_PART && !stands_alone(group) &&
                                       group->is_own != are_uses &&
                                       group->delta_ns * tracer->unit->delta_ns > 0
                                   ? home_of(tracer, group)
                                   : NULL;
            struct group **asker = home ? map_get(&askers, home) : NULL;
            if (asker && !are_uses && (!*asker || fabs(group->delta_ns) > fabs((*asker)->delta_ns)))
                *asker = group;
            if (asker && are_uses && *asker) {
                add_to(*asker, group->delta_ns, group->largest);
                group->delta_ns = 0;
                group->largest = NULL;
            }
        }
    }
    map_free(&askers);
}

static void add_cause(struct map *causes, const struct tracer *tracer, const struct group *group,
                      const char *name) {
    AUTO_FREE char *key =
        text_format("%d %s", group->root == ROOT_INCLUDE && group->delta_ns > 0, name);
    struct cause *cause = map_get(causes, key);
    if (!cause->name || (group->part && is_larger(group->part, cause->part))) {
        cause->root = group->root;
        cause->name =
            group->part && group->root <= ROOT_PART ? change_name(group->part)->text : group->name;
        cause->unit = tracer->unit;
        cause->part = group->part;
        cause->place = group->part ? NULL : group->place;
        cause->place_side = group->place_side;
        cause->headers_below = group->headers_below;
        cause->items = group->items;
    }
    if (group->root == ROOT_FILE) {
        cause->largest = cause->part;
    } else if (group->largest && is_larger(group->largest, cause->largest)) {
        cause->largest = group->largest;
        cause->around_largest = lone_header_around(tracer, group->largest);
    }
    cause->delta_ns += group->delta_ns;
    VECTOR_PUSH(&cause->units, (struct cause_in_unit){tracer->unit, group->delta_ns});
}

static void trace_unit(struct map *causes, const struct comparison *comparison,
                       const struct unit_change *unit) {
    struct tracer tracer = {comparison, unit, MAP_OF(const struct part_change *),
                            MAP_OF(struct group), culprits_find(unit)};
    VECTOR_FOR_EACH (change, &unit->parts) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            const struct part *part = change->sides[side];
            if (part && part->facts->name->kind == PART_HEADER)
                *(const struct part_change **)map_get_bytes(&tracer.headers, &part->facts->name,
                                                            sizeof(void *)) = change;
        }
    }
    VECTOR_FOR_EACH (change, &unit->parts) {
        if (change->delta_ns != 0)
            add_to(group_of(&tracer, change), change->delta_ns, change);
    }
    if (unit->replacement)
        add_to(group_called(&tracer, ROOT_REPLACEMENT, unit->sides[SIDE_NEW]->name), unit->delta_ns,
               NULL);
    struct group *leader = last_resort(&tracer);
    leader = leader ? leader : find_leader(&tracer);
    if (leader && leader->root == ROOT_INCLUDE) {
        give_uses_to_their_askers(&tracer);
        leader = find_leader(&tracer);
    }
    if (!leader && baseline_is_crate(unit->sides[SIDE_NEW]) && !unit->flags_act)
        leader = find_crate_leader(&tracer);
    bool is_spread = !leader || leader->root == ROOT_FILE;
    leader = leader ? leader : group_called(&tracer, ROOT_UNIT, unit->sides[SIDE_NEW]->name);
    VECTOR_FOR_EACH (item, &tracer.groups.values) {
        struct group *group = *item;
        if (group != leader && !stands_alone(group) &&
            (!group->is_own ||
             (is_spread && group->root != ROOT_INCLUDE && group->delta_ns * unit->delta_ns > 0))) {
            add_to(leader, group->delta_ns, group->largest);
            leader->items += leader->root == ROOT_FILE && group->delta_ns * unit->delta_ns > 0
                                 ? group->items
                                 : 0;
            group->delta_ns = 0;
        }
    }
    VECTOR_FOR_EACH (item, &tracer.groups.values) {
        if (((struct group *)*item)->delta_ns != 0)
            add_cause(causes, &tracer, *item, map_key(&tracer.groups, *item));
    }
    map_free(&tracer.headers);
    map_free(&tracer.groups);
    map_free(&tracer.culprits);
}

static int costliest_first(const void *left, const void *right) {
    return COMPARE(fabs(((const struct cause_in_unit *)right)->delta_ns),
                   fabs(((const struct cause_in_unit *)left)->delta_ns));
}

struct map causes_find(const struct comparison *comparison) {
    struct map causes = MAP_OF(struct cause);
    VECTOR_FOR_EACH (unit, &comparison->units) {
        if (unit->margin_ns > 0)
            trace_unit(&causes, comparison, unit);
    }
    VECTOR_FOR_EACH (cause, &causes.values)
        VECTOR_SORT(&((struct cause *)*cause)->units, costliest_first);
    return causes;
}

void causes_free(struct map *causes) {
    VECTOR_FOR_EACH (cause, &causes->values)
        free(((struct cause *)*cause)->units.items);
    map_free(causes);
}

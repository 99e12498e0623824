#include "profile/compare/replacement.h"

#include <assert.h>

/* A unit is no plain addition if this share of its own functions, by number or by time, was
 * elsewhere before. */
#define LEAST_MOVED_SHARE 0.25

/* One for each pair, in a forest of disjoint sets. */
struct member {
    struct unit_pair *pair;
    struct member *parent;
    enum replacement_kind kind;
    struct member *root; /* Of the replacement; NULL while it is in none. */
    size_t number;       /* One more than the index of the replacement. */
    bool is_reached[2];
};

struct finder {
    struct baseline *const *sides;
    VECTOR(struct member) members;
};

static struct member *set_of(struct member *member) {
    while (member->parent != member)
        member = member->parent = member->parent->parent;
    return member;
}

static void join(struct member *root, struct member *other, enum replacement_kind kind) {
    struct member *set = set_of(root);
    if (!set->root || set->kind < kind) {
        set->kind = kind;
        set->root = root;
    }
    other = set_of(other);
    if (other->root && other->kind > set->kind) {
        set->kind = other->kind;
        set->root = other->root;
    }
    other->parent = set;
}

/* A unit that the other side took from a cache is not lone. */
static bool is_lone(const struct finder *self, const struct member *member, enum side side) {
    const struct baseline_unit *unit = member->pair->sides[side];
    return unit && !member->pair->sides[!side] && !baseline_has_cached(self->sides[!side], unit);
}

typedef VECTOR(struct member *) member_list;

static void free_lists(struct map *lists) {
    VECTOR_FOR_EACH (list, &lists->values)
        free(((member_list *)*list)->items);
    map_free(lists);
}

/* A source that is a unit on `side` only, and a header on the other. */
static void find_unity(struct finder *self, enum side side, struct member **root) {
    struct map sources = MAP_OF(member_list);
    VECTOR_FOR_EACH (member, &self->members) {
        const struct baseline_unit *unit = member->pair->sides[side];
        bool is_source = unit && !baseline_is_link(unit) && !path_is_precompiled(unit->variant);
        if (is_source && (member->pair->is_renamed || is_lone(self, member, side))) {
            member_list *namesakes = map_get(&sources, path_last(unit->name));
            VECTOR_PUSH(namesakes, member);
        }
    }
    VECTOR_FOR_EACH (member, &self->members) {
        const struct baseline_unit *batch = member->pair->sides[!side];
        for (size_t i = 0; batch && i < batch->parts.count; i++) {
            const struct part_name *name = batch->parts.items[i].facts->name;
            member_list *found =
                name->kind == PART_HEADER ? map_find(&sources, path_last(name->text)) : NULL;
            if (!found)
                continue;
            *root = *root ? *root : member;
            join(*root, member, REPLACED_BY_UNITY);
            while (found->count)
                join(*root, found->items[--found->count], REPLACED_BY_UNITY);
        }
    }
    free_lists(&sources);
}

struct home {
    struct member *members[2];
    size_t counts[2];
};

/* NULL unless it is a function of the user's that both sides have. */
static struct home *home_of(struct map *homes, const struct part *part, enum side side) {
    const struct part_name *key = side == SIDE_BASE ? part->facts->name : part->facts->name->match;
    return part_is_own_function(part) && part->facts->name->match
               ? map_get_bytes(homes, &key, sizeof(void *))
               : NULL;
}

static struct member *moved_from(struct map *homes, const struct part *part, enum side side) {
    const struct home *home = home_of(homes, part, side);
    return home && home->counts[0] == 1 && home->counts[1] == 1 ? home->members[!side] : NULL;
}

static void join_if_moved(struct map *homes, struct member *member, enum side side) {
    const struct baseline_unit *unit = member->pair->sides[side];
    double counts[2] = {0}; /* Of those that are new, and of those that moved. */
    double times_ns[2] = {0};
    VECTOR_FOR_EACH (part, &unit->parts) {
        bool has_moved = moved_from(homes, part, side) != NULL;
        if (has_moved || (part_is_own_function(part) && !part->facts->name->match)) {
            counts[has_moved]++;
            times_ns[has_moved] += part->cpu_ns;
        }
    }
    if (counts[1] < LEAST_MOVED_SHARE * (counts[0] + counts[1]) &&
        times_ns[1] < LEAST_MOVED_SHARE * (times_ns[0] + times_ns[1]))
        return;
    VECTOR_FOR_EACH (part, &unit->parts) {
        struct member *origin = moved_from(homes, part, side);
        if (origin)
            join(member, origin, REPLACED_BY_MOVING);
    }
}

static void find_moves(struct finder *self) {
    struct map homes = MAP_OF(struct home);
    VECTOR_FOR_EACH (member, &self->members) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            const struct baseline_unit *unit = member->pair->sides[side];
            for (size_t i = 0; unit && !baseline_is_link(unit) && i < unit->parts.count; i++) {
                struct home *home = home_of(&homes, &unit->parts.items[i], side);
                if (home) {
                    home->members[side] = member;
                    home->counts[side]++;
                }
            }
        }
    }
    VECTOR_FOR_EACH (member, &self->members) {
        enum side side = member->pair->sides[SIDE_NEW] != NULL;
        const struct baseline_unit *unit = member->pair->sides[side];
        if (is_lone(self, member, side) && !baseline_is_link(unit) && !baseline_is_crate(unit))
            join_if_moved(&homes, member, side);
    }
    map_free(&homes);
}

static bool may_load_precompiled(const struct baseline_unit *unit) {
    return unit->precompiled[0] ||
           (unit->lacks_details && !baseline_is_link(unit) && !baseline_is_crate(unit));
}

/* A header that one side alone precompiles, and the units that load one on that side alone. */
static void find_precompiling(struct finder *self, enum side side) {
    member_list makers = {0};
    VECTOR_FOR_EACH (member, &self->members) {
        if (is_lone(self, member, side) && path_is_precompiled(member->pair->sides[side]->variant))
            VECTOR_PUSH(&makers, member);
    }
    VECTOR_FOR_EACH (member, &self->members) {
        struct baseline_unit *const *sides = member->pair->sides;
        if (!makers.items || !sides[side] || !sides[!side] || !may_load_precompiled(sides[side]) ||
            sides[!side]->precompiled[0])
            continue;
        for (; makers.count > 1; makers.count--)
            join(makers.items[0], makers.items[makers.count - 1], REPLACED_BY_PRECOMPILING);
        join(makers.items[0], member, REPLACED_BY_PRECOMPILING);
    }
    free(makers.items);
}

static bool has_other_version(const struct unit_pair *pair) {
    return pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW] &&
           baseline_is_crate(pair->sides[SIDE_NEW]) &&
           strcmp(pair->sides[SIDE_BASE]->variant, pair->sides[SIDE_NEW]->variant) != 0;
}

static member_list *package_called(struct map *packages, const char *name) {
    AUTO_FREE char *key = baseline_package_key(name);
    return map_get(packages, key);
}

/* Joins all that changed with the crate, through the crates that changed. */
static void join_needed(struct map *packages, struct member *root, enum side side) {
    VECTOR(const char *) names = {0};
    VECTOR_PUSH(&names, root->pair->sides[side]->name);
    while (names.count) {
        const member_list *package = package_called(packages, names.items[--names.count]);
        VECTOR_FOR_EACH (item, package) {
            struct member *member = *item;
            const char *needs = member->is_reached[side] ? "" : member->pair->sides[side]->needs;
            member->is_reached[side] = true;
            join(root, member, REPLACED_BY_VERSION);
            FOR_EACH_LINE (at, needs)
                VECTOR_PUSH(&names, at);
        }
    }
    free(names.items);
}

/* A crate of the user's changes its version
 * with each release, and is replaced only if it is a dependency and others come or go with it. */
static bool is_replaced_crate(struct map packages[2], const struct map *needed,
                              const struct unit_pair *pair) {
    const struct baseline_unit *new = pair->sides[SIDE_NEW];
    bool brings_others = false;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        FOR_EACH_LINE (at, pair->sides[side]->needs) {
            const member_list *package = package_called(&packages[side], at);
            VECTOR_FOR_EACH (member, package)
                brings_others |= !(*member)->pair->sides[!side];
        }
    }
    return baseline_is_dependency(new) || (brings_others && map_find(needed, new->name));
}

static void find_versions(struct finder *self) {
    struct map packages[] = {MAP_OF(member_list), MAP_OF(member_list)};
    struct map needed = {0};
    VECTOR_FOR_EACH (member, &self->members) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            const struct baseline_unit *unit = member->pair->sides[side];
            if (!unit || !baseline_is_crate(unit))
                continue;
            FOR_EACH_LINE (at, unit->needs)
                map_get_bytes(&needed, at, strcspn(at, "\n"));
            if (has_other_version(member->pair) || is_lone(self, member, side)) {
                member_list *package = package_called(&packages[side], unit->name);
                VECTOR_PUSH(package, member);
            }
        }
    }
    /* A crate is compiled after those that it needs, so from the end a root comes before them. */
    struct member *first = NULL;
    for (size_t i = self->members.count; i-- > 0;) {
        struct member *member = &self->members.items[i];
        if (!has_other_version(member->pair) || !is_replaced_crate(packages, &needed, member->pair))
            continue;
        first = first ? first : member;
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && !member->is_reached[side]; side++)
            join_needed(&packages[side], member, side);
    }
    /* A crate whose needs are unknown may have come with any. */
    VECTOR_FOR_EACH (member, &self->members) {
        enum side side = member->pair->sides[SIDE_NEW] != NULL;
        const struct baseline_unit *unit = member->pair->sides[side];
        if (first && unit->lacks_details && baseline_is_crate(unit) && is_lone(self, member, side))
            join(first, member, REPLACED_BY_VERSION);
    }
    free_lists(&packages[SIDE_BASE]);
    free_lists(&packages[SIDE_NEW]);
    map_free(&needed);
}

static void add_up(struct baseline *baseline, struct replacement *replacement, enum side side) {
    struct total {
        struct part_name *name;
        double instances;
        double cpu_ns;
        double measures[MEASURE_KIND_COUNT];
    };
    struct map totals = MAP_OF(struct total);
    struct baseline_unit *sum = &replacement->sums[side];
    double cpu_ns = 0;
    VECTOR_FOR_EACH (member, &replacement->members) {
        const struct baseline_unit *unit = (*member)->sides[side];
        if (!unit)
            continue;
        if (!sum->name || baseline_is_link(sum) || *member == replacement->root)
            *sum = (struct baseline_unit){unit->name,    unit->title,    unit->kind,
                                          unit->variant, unit->compiler, .flags = ""};
        cpu_ns += unit->cpu_ns;
        VECTOR_FOR_EACH (part, &unit->parts) {
            struct total *total = map_get_bytes(&totals, &part->facts->name, sizeof(void *));
            total->name = part->facts->name;
            total->instances++;
            total->cpu_ns += part->cpu_ns;
            for (size_t i = 0; i < MEASURE_KIND_COUNT; i++)
                total->measures[i] += part->facts->measures[i];
        }
    }
    sum->cpu_ns = cpu_ns;
    VECTOR_FOR_EACH (item, &totals.values) {
        const struct total *total = *item;
        struct part_facts facts = {.name = total->name};
        for (size_t i = 0; i < MEASURE_KIND_COUNT; i++)
            facts.measures[i] = (uint32_t)(total->measures[i] / total->instances + 0.5);
        VECTOR_PUSH(&sum->parts, baseline_part(baseline, facts, total->cpu_ns / total->instances));
    }
    map_free(&totals);
}

replacement_list replacements_find(struct baseline *const sides[2], unit_pairs *pairs) {
    struct finder self = {.sides = sides};
    VECTOR_FOR_EACH (pair, pairs)
        VECTOR_PUSH(&self.members, (struct member){.pair = pair});
    VECTOR_FOR_EACH (member, &self.members)
        member->parent = member;
    struct member *batch = NULL;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        find_unity(&self, side, &batch);
        find_precompiling(&self, side);
    }
    find_moves(&self);
    find_versions(&self);

    replacement_list found = {0};
    VECTOR_FOR_EACH (member, &self.members) {
        struct member *set = set_of(member);
        if (!set->root)
            continue;
        if (!set->number) {
            VECTOR_PUSH(&found, (struct replacement){.kind = set->kind, .root = set->root->pair});
            set->number = found.count;
        }
        member->pair->is_replaced = true;
        assert(found.items);
        VECTOR_PUSH(&found.items[set->number - 1].members, member->pair);
    }
    VECTOR_FOR_EACH (replacement, &found) {
        add_up(sides[SIDE_BASE], replacement, SIDE_BASE);
        add_up(sides[SIDE_NEW], replacement, SIDE_NEW);
    }
    free(self.members.items);
    return found;
}

void replacements_free(replacement_list *replacements) {
    VECTOR_FOR_EACH (replacement, replacements) {
        free(replacement->members.items);
        free(replacement->sums[SIDE_BASE].parts.items);
        free(replacement->sums[SIDE_NEW].parts.items);
    }
    free(replacements->items);
}

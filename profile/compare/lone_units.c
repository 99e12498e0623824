#include "profile/compare/lone_units.h"

struct package {
    VECTOR(const struct unit_pair *) members;
    bool is_dependency;
    bool is_taken;
};

struct grouper {
    const struct comparison *comparison;
    enum side side;
    struct map packages; /* The lone ones. */
    struct map sites;    /* By each package that the user's need. */
    lone_groups *groups;
};

static struct package *package_called(const struct grouper *self, const char *name) {
    AUTO_FREE char *key = baseline_package_key(name);
    return map_find(&self->packages, key);
}

static bool is_main_unit(const struct baseline_unit *unit) {
    return !baseline_is_link(unit) && !strchr(unit->name, ' ');
}

/* A package of the user's is a group by itself, and so is each that it brings. */
static void take_package(struct grouper *self, struct package *first, struct lone_group group) {
    VECTOR(struct package *) pending = {0};
    VECTOR_PUSH(&pending, first);
    first->is_taken = true;
    group.side = self->side;
    while (pending.count) {
        const struct package *package = pending.items[--pending.count];
        group.brought += package != first;
        VECTOR_FOR_EACH (member, &package->members) {
            const struct baseline_unit *unit = (*member)->sides[self->side];
            VECTOR_PUSH(&group.members, *member);
            if (package == first &&
                (!group.root || (is_main_unit(unit) && !is_main_unit(group.root))))
                group.root = unit;
            FOR_EACH_LINE (name, package->is_dependency ? unit->needs : NULL) {
                struct package *needed = package_called(self, name);
                if (needed && needed->is_dependency && !needed->is_taken) {
                    needed->is_taken = true;
                    VECTOR_PUSH(&pending, needed);
                }
            }
        }
    }
    free(pending.items);
    VECTOR_PUSH(self->groups, group);
}

static bool needs_crate(const struct baseline_unit *unit, const char *line) {
    FOR_EACH_LINE (name, unit ? unit->needs : NULL) {
        if (strncmp(name, line, strcspn(line, "\n") + 1) == 0)
            return true;
    }
    return false;
}

/* A package is compiled after those that it needs, so from the end each hands its line down. */
static void find_sites(struct grouper *self) {
    const struct baseline *baseline = self->comparison->sides[self->side];
    for (int is_dependency = 0; is_dependency < 2; is_dependency++) {
        for (size_t i = baseline->units.count; i-- > 0;) {
            const struct baseline_unit *unit = baseline->units.items[i];
            if (!unit->needs[0] || baseline_is_dependency(unit) != is_dependency)
                continue;
            AUTO_FREE char *key = baseline_package_key(unit->name);
            struct site inherited = *(struct site *)map_get(&self->sites, key);
            const struct site *own = unit->need_sites;
            FOR_EACH_LINE (name, unit->needs) {
                struct site *site = map_get_bytes(&self->sites, name, strcspn(name, "\n"));
                struct site offered = own ? *own++ : inherited;
                *site = site->file ? *site : offered;
            }
        }
    }
}

/* Takes the packages that the crate needs on this side alone. */
static void take_needs(struct grouper *self, const struct unit_pair *pair) {
    const struct baseline_unit *needer = pair->sides[self->side];
    size_t index = 0;
    FOR_EACH_LINE (name, needer->needs) {
        struct package *package = package_called(self, name);
        const struct site *site = needer->need_sites
                                      ? &needer->need_sites[index++]
                                      : map_get_bytes(&self->sites, name, strcspn(name, "\n"));
        if (package && !package->is_taken && package != package_called(self, needer->name) &&
            !needs_crate(pair->sides[!self->side], name))
            take_package(self, package, (struct lone_group){.needer = needer, .site = *site});
    }
}

static void group_packages(struct grouper *self) {
    find_sites(self);
    /* First what the user's crates ask for, and then what a feature of another's does. */
    for (int is_dependency = 0; is_dependency < 2; is_dependency++) {
        VECTOR_FOR_EACH (pair, &self->comparison->pairs) {
            const struct baseline_unit *unit = pair->sides[self->side];
            if (unit && baseline_is_dependency(unit) == is_dependency &&
                (!is_dependency || pair->sides[!self->side]))
                take_needs(self, pair);
        }
    }
    for (size_t i = self->packages.values.count; i-- > 0;) {
        struct package *package = self->packages.values.items[i];
        if (!package->is_taken)
            take_package(self, package, (struct lone_group){0});
    }
}

static void group_side(const struct comparison *comparison, enum side side, lone_groups *groups) {
    struct grouper self = {comparison, side, MAP_OF(struct package), MAP_OF(struct site), groups};
    struct map kept = {0};
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        if (pair->sides[side] && pair->sides[!side])
            map_get(&kept, pair->sides[side]->name);
    }
    VECTOR_FOR_EACH (pair, &comparison->pairs) {
        const struct baseline_unit *unit = pair->sides[side];
        if (!unit || !comparison_is_lone(comparison, pair))
            continue;
        if (baseline_is_crate(unit)) {
            AUTO_FREE char *key = baseline_package_key(unit->name);
            struct package *package = map_get(&self.packages, key);
            package->is_dependency |= baseline_is_dependency(unit);
            VECTOR_PUSH(&package->members, pair);
            continue;
        }
        struct lone_group group = {side, .root = unit,
                                   .is_repeated =
                                       map_find(&kept, unit->name) && !baseline_is_link(unit)};
        VECTOR_PUSH(&group.members, pair);
        VECTOR_PUSH(groups, group);
    }
    if (self.packages.values.count)
        group_packages(&self);
    VECTOR_FOR_EACH (package, &self.packages.values)
        free(((struct package *)*package)->members.items);
    map_free(&self.packages);
    map_free(&self.sites);
    map_free(&kept);
}

lone_groups lone_units_find(const struct comparison *comparison) {
    lone_groups groups = {0};
    group_side(comparison, SIDE_NEW, &groups);
    group_side(comparison, SIDE_BASE, &groups);
    return groups;
}

void lone_units_free(lone_groups *groups) {
    VECTOR_FOR_EACH (group, groups)
        free(group->members.items);
    free(groups->items);
}

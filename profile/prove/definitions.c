#include "profile/prove/definitions.h"

#include "profile/prove/initialisers.h"
#include "profile/prove/match.h"

/* A program that defines these replaces the library's own, whether it uses them or not. */
#define REPLACEABLE_NAMES "_Zn[wa]*", "_Zd[la]*", "_ZSt*", "_ZNSt*", "_ZNKSt*"

struct comparer {
    struct examination *examination;
    const struct product *products;
    struct match match;
};

static const struct object_symbol *real_definition(const struct comparer *self, enum side side,
                                                   const char *name) {
    const struct link_name *known = product_name(&self->products[side], name);
    return known->definition ? known->definition : known->in_library;
}

static const struct object_symbol *find_at_level(void *context, enum side side, const char *name,
                                                 bool *is_pending) {
    struct comparer *self = context;
    const struct object_symbol *real = real_definition(self, side, name);
    if (!real || !real->object->step)
        return NULL;
    struct object *object = examination_object(self->examination, (struct step *)real->object->step,
                                               self->examination->level);
    *is_pending |= !object;
    return object ? object_definition(object, name) : NULL;
}

/* Each unit may have inlined its own copy, and two may define one name for different programs. */
static void compare_own_copies(struct comparer *self) {
    struct examination *examination = self->examination;
    VECTOR_FOR_EACH (member, &self->products[SIDE_NEW].members) {
        const struct examined_step *state =
            member->step ? examination_step(examination, member->step) : NULL;
        if (!state || !state->is_open)
            continue;
        struct object *new = examination_object(examination, member->step, examination->level);
        struct object *base =
            state->counterpart
                ? examination_object(examination, state->counterpart, examination->level)
                : NULL;
        if (!base || !new)
            continue;
        FOR_EACH_GLOBAL(symbol, new) {
            const struct object_symbol *old =
                symbol->is_defined ? object_definition(base, symbol->name) : NULL;
            if (old)
                match_definitions(&self->match, old, symbol);
        }
    }
}

static bool are_same_when_linked(const struct object_symbol *base,
                                 const struct object_symbol *new) {
    struct match match = match_begin(NULL, NULL);
    match_definitions(&match, base, new);
    bool is_same = !match.differences.count;
    match_free(&match);
    return is_same;
}

static const char *linkage_difference(const struct object_symbol *base,
                                      const struct object_symbol *new) {
    if (base->is_weak != new->is_weak)
        return (base->is_weak ? base : new)->is_in_group ? NULL : "it is weak on one side only";
    return base->visibility == new->visibility ? NULL : "its visibility differs";
}

static void compare_winners(struct comparer *self, const struct object_symbol *base,
                            const struct object_symbol *new) {
    struct examination *examination = self->examination;
    const struct step *step = new->object->step;
    const struct examined_step *state = step ? examination_step(examination, step) : NULL;
    bool has_stayed = state && state->counterpart && state->counterpart == base->object->step;
    if (base == new || (has_stayed && !state->is_open))
        return;
    if (linkage_difference(base, new))
        examination_report(examination, new->name, step, linkage_difference(base, new), true);
    if (base->is_in_group && new->is_in_group && are_same_when_linked(base, new))
        return;
    examination->has_moved |= !has_stayed || base->is_weak != new->is_weak;
    bool may_compile = examination->level != LEVEL_SECTIONED || has_stayed ||
                       (state && state->is_open && base->object->step &&
                        examination_step(examination, base->object->step)->is_open);
    bool is_pending = false;
    const struct object_symbol *old =
        may_compile ? find_at_level(self, SIDE_BASE, new->name, &is_pending) : NULL;
    const struct object_symbol *now =
        may_compile ? find_at_level(self, SIDE_NEW, new->name, &is_pending) : NULL;
    if (old && now)
        match_definitions(&self->match, old, now);
    else if (!is_pending)
        examination_report(examination, new->name, step, "another object's copy of it is linked",
                           false);
}

static void check_lone_definition(struct comparer *self, enum side side,
                                  const struct object_symbol *symbol) {
    const struct link_name *other = product_name(&self->products[!side], symbol->name);
    bool is_mangled = MATCHES(symbol->name, "_Z*") && !MATCHES(symbol->name, REPLACEABLE_NAMES);
    bool is_for_others =
        !symbol->is_in_group && !other->is_in_unlinked_member &&
        !map_find(&self->match.moved_names, symbol->name) &&
        (!is_mangled || (side == SIDE_BASE && product_is_library(&self->products[side])));
    if (other->is_used || is_for_others)
        examination_report(self->examination, symbol->name, symbol->object->step,
                           side == SIDE_NEW ? "it is new" : "it is gone", !symbol->is_in_group);
}

static void compare_names(struct comparer *self, bool are_lone) {
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (item, &self->products[side].names.values) {
            const struct object_symbol *own = ((const struct link_name *)*item)->definition;
            const struct object_symbol *other =
                own ? real_definition(self, !side, own->name) : NULL;
            if (own && !other && are_lone)
                check_lone_definition(self, side, own);
            else if (other && !are_lone && side == SIDE_NEW)
                compare_winners(self, other, own);
            else if (other && !are_lone &&
                     !product_name(&self->products[SIDE_NEW], own->name)->definition)
                compare_winners(self, own, other);
        }
    }
}

void definitions_compare(struct examination *examination, const struct product products[2]) {
    struct comparer self = {examination, products, {0}};
    self.match = match_begin(examination->level == LEVEL_FRONT_END ? find_at_level : NULL, &self);
    compare_own_copies(&self);
    compare_names(&self, false);
    initialisers_compare(examination, products, &self.match);
    VECTOR_FOR_EACH (difference, &self.match.differences)
        VECTOR_PUSH(&examination->differences, *difference);
    compare_names(&self, true);
    examination->has_moved |= self.match.has_moved;
    match_free(&self.match);
}

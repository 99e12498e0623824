#include "profile/prove/match.h"

#include "profile/util/demangle.h"

/* What `typeid` calls a lambda or a class in a function. That depends on whether the function is
 * inline. */
#define NAME_OF_LOCAL_TYPE "_ZTSZ*"

struct atom_pair {
    struct atom *sides[2];
    /* The nearest that have a name, and where they refer to these. */
    struct atom *owners[2];
    uint64_t offset;
};

struct match match_begin(definition_finder *find, void *context) {
    return (struct match){find, context, .moved_names = MAP_OF(bool), .seen = MAP_OF(bool),
                          .twins = {MAP_OF(const void *), MAP_OF(const void *)}};
}

void match_free(struct match *match) {
    free(match->differences.items);
    free(match->pending.items);
    map_free(&match->moved_names);
    map_free(&match->seen);
    map_free(&match->twins[SIDE_BASE]);
    map_free(&match->twins[SIDE_NEW]);
}

static void report(struct match *match, const struct atom_pair *pair, uint64_t offset,
                   const char *reason, bool is_certain) {
    bool is_own = pair->owners[SIDE_NEW] == pair->sides[SIDE_NEW];
    const struct atom *atom = pair->owners[SIDE_NEW];
    offset = is_own ? offset : pair->offset;
    const char *name = atom_name_at(atom, offset);
    VECTOR_PUSH(&match->differences,
                (struct difference){
                    name ? name : atom->section_name,
                    atom->object->step,
                    is_own || !is_certain ? reason : "a constant or a table that it uses differs",
                    is_certain,
                    {pair->owners[SIDE_BASE], pair->owners[SIDE_NEW]},
                    offset,
                    NULL});
}

static void push(struct match *match, struct atom *base, struct atom *new,
                 const struct atom_pair *from, uint64_t offset) {
    struct atom_pair pair = {{base, new}, {base, new}, 0};
    bool *is_seen = map_get_bytes(&match->seen, pair.sides, sizeof pair.sides);
    if (from && !new->name) {
        memcpy(pair.owners, from->owners, sizeof pair.owners);
        pair.offset = from->owners[SIDE_NEW] == from->sides[SIDE_NEW] ? offset : from->offset;
    }
    if (!*is_seen && base != new)
        VECTOR_PUSH(&match->pending, pair);
    *is_seen = true;
}

/* Two units may each have had a variable that is now one, or the other way round. */
static bool are_only_twins(struct match *match, const struct reference *const references[2]) {
    const void *marks[2];
    const void **twins[2];
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        const struct reference *reference = references[side];
        twins[side] = reference->global
                          ? map_get(&match->twins[side], reference->global->name)
                          : map_get_bytes(&match->twins[side], &reference->atom, sizeof(void *));
        marks[side] = twins[side];
    }
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        *twins[side] = *twins[side] ? *twins[side] : marks[!side];
    return *twins[SIDE_BASE] == marks[SIDE_NEW] && *twins[SIDE_NEW] == marks[SIDE_BASE];
}

/* A constructor has two names, and a compiler that sees its body may call either. */
static bool may_be_aliases(const char *first, const char *second) {
    AUTO_FREE char *a = demangle(first);
    AUTO_FREE char *b = demangle(second);
    return strcmp(a, b) == 0;
}

static bool are_alike(const struct object_symbol *base, const struct object_symbol *new) {
    return base->type == new->type && base->size == new->size &&
           (base->section ? new->section && base->value - object_atom_of(base)->start ==
                                                new->value - object_atom_of(new)->start
                          : !new->section && base->value == new->value);
}

enum outcome {
    SAME,
    OTHER,
    NOT_SHARED_ALIKE,
    NOT_FOUND
};

/* Puts what each global leads to in its place. Returns false if that leaves nothing to compare. */
static bool follow_globals(struct match *match, struct reference resolved[2],
                           enum outcome *outcome) {
    const struct object_symbol *globals[] = {resolved[SIDE_BASE].global, resolved[SIDE_NEW].global};
    bool are_both = globals[SIDE_BASE] && globals[SIDE_NEW];
    bool is_one_name = are_both && strcmp(globals[SIDE_BASE]->name, globals[SIDE_NEW]->name) == 0;
    if (!match->find ||
        (is_one_name && !globals[SIDE_BASE]->section && !globals[SIDE_NEW]->section)) {
        bool is_same = is_one_name && resolved[SIDE_BASE].addend == resolved[SIDE_NEW].addend &&
                       (globals[SIDE_BASE]->is_weak && !globals[SIDE_BASE]->is_defined) ==
                           (globals[SIDE_NEW]->is_weak && !globals[SIDE_NEW]->is_defined);
        *outcome = is_same ? SAME : OTHER;
        return false;
    }
    *outcome = are_both && !is_one_name &&
                       !may_be_aliases(globals[SIDE_BASE]->name, globals[SIDE_NEW]->name)
                   ? OTHER
                   : SAME;
    bool is_pending = false;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && *outcome != OTHER; side++) {
        const struct object_symbol *symbol = globals[side];
        if (!symbol)
            continue;
        match->has_moved |= !symbol->is_defined || !are_both;
        if (!are_both)
            map_get(&match->moved_names, symbol->name);
        symbol = symbol->is_defined ? symbol
                                    : match->find(match->context, side, symbol->name, &is_pending);
        resolved[side].atom = symbol ? object_atom_of(symbol) : NULL;
        if (resolved[side].atom)
            resolved[side].addend += (int64_t)(symbol->value - resolved[side].atom->start);
        else
            *outcome = is_pending ? SAME : is_one_name ? NOT_FOUND : OTHER;
    }
    return resolved[SIDE_BASE].atom && resolved[SIDE_NEW].atom && *outcome == SAME;
}

static enum outcome compare_targets(struct match *match, const struct atom_pair *pair,
                                    const struct reference *const references[2]) {
    struct reference resolved[] = {*references[SIDE_BASE], *references[SIDE_NEW]};
    enum outcome outcome = SAME;
    if (resolved[SIDE_BASE].type != resolved[SIDE_NEW].type)
        return OTHER;
    if ((resolved[SIDE_BASE].global || resolved[SIDE_NEW].global) &&
        !follow_globals(match, resolved, &outcome))
        return outcome;
    if (resolved[SIDE_BASE].addend != resolved[SIDE_NEW].addend)
        return OTHER;
    push(match, resolved[SIDE_BASE].atom, resolved[SIDE_NEW].atom, pair,
         references[SIDE_NEW]->offset);
    return !resolved[SIDE_NEW].atom->is_variable || are_only_twins(match, references)
               ? SAME
               : NOT_SHARED_ALIKE;
}

static bool compare_references(struct match *match, const struct atom_pair *pair,
                               const struct reference *const references[2]) {
    enum outcome outcome = compare_targets(match, pair, references);
    uint64_t offset = references[SIDE_NEW]->offset;
    const struct reference *new = references[SIDE_NEW];
    const char *name = new->global ? new->global->name : new->atom->name;
    if (outcome == NOT_SHARED_ALIKE)
        VECTOR_PUSH(&match->differences,
                    (struct difference){
                        name ? name : new->atom->section_name, pair->sides[SIDE_NEW]->object->step,
                        "units that each had their own copy of it now share one, or the reverse",
                        .is_certain = true});
    else if (outcome == NOT_FOUND)
        VECTOR_PUSH(&match->differences,
                    (struct difference){name, pair->sides[SIDE_NEW]->object->step,
                                        "on one side it comes from outside the build",
                                        .is_certain = false});
    else if (outcome == OTHER)
        report(match, pair, offset, "it refers to something else", true);
    return outcome == SAME;
}

/* The offset of the first byte that differs, or UINT64_MAX. */
static uint64_t first_other_byte(const struct atom *base, const struct atom *new) {
    uint64_t size = base->size < new->size ? base->size : new->size;
    for (uint64_t at = 0; (base->bytes || new->bytes) && at < size; at++) {
        if ((base->bytes ? base->bytes[at] : 0) != (new->bytes ? new->bytes[at] : 0))
            return at;
    }
    return base->size == new->size ? UINT64_MAX : size;
}

static void compare_atoms(struct match *match, const struct atom_pair *pair) {
    struct atom *base = pair->sides[SIDE_BASE];
    struct atom *new = pair->sides[SIDE_NEW];
    bool is_code = new->flags &SHF_EXECINSTR;
    const char *reason = is_code ? "its code differs" : "its data differs";
    uint64_t offset = first_other_byte(base, new);
    if (offset != UINT64_MAX) {
        bool is_local_type = match->find && new->name &&MATCHES(new->name, NAME_OF_LOCAL_TYPE);
        report(match, pair, offset,
               is_local_type
                   ? "the type has another name, which matters only if the program reads that"
                   : reason,
               !is_local_type);
        return;
    }
    if (base->flags != new->flags || strcmp(base->chosen_section, new->chosen_section) != 0 ||
        (base->alignment != new->alignment && !(is_code && match->find))) {
        report(match, pair, 0, "its section or its alignment differs", true);
        return;
    }
    const reference_list *lists[] = {atom_references(base), atom_references(new)};
    for (size_t i = 0; i < lists[SIDE_BASE]->count || i < lists[SIDE_NEW]->count; i++) {
        if (i == lists[SIDE_BASE]->count || i == lists[SIDE_NEW]->count ||
            lists[SIDE_BASE]->items[i].offset != lists[SIDE_NEW]->items[i].offset) {
            report(match, pair, lists[i < lists[SIDE_NEW]->count]->items[i].offset, reason, true);
            return;
        }
        if (!compare_references(match, pair,
                                (const struct reference *[]){&lists[SIDE_BASE]->items[i],
                                                             &lists[SIDE_NEW]->items[i]}))
            return;
    }
}

static void compare_pending(struct match *match) {
    while (match->pending.count) {
        struct atom_pair pair = match->pending.items[--match->pending.count];
        compare_atoms(match, &pair);
    }
}

void match_atoms(struct match *match, struct atom *base, struct atom *new) {
    push(match, base, new, NULL, 0);
    compare_pending(match);
}

void match_references(struct match *match, struct atom *const atoms[2],
                      const struct reference *const references[2]) {
    compare_references(match,
                       &(struct atom_pair){{atoms[0], atoms[1]},
                                           {atoms[0], atoms[1]},
                                           references[SIDE_NEW]->offset},
                       references);
    compare_pending(match);
}

void match_definitions(struct match *match, const struct object_symbol *base,
                       const struct object_symbol *new) {
    size_t count = match->differences.count;
    if (base->section && new->section)
        match_atoms(match, object_atom_of(base), object_atom_of(new));
    if (count == match->differences.count && !are_alike(base, new))
        VECTOR_PUSH(&match->differences,
                    (struct difference){new->name, new->object->step,
                                        "its size, its kind or its value differs",
                                        .is_certain = true});
}

bool match_objects(struct object *base, struct object *new) {
    struct match match = match_begin(NULL, NULL);
    bool is_same = base->globals.values.count == new->globals.values.count &&
                   base->roots.count == new->roots.count;
    for (size_t i = 0; is_same && i < base->globals.values.count; i++) {
        const struct object_symbol *old =
            *(const struct object_symbol **)base->globals.values.items[i];
        const struct object_symbol *now = object_find(new, old->name);
        is_same = now && old->is_defined == now->is_defined && old->is_weak == now->is_weak &&
                  old->visibility == now->visibility;
        if (is_same && old->is_defined)
            match_definitions(&match, old, now);
        is_same &= !match.differences.count;
    }
    for (size_t i = 0; is_same && i < base->roots.count; i++)
        match_atoms(&match, base->roots.items[i], new->roots.items[i]);
    is_same &= !match.differences.count;
    match_free(&match);
    return is_same;
}

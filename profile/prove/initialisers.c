#include "profile/prove/initialisers.h"

#define STREAM_NAMES                                                                             \
    "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZSt3cin", "_ZSt5wcout", "_ZSt5wcerr", "_ZSt5wclog", \
        "_ZSt4wcin"
#define POINTER_TABLES ".init_array*", ".fini_array*", ".preinit_array*", ".ctors*", ".dtors*"

/* One pointer of a table, one section, or all that a settled object has. */
struct entry {
    const struct member *member;
    struct atom *atom;
    const struct reference *pointer;
    bool is_settled;
};

struct row_of_entries {
    VECTOR(struct entry) sides[2];
};

static void add_entries(struct examination *examination, struct map *rows, enum side side,
                        const struct member *member, struct map *groups) {
    bool is_open = member->step && examination_step(examination, member->step)->is_open;
    struct object *object = is_open
                                ? examination_object(examination, member->step, examination->level)
                                : member->object;
    for (size_t i = 0; object && i < object->roots.count; i++) {
        struct atom *atom = object->roots.items[i];
        const struct member **owner = atom->group ? map_get(groups, atom->group) : NULL;
        if (owner && !*owner)
            *owner = member;
        if (MATCHES(atom->section_name, ".note*") || (owner && *owner != member))
            continue;
        struct row_of_entries *row = map_get(rows, atom->section_name);
        const reference_list *pointers =
            MATCHES(atom->section_name, POINTER_TABLES) ? atom_references(atom) : NULL;
        for (size_t at = 0; at < (pointers ? pointers->count : 1); at++)
            VECTOR_PUSH(
                &row->sides[side],
                (struct entry){member, atom, pointers ? &pointers->items[at] : NULL, !is_open});
    }
}

static bool line_up(struct examination *examination, const struct entry *base,
                    const struct entry *new) {
    if (!base->is_settled || !new->is_settled)
        return base->is_settled == new->is_settled;
    return base->member->object == new->member->object ||
           (new->member->step &&
            base->member->step &&examination_step(examination, new->member->step)->counterpart ==
                base->member->step);
}

/* The real objects may differ only in starting the streams, which a higher level leaves out. */
static bool open_settled(struct examination *examination, const struct row_of_entries *row,
                         size_t first) {
    bool has_opened = false;
    for (enum side side = SIDE_BASE; side <= SIDE_NEW && examination->level == LEVEL_FRONT_END;
         side++) {
        for (size_t i = first; i < row->sides[side].count; i++) {
            struct step *step = row->sides[side].items[i].member->step;
            if (!step || !row->sides[side].items[i].is_settled)
                continue;
            struct examined_step *state = examination_step(examination, step);
            state->is_open = has_opened = true;
            if (state->counterpart)
                examination_step(examination, state->counterpart)->is_open = true;
        }
    }
    return has_opened;
}

static const char *name_of(const struct entry *entry) {
    const struct reference *pointer = entry->pointer;
    const char *name = !pointer          ? entry->atom->name
                       : pointer->global ? pointer->global->name
                                         : atom_name_at(pointer->atom, (uint64_t)pointer->addend);
    return name ? name : entry->atom->section_name;
}

static const struct step *step_across(struct examination *examination, const struct entry *entry) {
    return entry->member->step ? examination_step(examination, entry->member->step)->counterpart
                               : NULL;
}

/* Whether the new side's units read the base's sources in another order than those were linked. */
static bool are_swapped_in_batch(const struct row_of_entries *row) {
    struct map places = MAP_OF(size_t);
    VECTOR_FOR_EACH (entry, &row->sides[SIDE_NEW]) {
        for (size_t i = 0; entry->member->step && i < entry->member->step->reads.count; i++) {
            size_t *place = map_get(&places, entry->member->step->reads.items[i]);
            *place = *place ? *place : places.values.count;
        }
    }
    size_t last = 0;
    bool are_swapped = false;
    VECTOR_FOR_EACH (entry, &row->sides[SIDE_BASE]) {
        const size_t *place =
            entry->member->step ? map_find(&places, entry->member->step->source) : NULL;
        are_swapped |= place && *place < last;
        last = place ? *place : last;
    }
    map_free(&places);
    return are_swapped;
}

/* Returns false if it has opened more objects, and the rows must be made again. */
static bool compare_row(struct examination *examination, const struct row_of_entries *row,
                        struct match *match) {
    size_t counts[] = {row->sides[SIDE_BASE].count, row->sides[SIDE_NEW].count};
    size_t common = 0;
    while (common < counts[SIDE_BASE] && common < counts[SIDE_NEW] &&
           line_up(examination, &row->sides[SIDE_BASE].items[common],
                   &row->sides[SIDE_NEW].items[common]))
        common++;
    bool are_lined_up = common == counts[SIDE_BASE] && common == counts[SIDE_NEW];
    if (!are_lined_up && open_settled(examination, row, common))
        return false;
    for (size_t i = 0; i < counts[SIDE_BASE] || i < counts[SIDE_NEW]; i++) {
        const struct entry *base = i < counts[SIDE_BASE] ? &row->sides[SIDE_BASE].items[i] : NULL;
        const struct entry *new = i < counts[SIDE_NEW] ? &row->sides[SIDE_NEW].items[i] : NULL;
        size_t before = match->differences.count;
        if (i < common && !new->is_settled &&new->pointer)
            match_references(match, (struct atom *[]){base->atom, new->atom},
                             (const struct reference *[]){base->pointer, new->pointer});
        else if (i < common && !new->is_settled)
            match_atoms(match, base->atom, new->atom);
        if (i < common && (before == match->differences.count ||
                           step_across(examination, new) == base->member->step))
            continue;
        /* One unit has one function for all its initialisers, which cannot be taken apart. */
        bool are_merged = counts[SIDE_BASE] != counts[SIDE_NEW] && counts[SIDE_BASE] &&
                          counts[SIDE_NEW] && !step_across(examination, new ? new : base) &&
                          !step_across(examination, base ? base : new);
        are_merged = are_merged && !are_swapped_in_batch(row);
        const struct entry *named = counts[SIDE_BASE] > counts[SIDE_NEW] ? base : new;
        match->differences.count = before;
        examination_report(
            examination, name_of(named), named->member->step,
            are_merged ? "the initialisers of several units are joined, and cannot be compared"
            : counts[SIDE_BASE] != counts[SIDE_NEW] && !are_swapped_in_batch(row)
                ? "the link gets other initialisers or table entries"
                : "the link gets its initialisers or table entries in another order",
            !are_merged);
        break;
    }
    return true;
}

static bool may_use_streams(const struct product *product, const struct object *first) {
    struct map seen = MAP_OF(bool);
    VECTOR(const struct object *) left = {0};
    VECTOR_PUSH(&left, first);
    bool may_use = false;
    while (left.count && !may_use) {
        const struct object *object = left.items[--left.count];
        bool *is_seen = map_get_bytes(&seen, &object, sizeof(void *));
        if (*is_seen)
            continue;
        *is_seen = true;
        FOR_EACH_GLOBAL(symbol, object) {
            const struct object_symbol *definition =
                product_name(product, symbol->name)->definition;
            if (!symbol->is_defined && definition)
                VECTOR_PUSH(&left, definition->object);
            may_use |= !definition && MATCHES(symbol->name, STREAM_NAMES);
        }
    }
    free(left.items);
    map_free(&seen);
    return may_use;
}

/* The members whose initialisers may use `std::cout` and its like before any has started them. */
static size_t count_early_users(const struct product *product, const struct member **last) {
    size_t count = 0;
    VECTOR_FOR_EACH (member, &product->members) {
        if (object_find(member->object, STREAM_STARTER))
            break;
        bool has_initialiser = false;
        VECTOR_FOR_EACH (root, &member->object->roots)
            has_initialiser |= MATCHES((*root)->section_name, POINTER_TABLES);
        if (member->step && has_initialiser && may_use_streams(product, member->object)) {
            *last = member;
            count++;
        }
    }
    return count;
}

static void compare_starts_of_streams(struct examination *examination,
                                      const struct product products[2]) {
    const struct member *last = NULL;
    if (!product_name(&products[SIDE_BASE], STREAM_STARTER)->is_used)
        return;
    size_t before = count_early_users(&products[SIDE_BASE], &last);
    if (count_early_users(&products[SIDE_NEW], &last) > before)
        examination_report(
            examination, STREAM_STARTER, last->step,
            "an initialiser may now use the standard streams before <iostream> has started them",
            false);
}

void initialisers_compare(struct examination *examination, const struct product products[2],
                          struct match *match) {
    for (bool is_done = false; !is_done;) {
        struct map rows = MAP_OF(struct row_of_entries);
        for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
            struct map groups = MAP_OF(const struct member *);
            VECTOR_FOR_EACH (member, &products[side].members)
                add_entries(examination, &rows, side, member, &groups);
            map_free(&groups);
        }
        is_done = true;
        VECTOR_FOR_EACH (item, &rows.values) {
            struct row_of_entries *row = *item;
            is_done =
                is_done && (examination->wanted.count || compare_row(examination, row, match));
            free(row->sides[SIDE_BASE].items);
            free(row->sides[SIDE_NEW].items);
        }
        map_free(&rows);
    }
    compare_starts_of_streams(examination, products);
}

#include "profile/attribute/rise_groups.h"

/* Of a row, for one name or step to stand for it. */
#define LEAST_PART_PERCENT 40

enum grouping {
    BY_LINE,
    BY_SET,
    BY_STEP,
    BY_SIDE,
    GROUPING_COUNT
};

enum part {
    PART_OF_NAME,
    PART_OF_SET,
    PART_OF_ASKER,
    PART_OF_STEP,
    PART_COUNT
};

struct share {
    const struct name *name;
    double bytes;
};

struct group {
    const struct blame *first;
    double bytes;
    struct share largest[PART_COUNT];
};

/* NULL if the grouping has no place for it. */
static struct group *group_of(struct map *groups, const struct blame *blame,
                              enum grouping grouping) {
    const uintptr_t keys[GROUPING_COUNT][2] = {
        [BY_LINE] = {(uintptr_t)blame->file, blame->line},
        [BY_SET] = {blame->what ? (uintptr_t)blame->what->set : 0},
        [BY_STEP] = {blame->step && blame->step->kind != COST_STAGE ? (uintptr_t)blame->step : 0},
        [BY_SIDE] = {blame->side == IN_BACK_END ? IN_BACK_END : IN_FRONT_END}};
    return keys[grouping][0] ? map_get_bytes(groups, keys[grouping], sizeof keys[grouping]) : NULL;
}

static void add(struct group *group, struct map *sums, const struct blame *blame) {
    const struct name *names[PART_COUNT] = {blame->what, blame->what ? blame->what->set : NULL,
                                            blame->asker, blame->step};
    group->first = group->first ? group->first : blame;
    group->bytes += blame->bytes;
    for (uintptr_t part = 0; part < PART_COUNT; part++) {
        uintptr_t key[] = {(uintptr_t)group, part, (uintptr_t)names[part]};
        double *sum = names[part] ? map_get_bytes(sums, key, sizeof key) : NULL;
        if (sum && (*sum += blame->bytes) > group->largest[part].bytes)
            group->largest[part] = (struct share){names[part], *sum};
    }
}

static const struct name *main_part(const struct group *group, enum part part) {
    const struct share *share = &group->largest[part];
    return share->bytes * 100 >= group->bytes * LEAST_PART_PERCENT ? share->name : NULL;
}

/* One instance goes by its own name, and several by their set's. A line that asks for many things
 * goes by what stands on it. */
static const struct name *name_of(const struct group *group) {
    const struct share *largest = group->largest;
    if (!main_part(group, PART_OF_SET) && largest[PART_OF_ASKER].name)
        return largest[PART_OF_ASKER].name;
    return largest[PART_OF_NAME].bytes < largest[PART_OF_SET].bytes ? largest[PART_OF_SET].name
                                                                    : largest[PART_OF_NAME].name;
}

static const char *kind_of(const struct name *name) {
    return cost_kind_name(name->kind == COST_TEMPLATE_SET   ? COST_TEMPLATE
                          : name->kind == COST_FUNCTION_SET ? COST_FUNCTION
                                                            : name->kind);
}

static struct raiser row_of(const struct group *group, enum grouping grouping) {
    const struct blame *first = group->first;
    const struct name *what = grouping == BY_STEP   ? first->step
                              : grouping == BY_SIDE ? NULL
                                                    : name_of(group);
    struct raiser row = {
        first->side == IN_BACK_END ? "the rest of the back end" : "the rest of the front end",
        RAISER_REST,
        .bytes = group->bytes < (double)LONGEST_NS ? (uint64_t)(group->bytes + 0.5) : LONGEST_NS,
        .what = what};
    if (!what)
        return row;
    row.name = what->spelling;
    row.kind = kind_of(what);
    row.file = grouping == BY_LINE ? first->file->row.name : NULL;
    row.line = grouping == BY_LINE ? first->line : 0;
    const struct name *asker = grouping == BY_STEP ? NULL : main_part(group, PART_OF_ASKER);
    if (asker && asker->kind == COST_PLACE &&
        (asker->file != what->set->file || asker->line != what->set->line))
        row.asker = asker;
    /* The phase that reads a header or a macro says nothing more. */
    const struct name *step = main_part(group, PART_OF_STEP);
    if (step && step != what && step->kind != COST_STAGE && what->kind != COST_HEADER &&
        what->kind != COST_MACRO)
        row.step = step->row.name;
    return row;
}

/* Adds the groups that have `least_bytes` as rows, and leaves the blames of the others. */
static void gather(raiser_list *rows, blame_list *blames, enum grouping grouping,
                   double least_bytes) {
    struct map groups = MAP_OF(struct group);
    struct map sums = MAP_OF(double);
    VECTOR_FOR_EACH (blame, blames) {
        struct group *group = group_of(&groups, blame, grouping);
        if (group)
            add(group, &sums, blame);
    }
    VECTOR_FOR_EACH (group, &groups.values) {
        if (((const struct group *)*group)->bytes >= least_bytes)
            VECTOR_PUSH(rows, row_of(*group, grouping));
    }
    size_t left = 0;
    VECTOR_FOR_EACH (blame, blames) {
        const struct group *group = group_of(&groups, blame, grouping);
        if (!group || group->bytes < least_bytes)
            blames->items[left++] = *blame;
    }
    blames->count = left;
    map_free(&groups);
    map_free(&sums);
}

static int largest_first(const void *left, const void *right) {
    const struct raiser *a = left;
    const struct raiser *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

raiser_list rise_groups_make(blame_list blames, const struct build_unit *unit) {
    double least_bytes = 0;
    VECTOR_FOR_EACH (blame, &blames)
        least_bytes += blame->bytes * LEAST_RAISER_PERCENT / 100;
    raiser_list rows = {0};
    for (enum grouping grouping = BY_LINE; grouping < GROUPING_COUNT; grouping++)
        gather(&rows, &blames, grouping,
               grouping == BY_SIDE || least_bytes < SMALLEST_RAISER_BYTES ? SMALLEST_RAISER_BYTES
                                                                          : least_bytes);
    free(blames.items);
    VECTOR_SORT(&rows, largest_first);
    rows.count = rows.count < MOST_RAISERS ? rows.count : MOST_RAISERS;
    VECTOR_FOR_EACH (row, &rows)
        row->unit = unit;
    return rows;
}

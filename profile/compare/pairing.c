#include "profile/compare/pairing.h"

#include "profile/util/paths.h"

#include "profile/compare/rust_names.h"
#include "profile/util/prose.h"
#include "profile/util/secrets.h"
#include <math.h>

#define DEEPEST_SUFFIX 8
#define SAME_CODE_TOLERANCE 0.01
/* With less work than this, two units are alike by chance. */
#define LEAST_RENAMED_WORK 20

/* Something to pair, by ever looser keys. */
struct candidate {
    void *item;
    enum side side;
    const char *group; /* It pairs only within this. */
    const char *path;
    const char *variant;
    const char *flags;
    uint64_t work;
    struct candidate *match;
};

typedef VECTOR(struct candidate) candidates;
typedef char *key_function(const struct candidate *candidate, size_t depth);

struct bucket {
    struct candidate *last[2];
    size_t counts[2];
};

/* Pairs those that are alone, on each side, in having a key. */
static void pair_by(candidates *all, key_function *make_key, size_t depth) {
    struct map buckets = MAP_OF(struct bucket);
    VECTOR_FOR_EACH (candidate, all) {
        AUTO_FREE char *key = candidate->match ? NULL : make_key(candidate, depth);
        struct bucket *bucket = key ? map_get(&buckets, key) : NULL;
        if (bucket) {
            bucket->last[candidate->side] = candidate;
            bucket->counts[candidate->side]++;
        }
    }
    VECTOR_FOR_EACH (item, &buckets.values) {
        struct bucket *bucket = *item;
        for (int side = 0; side < 2 && bucket->counts[0] == 1 && bucket->counts[1] == 1; side++)
            bucket->last[side]->match = bucket->last[!side];
    }
    map_free(&buckets);
}

/* Its last `depth` components, or all if that is 0. */
static const char *suffix_of(const char *path, size_t depth) {
    const char *at = path + strlen(path);
    while (depth && at > path && (at[-1] != '/' || --depth))
        at--;
    return at == path + strlen(path) ? path : at;
}

static char *by_path(const struct candidate *candidate, size_t depth) {
    return concat(candidate->group, "\n", suffix_of(candidate->path, depth), NULL);
}

static char *by_variant(const struct candidate *candidate, size_t depth) {
    return concat(candidate->group, "\n", suffix_of(candidate->path, depth), "\n",
                  suffix_of(candidate->variant, depth), NULL);
}

static char *by_flags(const struct candidate *candidate, size_t depth) {
    AUTO_FREE char *flags = must(secrets_flags_key(candidate->flags));
    return concat(candidate->group, "\n", suffix_of(candidate->path, depth), "\n", flags, NULL);
}

static char *by_work(const struct candidate *candidate, size_t depth) {
    (void)depth;
    return candidate->work < LEAST_RENAMED_WORK
               ? NULL
               : text_format("%s\n%llu", candidate->group, (unsigned long long)candidate->work);
}

static char *by_folder(const struct candidate *candidate, size_t depth) {
    const char *end = suffix_of(candidate->path, depth);
    return candidate->group[0] ? NULL : xstrndup(end, (size_t)(path_last(end) - end));
}

/* The whole path first, and then less and less of its end. */
static void pair_by_ends(candidates *all, key_function *const *keys) {
    for (size_t step = 0; step <= DEEPEST_SUFFIX; step++) {
        for (key_function *const *key = keys; *key; key++)
            pair_by(all, *key, step ? DEEPEST_SUFFIX + 1 - step : 0);
    }
}

static int least_work_first(const void *left, const void *right) {
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    int order = strcmp(a->group, b->group);
    order = order ? order : strcmp(path_last(a->path), path_last(b->path));
    order = order ? order : COMPARE(a->side, b->side);
    return order ? order : a->work != b->work ? COMPARE(a->work, b->work) : COMPARE(a, b);
}

static bool are_namesakes(const struct candidate *a, const struct candidate *b) {
    return strcmp(a->group, b->group) == 0 && strcmp(path_last(a->path), path_last(b->path)) == 0;
}

/* Units that nothing tells apart, such as a crate that is built for the host and for the target. */
static void pair_namesakes(candidates *all) {
    VECTOR(struct candidate *) left = {0};
    VECTOR_FOR_EACH (candidate, all) {
        if (!candidate->match)
            VECTOR_PUSH(&left, candidate);
    }
    VECTOR_SORT(&left, least_work_first);
    for (size_t start = 0, end; start < left.count; start = end) {
        size_t middle = start;
        for (end = start; end < left.count && are_namesakes(left.items[start], left.items[end]);
             end++)
            middle += left.items[end]->side == SIDE_BASE;
        for (size_t i = 0; start + i < middle && middle + i < end; i++) {
            left.items[start + i]->match = left.items[middle + i];
            left.items[middle + i]->match = left.items[start + i];
        }
    }
    free(left.items);
}

static void pair_names(struct baseline *const sides[2]) {
    candidates headers = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (item, &sides[side]->names.values) {
            struct part_name *name = *item;
            name->match = map_find(&sides[!side]->names, map_key(&sides[side]->names, name));
            if (!name->match && name->kind == PART_HEADER)
                VECTOR_PUSH(&headers, (struct candidate){.item = name,
                                                         .side = side,
                                                         .group = name->is_library ? "system" : "",
                                                         .path = name->text});
        }
    }
    pair_by_ends(&headers, (key_function *const[]){by_path, NULL});
    /* If a folder of the user's lost one header and gained one, it was renamed. */
    pair_by(&headers, by_folder, 2);
    pair_by(&headers, by_folder, 1);

    VECTOR_FOR_EACH (header, &headers)
        ((struct part_name *)header->item)->match = header->match ? header->match->item : NULL;
    free(headers.items);
}

static size_t count_own_functions(const struct baseline_unit *unit) {
    size_t count = 0;
    VECTOR_FOR_EACH (part, &unit->parts)
        count += part_is_own_function(part);
    return count;
}

/* A file that was renamed and edited still has most of the functions that were its alone. */
static void pair_by_functions(candidates *all) {
    struct owner {
        struct candidate *candidate;
        size_t count;
    };
    struct map owners = MAP_OF(struct owner);
    VECTOR_FOR_EACH (candidate, all) {
        const struct baseline_unit *unit = candidate->item;
        for (size_t i = 0;
             !candidate->match && candidate->side == SIDE_BASE && i < unit->parts.count; i++) {
            struct owner *owner =
                map_get_bytes(&owners, &unit->parts.items[i].facts->name, sizeof(void *));
            *owner = (struct owner){candidate, owner->count + 1};
        }
    }
    VECTOR_FOR_EACH (candidate, all) {
        const struct baseline_unit *unit = candidate->item;
        struct map votes = MAP_OF(struct owner);
        for (size_t i = 0;
             !candidate->match && candidate->side == SIDE_NEW && i < unit->parts.count; i++) {
            const struct part *part = &unit->parts.items[i];
            const struct owner *owner =
                map_find_bytes(&owners, &part->facts->name->match, sizeof(void *));
            struct candidate *old =
                owner && owner->count == 1 && part_is_own_function(part) ? owner->candidate : NULL;
            if (!old || old->match || strcmp(old->group, candidate->group) != 0)
                continue;
            /* The count is of the votes that it still needs. */
            struct owner *vote = map_get_bytes(&votes, &old, sizeof(void *));
            if (!vote->candidate)
                *vote = (struct owner){old, count_own_functions(old->item) / 2 + 1};
            if (--vote->count == 0) {
                old->match = candidate;
                candidate->match = old;
            }
        }
        map_free(&votes);
    }
    map_free(&owners);
}

/* The lengths of what is left of two paths without the components that they end in alike. */
static void measure_folders(const struct unit_pair *pair, size_t lengths[2]) {
    const char *base = pair->sides[SIDE_BASE]->name;
    const char *new = pair->sides[SIDE_NEW]->name;
    for (size_t at[] = {strlen(base), strlen(new)};; at[0]--, at[1]--) {
        if ((!at[0] || base[at[0] - 1] == '/') && (!at[1] || new[at[1] - 1] == '/'))
            memcpy(lengths, at, sizeof at);
        if (!at[0] || !at[1] || base[at[0] - 1] != new[at[1] - 1])
            return;
    }
}

/* A unit has moved only if most of those around it have not moved with it. A folder that moves
 * whole is most likely the checkout, or the build's. */
static void mark_renamed(unit_pairs *pairs) {
    struct map holds[] = {MAP_OF(size_t), MAP_OF(size_t)}; /* How many units lie below a folder. */
    struct map moves = MAP_OF(size_t);
    for (int round = 0; round < 2; round++) {
        VECTOR_FOR_EACH (pair, pairs) {
            struct baseline_unit *const *sides = pair->sides;
            if (!sides[SIDE_BASE] || !sides[SIDE_NEW])
                continue;
            pair->is_renamed = strcmp(path_last(sides[0]->name), path_last(sides[1]->name)) != 0;
            if (pair->is_renamed || baseline_is_link(sides[SIDE_NEW]))
                continue;
            size_t lengths[2] = {0};
            measure_folders(pair, lengths);
            AUTO_FREE char *key = text_format("%.*s\n%.*s", (int)lengths[0], sides[0]->name,
                                              (int)lengths[1], sides[1]->name);
            size_t *alike = map_get(&moves, key);
            *alike += round == 0;
            for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
                const char *name = sides[side]->name;
                for (size_t i = 0; round == 0 && name[i]; i++) {
                    if (i == 0 || name[i - 1] == '/')
                        ++*(size_t *)map_get_bytes(&holds[side], name, i);
                }
                pair->is_renamed |=
                    round == 1 && lengths[0] + lengths[1] > 0 &&
                    *(size_t *)map_get_bytes(&holds[side], name, lengths[side]) >= 2 * *alike;
            }
        }
    }
    map_free(&holds[SIDE_BASE]);
    map_free(&holds[SIDE_NEW]);
    map_free(&moves);
}

/* A build script goes by its package, which most often has its crate's name. */
static const char *new_name_of(const struct map *renamed, struct baseline *base,
                               const struct baseline_unit *unit) {
    AUTO_FREE char *package = baseline_package_key(unit->name);
    const char *const *name = baseline_is_crate(unit) ? map_find(renamed, package) : NULL;
    return name ? say(&base->arena, "%s%s", *name, strchrnul(unit->name, ' ')) : unit->name;
}

unit_pairs pairing_make(struct baseline *base, struct baseline *new) {
    struct baseline *const sides[2] = {base, new};
    pair_names(sides);
    struct map renamed = rust_names_find_renamed(base, new);
    rust_names_match(&renamed, base, new);
    candidates all = {0};
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        VECTOR_FOR_EACH (item, &sides[side]->units) {
            struct baseline_unit *unit = *item;
            const char *name = side == SIDE_BASE ? new_name_of(&renamed, base, unit) : unit->name;
            VECTOR_PUSH(&all, (struct candidate){unit, side, unit->kind, name, unit->variant,
                                                 unit->flags, baseline_work(unit), NULL});
        }
    }
    map_free(&renamed);
    pair_by_ends(&all, (key_function *const[]){by_variant, by_flags, by_path, NULL});
    pair_namesakes(&all);
    pair_by(&all, by_work, 0);
    pair_by_functions(&all);

    unit_pairs pairs = {0};
    VECTOR_FOR_EACH (candidate, &all) {
        const struct candidate *match = candidate->match;
        if (match && candidate->side == SIDE_NEW)
            continue;
        struct unit_pair pair = {0};
        pair.sides[candidate->side] = candidate->item;
        pair.sides[!candidate->side] = match ? match->item : NULL;
        VECTOR_PUSH(&pairs, pair);
    }
    free(all.items);
    mark_renamed(&pairs);
    return pairs;
}

static int by_index(const void *left, const void *right) {
    return COMPARE(((const struct part *)left)->facts->name->index,
                   ((const struct part *)right)->facts->name->index);
}

part_pairs pairing_parts(const struct unit_pair *pair) {
    struct baseline_unit *new = pair->sides[SIDE_NEW];
    VECTOR_SORT(&new->parts, by_index);
    part_pairs pairs = {0};
    VECTOR_FOR_EACH (part, &new->parts)
        VECTOR_PUSH(&pairs, (struct part_pair){{NULL, part}});
    VECTOR_FOR_EACH (part, &pair->sides[SIDE_BASE]->parts) {
        struct part wanted = {&(struct part_facts){.name = part->facts->name->match}, 0};
        const struct part *match =
            wanted.facts->name
                ? bsearch(&wanted, new->parts.items, new->parts.count, sizeof wanted, by_index)
                : NULL;
        if (match && pairs.items)
            pairs.items[match - new->parts.items].sides[SIDE_BASE] = part;
        else
            VECTOR_PUSH(&pairs, (struct part_pair){{part, NULL}});
    }
    return pairs;
}

static void average(const struct unit_pair *pair) {
    struct baseline_unit *unit = pair->sides[SIDE_BASE];
    const struct baseline_unit *other = pair->sides[SIDE_NEW];
    double weight = 1.0 / ++unit->builds;
    part_pairs parts = pairing_parts(pair);
    VECTOR_FOR_EACH (part, &parts) {
        if (part->sides[SIDE_BASE] && part->sides[SIDE_NEW])
            part->sides[SIDE_BASE]->cpu_ns +=
                (float)weight * (part->sides[SIDE_NEW]->cpu_ns - part->sides[SIDE_BASE]->cpu_ns);
    }
    unit->cpu_ns += weight * (other->cpu_ns - unit->cpu_ns);
    unit->assembler_ns += weight * (other->assembler_ns - unit->assembler_ns);
    unit->peak_rss_bytes =
        (unit->peak_rss_bytes * (unit->builds - 1) + other->peak_rss_bytes) / unit->builds;
    free(parts.items);
}

bool pairing_merge(struct baseline *baseline, struct baseline *other) {
    unit_pairs pairs = pairing_make(baseline, other);
    bool has_common = false;
    double work = 0;
    double other_work = 0;
    VECTOR_FOR_EACH (pair, &pairs) {
        if (pair->sides[SIDE_BASE] && pair->sides[SIDE_NEW]) {
            average(pair);
            has_common = true;
            work += (double)baseline_work(pair->sides[SIDE_BASE]);
            other_work += fabs((double)baseline_work(pair->sides[SIDE_BASE]) -
                               (double)baseline_work(pair->sides[SIDE_NEW]));
        }
    }
    bool is_same = has_common && other_work <= SAME_CODE_TOLERANCE * work;
    if (is_same) {
        baseline->wall_ns =
            (baseline->wall_ns * baseline->builds + other->wall_ns) / (baseline->builds + 1);
        baseline->builds++;
        machine_speed_add(&baseline->speed, other->speed);
    }
    free(pairs.items);
    return is_same;
}

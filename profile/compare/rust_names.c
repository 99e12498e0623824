#include "profile/compare/rust_names.h"

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* A crate's name begins a path. */
char *rust_names_translate(const struct map *renamed, const char *text) {
    char *result;
    size_t result_size;
    FILE *file = must(open_memstream(&result, &result_size));
    for (const char *at = text; *at;) {
        size_t size = strspn(at, IDENTIFIER);
        bool begins_path = size && (at == text || at[-1] != ':') && at[size] == ':';
        const char *const *name = begins_path ? map_find_bytes(renamed, at, size) : NULL;
        size += !size;
        fwrite(name ? *name : at, 1, name ? strlen(*name) : size, file);
        at += size;
    }
    fclose(file);
    return must(result);
}

/* A crate that one side alone has. */
struct orphan {
    const struct baseline_unit *unit;
    struct map outline;
};

typedef VECTOR(struct orphan) orphan_list;

static orphan_list find_orphans(const struct baseline *baseline, const struct baseline *other) {
    struct map known = {0};
    VECTOR_FOR_EACH (unit, &other->units)
        map_get(&known, (*unit)->name);
    orphan_list orphans = {0};
    VECTOR_FOR_EACH (unit, &baseline->units) {
        if (baseline_is_crate(*unit) && !baseline_is_link(*unit) &&
            !baseline_is_dependency(*unit) && !map_find(&known, (*unit)->name))
            VECTOR_PUSH(&orphans, (struct orphan){.unit = *unit});
    }
    map_free(&known);
    return orphans;
}

/* The keys are the crate's own parts, with its name left out of theirs. */
static struct map outline_of(const struct baseline_unit *unit) {
    struct map blank = MAP_OF(const char *);
    *(const char **)map_get(&blank, unit->name) = "";
    struct map outline = {0};
    VECTOR_FOR_EACH (part, &unit->parts) {
        AUTO_FREE char *bare = rust_names_translate(&blank, part->facts->name->text);
        if (strcmp(bare, part->facts->name->text) != 0)
            map_get(&outline, bare);
    }
    map_free(&blank);
    return outline;
}

static bool are_mostly_alike(const struct map *a, const struct map *b) {
    size_t common = 0;
    VECTOR_FOR_EACH (part, &a->values)
        common += map_find(b, map_key(a, *part)) != NULL;
    return 2 * common > a->values.count && 2 * common > b->values.count;
}

struct map rust_names_find_renamed(struct baseline *base, struct baseline *new) {
    struct map renamed = MAP_OF(const char *);
    orphan_list olds = find_orphans(base, new);
    orphan_list news = find_orphans(new, base);
    VECTOR_FOR_EACH (old, &olds)
        old->outline = outline_of(old->unit);
    for (size_t i = 0; olds.count && i < news.count; i++) {
        const struct baseline_unit *unit = news.items[i].unit;
        struct map outline = outline_of(unit);
        VECTOR_FOR_EACH (old, &olds) {
            if (!map_find(&renamed, old->unit->name) && strcmp(old->unit->kind, unit->kind) == 0 &&
                are_mostly_alike(&old->outline, &outline)) {
                *(const char **)map_get(&renamed, old->unit->name) = unit->name;
                break;
            }
        }
        map_free(&outline);
    }
    VECTOR_FOR_EACH (old, &olds)
        map_free(&old->outline);
    free(olds.items);
    free(news.items);
    return renamed;
}

static void join(struct part_name *a, struct part_name *b) {
    if (a->match)
        a->match->match = NULL;
    if (b->match)
        b->match->match = NULL;
    a->match = b;
    b->match = a;
}

struct bearers {
    struct part_name *last[2];
    size_t counts[2];
};

/* rustc numbers the impls of a module, so one more derive renumbers all that follow it. */
static void match_by_labels(const struct map *renamed, struct baseline *const sides[2]) {
    struct map labels = MAP_OF(struct bearers);
    for (int side = 0; side < 2; side++) {
        VECTOR_FOR_EACH (item, &sides[side]->names.values) {
            struct part_name *name = *item;
            if (name->kind != PART_ITEM || !name->label[0])
                continue;
            /* A label may lack its module. */
            const char *number = strstr(name->text, "{impl#");
            AUTO_FREE char *text = text_format("%.*s\n%s", number ? (int)(number - name->text) : 0,
                                               name->text, name->label);
            AUTO_FREE char *key = side ? NULL : rust_names_translate(renamed, text);
            struct bearers *bearers = map_get(&labels, key ? key : text);
            bearers->last[side] = name;
            bearers->counts[side]++;
        }
    }
    VECTOR_FOR_EACH (item, &labels.values) {
        const struct bearers *bearers = *item;
        if (bearers->counts[0] == 1 && bearers->counts[1] == 1)
            join(bearers->last[0], bearers->last[1]);
    }
    map_free(&labels);
}

void rust_names_match(const struct map *renamed, struct baseline *base, struct baseline *new) {
    for (size_t i = 0; renamed->values.count && i < base->names.values.count; i++) {
        struct part_name *name = base->names.values.items[i];
        AUTO_FREE char *text = name->match ? NULL : rust_names_translate(renamed, name->text);
        struct part_name *match = text ? baseline_find_name(new, name->kind, text) : NULL;
        if (match && !match->match)
            join(name, match);
    }
    match_by_labels(renamed, (struct baseline *[]){base, new});
}

#include "profile/compare/notes.h"

#include "profile/compare/figures.h"
#include "profile/query/report.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"

#define MOST_NAMED 3

enum listing {
    ADDED,
    REMOVED,
    RENAMED,
    CACHED,
    REPLACED,
    LISTING_COUNT
};

struct noter {
    const struct comparison *comparison;
    struct arena arena;
    json_t *listings[LISTING_COUNT];
    json_t *notes;
};

static void note(struct noter *noter, const char *sentence) {
    json_array_append_new(noter->notes, json_string(sentence));
}

static void note_listing(struct noter *noter, enum listing listing, const char *what,
                         const char *meaning) {
    struct arena *arena = &noter->arena;
    size_t count = json_array_size(noter->listings[listing]);
    const char *names = "";
    double delta_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *unit = json_array_get(noter->listings[listing], i);
        delta_ns += json_number_value(json_object_get(unit, "delta_ns"));
        const char *was =
            listing == RENAMED ? say(arena, " (was %s)", quote(arena, text_at(unit, "was"))) : "";
        if (i < MOST_NAMED)
            names = say(arena, "%s%s%s%s", names, i ? ", " : "",
                        quote(arena, text_at(unit, "title")), was);
    }
    const char *cost =
        listing == RENAMED
            ? ""
            : say(arena, " (%s, %s)", quantity_time((uint64_t)rounded_ns(fabs(delta_ns))).text,
                  quantity_share((uint64_t)rounded_ns(fabs(delta_ns)),
                                 (uint64_t)rounded_ns(noter->comparison->base_ns))
                      .text);
    if (count)
        note(noter, say(arena, "%zu unit%s %s%s%s: %s%s.", count, count == 1 ? " was" : "s were",
                        what, cost, meaning, names,
                        count > MOST_NAMED ? say(arena, " and %zu more", count - MOST_NAMED) : ""));
}

static void list_pair(struct noter *noter, const struct unit_pair *pair) {
    enum side side = pair->sides[SIDE_NEW] != NULL;
    const struct baseline_unit *unit = pair->sides[side];
    const struct baseline_unit *other = pair->sides[!side];
    assert(unit);
    /* A crate's link goes by the crate. */
    if (other && (pair->is_replaced || !pair->is_renamed ||
                  (baseline_is_link(unit) && baseline_is_crate(unit))))
        return;
    json_t *row = must(json_pack("{ss ss ss*}", "name", unit->name, "title", unit->title, "was",
                                 other ? other->name : NULL));
    if (!other)
        json_object_set_new(row, "delta_ns",
                            json_integer(rounded_ns(comparison_lone_ns(noter->comparison, pair))));
    json_array_append_new(
        noter->listings[other                                                        ? RENAMED
                        : pair->is_replaced                                          ? REPLACED
                        : baseline_has_cached(noter->comparison->sides[!side], unit) ? CACHED
                        : side == SIDE_NEW                                           ? ADDED
                                                                                     : REMOVED],
        row);
}

static void note_settings(struct noter *noter) {
    struct arena *arena = &noter->arena;
    struct map counts = MAP_OF(size_t);
    VECTOR_FOR_EACH (unit, &noter->comparison->units) {
        const struct baseline_unit *const *sides = unit->sides;
        if (unit->compiler)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The %s differs (%s)",
                                     baseline_is_link(sides[SIDE_NEW]) ? "linker" : "compiler",
                                     quote(arena, unit->compiler)));
        if (unit->flags)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The flags differ (%s)", quote(arena, unit->flags)));
        if (unit->has_one_inside)
            ++*(size_t *)map_get(
                &counts,
                "Only times can be compared, since one side saw the compiler from outside only,");
        if (unit->has_other_cut)
            ++*(size_t *)map_get(
                &counts,
                "The front end is compared by its time alone, since one side saw less of it,");
        if (!unit->replacement && baseline_is_crate(sides[SIDE_NEW]) &&
            strcmp(sides[SIDE_BASE]->variant, sides[SIDE_NEW]->variant) != 0)
            ++*(size_t *)map_get(&counts,
                                 say(arena, "The version of %s differs (%s)",
                                     quote(arena, sides[SIDE_NEW]->name),
                                     quote(arena, say(arena, "%s -> %s", sides[SIDE_BASE]->variant,
                                                      sides[SIDE_NEW]->variant))));
    }
    for (size_t i = 0; i < counts.values.count && i < 4 * MOST_NAMED; i++) {
        size_t count = *(size_t *)counts.values.items[i];
        note(noter, say(arena, "%s in %zu unit%s.", map_key(&counts, counts.values.items[i]), count,
                        plural(count)));
    }
    if (counts.values.count > 4 * MOST_NAMED)
        note(noter, say(arena, "There are %zu more such differences.",
                        counts.values.count - 4 * MOST_NAMED));
    map_free(&counts);
}

void notes_add(const struct comparison *comparison, bool counts_lone_units, json_t *verdict) {
    static const char *const keys[LISTING_COUNT] = {"added", "removed", "renamed", "cached",
                                                    "replaced"};
    struct noter noter = {.comparison = comparison, .notes = must(json_array())};
    json_t *units = must(json_object());
    for (size_t i = 0; i < LISTING_COUNT; i++)
        json_object_set_new(i == REPLACED ? verdict : units, keys[i],
                            noter.listings[i] = must(json_array()));
    VECTOR_FOR_EACH (pair, &comparison->pairs)
        list_pair(&noter, pair);
    note_settings(&noter);
    if (!comparison->has_unchanged_work)
        note(&noter,
             comparison->has_probe
                 ? "Too little work is the same on both sides, so the machine's speed is taken "
                   "from a "
                   "fixed piece of work, and the margin is wide."
                 : "Too little work is the same on both sides to correct for the machine's speed, "
                   "so the margin is wide.");
    if (!counts_lone_units) {
        note_listing(&noter, ADDED, "added", ", which `--no-count-added` leaves out");
        note_listing(&noter, REMOVED, "removed", ", which `--no-count-added` leaves out");
    }
    note_listing(&noter, RENAMED, "renamed", "");
    note_listing(&noter, CACHED, "taken from a cache on one side", ", and cannot be compared");
    json_object_set_new(verdict, "units", units);
    json_object_set_new(verdict, "notes", noter.notes);
    arena_free(&noter.arena);
}

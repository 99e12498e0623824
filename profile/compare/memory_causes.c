#include "profile/compare/memory_causes.h"

#include "profile/util/prose.h"
#include "profile/util/quantities.h"

/* Allocators and threads move a peak by less than both of these. */
#define SMALLEST_RISE_BYTES (16 << 20)
#define SMALLEST_RISE_DIVISOR 10
/* A smaller rise with no cause may be only more of the compiler's own code. */
#define SMALLEST_UNEXPLAINED_BYTES (64 << 20)
/* A row is the cause if it has this part of its unit's rise for certain. */
#define LEAST_CAUSE_DIVISOR 4

struct rise {
    const struct baseline_unit *base;
    const struct baseline_unit *new;
    uint64_t bytes;
    const struct raiser *cause; /* Or NULL. */
    uint64_t cause_bytes;
    size_t units;
};

static bool is_same(const struct raiser *a, const struct raiser *b) {
    /* One instance goes by its own name, and several by their set's. */
    size_t size = strcspn(a->name + 1, "<(") + 1;
    bool has_set = MATCHES(a->kind, "template", "function") && a->name[0] && b->name[0];
    return strcmp(a->kind, b->kind) == 0 &&
           (strcmp(a->name, b->name) == 0 || (has_set && size == strcspn(b->name + 1, "<(") + 1 &&
                                              strncmp(a->name, b->name, size) == 0));
}

/* The most that the base can have had of it. Lines move, so they do not count. */
static uint64_t bytes_before(const struct baseline_unit *base, const struct raiser *raiser) {
    const raiser_list *rows = &base->raisers;
    if (!rows->items)
        return base->peak_rss_bytes;
    uint64_t bytes = 0;
    VECTOR_FOR_EACH (row, rows)
        bytes += is_same(row, raiser) ? row->bytes : 0;
    uint64_t unlisted_bytes = rows->count < MOST_RAISERS
                                  ? base->peak_rss_bytes * LEAST_RAISER_PERCENT / 100
                                  : rows->items[rows->count - 1].bytes;
    return bytes                                    ? bytes
           : unlisted_bytes > SMALLEST_RAISER_BYTES ? unlisted_bytes
                                                    : SMALLEST_RAISER_BYTES;
}

static void find_cause(struct rise *rise) {
    VECTOR_FOR_EACH (row, &rise->new->raisers) {
        uint64_t bytes = time_less(row->bytes, bytes_before(rise->base, row));
        if (bytes > rise->cause_bytes && bytes >= rise->bytes / LEAST_CAUSE_DIVISOR) {
            rise->cause = row;
            rise->cause_bytes = bytes < rise->bytes ? bytes : rise->bytes;
        }
        if (rise->cause_bytes == rise->bytes)
            break;
    }
}

static int largest_first(const void *left, const void *right) {
    const struct rise *a = left;
    const struct rise *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes)
                                : strcmp(a->new->title, b->new->title);
}

static const char *summary_of(struct arena *arena, const struct rise *rise) {
    const char *why =
        rise->cause ? say(arena, "About %s of the rise is from %s%s.",
                          quantity_bytes(rise->cause_bytes).text, raiser_phrase(arena, rise->cause),
                          rise->units > 1 ? say(arena, ", which also raises %zu other unit%s",
                                                rise->units - 1, plural(rise->units - 1))
                                          : "")
        : rise->base->raisers.items && rise->new->raisers.items
            ? "No one thing in it accounts for much of that."
            : "What took its memory was not recorded on both sides.";
    return say(arena, "%s%s needs %s of memory, up from %s. %s%s",
               baseline_is_link(rise->new) ? "The link of " : "", quote(arena, rise->new->title),
               quantity_bytes(rise->new->peak_rss_bytes).text,
               quantity_bytes(rise->base->peak_rss_bytes).text, why,
               strcmp(rise->base->compiler, rise->new->compiler) != 0 ? " Its compiler has changed."
               : strcmp(rise->base->flags, rise->new->flags) != 0     ? " Its flags have changed."
                                                                      : "");
}

static json_t *describe(struct arena *arena, const struct rise *rise) {
    const struct raiser *cause = rise->cause;
    const char *file = cause ? cause->file : NULL;
    return must(json_pack(
        "{ss ss ss* so* sI ss sI sI sI ss}", "name", cause ? cause->name : rise->new->name, "kind",
        cause ? cause->kind : "unit", "file", file, "line", file ? json_integer(cause->line) : NULL,
        "delta_bytes", (json_int_t)(cause ? rise->cause_bytes : rise->bytes), "unit",
        rise->new->name, "base_bytes", (json_int_t)rise->base->peak_rss_bytes, "new_bytes",
        (json_int_t)rise->new->peak_rss_bytes, "units", (json_int_t)rise->units, "summary",
        summary_of(arena, rise)));
}

json_t *memory_causes_find(const unit_pairs *pairs) {
    VECTOR(struct rise) rises = {0};
    VECTOR_FOR_EACH (pair, pairs) {
        struct rise rise = {pair->sides[SIDE_BASE], pair->sides[SIDE_NEW], .units = 1};
        if (!rise.base || !rise.new || !rise.base->peak_rss_bytes)
            continue;
        rise.bytes = time_less(rise.new->peak_rss_bytes, rise.base->peak_rss_bytes);
        if (rise.bytes <= SMALLEST_RISE_BYTES ||
            rise.bytes <= rise.base->peak_rss_bytes / SMALLEST_RISE_DIVISOR)
            continue;
        find_cause(&rise);
        if (rise.cause || rise.bytes >= SMALLEST_UNEXPLAINED_BYTES)
            VECTOR_PUSH(&rises, rise);
    }
    VECTOR_SORT(&rises, largest_first);

    struct arena arena = {0};
    struct map firsts = MAP_OF(struct rise *);
    VECTOR_FOR_EACH (rise, &rises) {
        const struct raiser *cause = rise->cause;
        struct rise **first =
            map_get(&firsts, cause && cause->file
                                 ? say(&arena, "%s:%u %s", cause->file, cause->line, cause->name)
                                 : say(&arena, "%p", (void *)rise));
        if (*first)
            (*first)->units++;
        else
            *first = rise;
    }
    json_t *rows = must(json_array());
    VECTOR_FOR_EACH (first, &firsts.values)
        json_array_append_new(rows, describe(&arena, *(struct rise **)*first));
    map_free(&firsts);
    arena_free(&arena);
    free(rises.items);
    return rows;
}

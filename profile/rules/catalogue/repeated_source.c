/* A source that several targets each compile for themselves. */
#include "profile/rules/descriptions.h"
#include "profile/toolchain/flags.h"
#include <inttypes.h>

#define LEAST_PERCENT 5

/* The compiles of one source that did the same work with the same flags for code. */
struct copies {
    const struct build_unit *costliest;
    size_t count;
    uint64_t ns;
};

static struct map find_copies(const struct build *build) {
    struct map all = MAP_OF(struct copies);
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        if (unit->kind != UNIT_COMPILE || unit->crate_kind[0] || !unit->work ||
            build->is_from_time_traces || strcmp(unit->name, "stdin") == 0)
            continue;
        AUTO_FREE char *flags = flags_for_code(&process_driver(unit->process)->invocation, true);
        AUTO_FREE char *key =
            text_format("%s\n%s\n%" PRIu64 "\n%s", unit->name, unit->tool, unit->work, flags);
        struct copies *copies = map_get(&all, key);
        copies->costliest = copies->count++ && copies->costliest->busy_ns > unit->busy_ns
                                ? copies->costliest
                                : unit;
        copies->ns += unit->busy_ns;
    }
    return all;
}

static void find(struct survey *survey, const struct rule *rule) {
    struct map all = find_copies(survey->build);
    const struct copies *largest = NULL;
    size_t sources = 0;
    uint64_t ns = 0;
    uint64_t saving_ns = 0;
    VECTOR_FOR_EACH (item, &all.values) {
        const struct copies *copies = *item;
        if (copies->count < 2)
            continue;
        sources++;
        ns += copies->ns;
        saving_ns += copies->ns - copies->costliest->busy_ns;
        largest = largest && largest->ns >= copies->ns ? largest : copies;
    }
    if (largest && stands_out(saving_ns, survey->units_ns, LEAST_PERCENT)) {
        struct draft draft =
            draft_open(survey, rule, largest->costliest->name, ns, survey->units_ns);
        draft.finding->file = largest->costliest->name;
        draft_state(&draft, "%s is compiled %s times, with the same work each time.",
                    quote(draft.arena, largest->costliest->name),
                    quantity_count(largest->count).text);
        if (sources > 1)
            draft_state(&draft, "With %s more source%s that %s compiled again, that costs %s.",
                        quantity_count(sources - 1).text, plural(sources - 1),
                        sources == 2 ? "is" : "are", draft_cost(&draft, ns));
        else
            draft_state(&draft, "That costs %s.", draft_cost(&draft, ns));
        draft_promise(&draft, saving_ns, "Compile %s once, in a library that those targets link.",
                      sources > 1 ? "each" : "it");
    }
    map_free(&all);
}

const struct rule repeated_source_rule = {"repeated-source", "repeated", .cuts_across = true,
                                          .find = find};

#include "profile/read/probe_outcomes.h"

#include "profile/util/prose.h"
#include "profile/util/quantities.h"

#define NAMES_SAID 3
#define TOLERATED_OVERHEAD 10

struct glob_outcome {
    bool has_match;
    uint32_t left_out;
    const char *near;
};

void probe_outcomes_add(struct probe_outcomes *outcomes, struct build *build,
                        const struct unit *unit) {
    outcomes->globs.value_size = sizeof(struct glob_outcome);
    build->probes.value_size = sizeof(struct probe_outcome);
    for (size_t i = 0; i < unit->probe_glob_count; i++) {
        const struct unit_probe_glob *glob = &unit->probe_globs[i];
        struct glob_outcome *outcome = map_get(&outcomes->globs, glob->glob);
        outcome->has_match |= glob->matches > 0;
        outcome->left_out = glob->left_out > outcome->left_out ? glob->left_out : outcome->left_out;
        if (!outcome->near && glob->near[0])
            outcome->near = arena_copy(&build->arena, glob->near);
    }
    for (size_t i = 0; i < unit->probe_count; i++) {
        struct probe_outcome *outcome = map_get(&build->probes, unit->probes[i].name);
        if (!outcome->problem && unit->probes[i].problem[0])
            outcome->problem = arena_copy(&build->arena, unit->probes[i].problem);
    }
    for (size_t i = 0; i < unit->probe_calls_count; i++) {
        const struct unit_probe_calls *calls = &unit->probe_calls[i];
        ((struct probe_outcome *)map_get(&build->probes, calls->probe->name))->has_run = true;
        outcomes->overhead_ns += calls->overhead_ns;
    }
    outcomes->cpu_ns += unit->probe_calls_count ? unit->cpu_ns : 0;
}

static void warn_of_glob(struct build *build, const char *glob,
                         const struct glob_outcome *outcome) {
    struct arena *arena = &build->arena;
    const char *near = "";
    FOR_EACH_LINE (line, outcome->near)
        near = say(arena, "%s%s%s", near, near[0] ? ", " : "; near names are ",
                   quote(arena, say(arena, "%.*s", (int)strcspn(line, "\n"), line)));
    if (!outcome->has_match)
        build_warn(build, NULL, "the probe %s matches no function that has a symbol%s",
                   quote(arena, glob), near);
    if (outcome->left_out)
        build_warn(build, NULL, "%s matches of %s were left out: the limit is %s probes",
                   quantity_count(outcome->left_out).text, quote(arena, glob),
                   quantity_count(MOST_PROBES).text);
    build->has_too_many_probes |= outcome->left_out > 0;
}

static void warn_of_functions(struct build *build, bool have_problems, const char *what) {
    size_t count = 0;
    const char *names = "";
    VECTOR_FOR_EACH (item, &build->probes.values) {
        const struct probe_outcome *outcome = *item;
        bool is_one =
            have_problems ? outcome->problem != NULL : !outcome->problem && !outcome->has_run;
        if (is_one && count++ < NAMES_SAID)
            names = say(&build->arena, "%s%s%s", names, names[0] ? ", " : "",
                        quote(&build->arena, map_key(&build->probes, outcome)));
    }
    if (count)
        build_warn(build, NULL, "%s match%s %s: %s%s (`ccprof report --section unprobed`)",
                   quantity_count(count).text, count == 1 ? "" : "es", what, names,
                   count > NAMES_SAID ? " and more" : "");
}

void probe_outcomes_warn(struct probe_outcomes *outcomes, struct build *build) {
    VECTOR_FOR_EACH (outcome, &outcomes->globs.values)
        warn_of_glob(build, map_key(&outcomes->globs, *outcome), *outcome);
    warn_of_functions(build, true, "could not be probed");
    warn_of_functions(build, false, "never fired");
    if (outcomes->overhead_ns > outcomes->cpu_ns / TOLERATED_OVERHEAD)
        build_warn(build, NULL,
                   "probing itself cost about %s of the compilers' time, which all times but the "
                   "probes' include; leave out the functions with the most calls",
                   quantity_share(outcomes->overhead_ns, outcomes->cpu_ns).text);
    map_free(&outcomes->globs);
}

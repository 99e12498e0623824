#include "profile/analyse/baseline_builder.h"

#include "profile/diff/flags.h"
#include "profile/model/arguments.h"
#include "profile/tools/jobs.h"
#include "profile/util/paths.h"

void collector_init(struct collector *collector, struct baseline *baseline,
                    const struct build *build) {
    baseline_init(baseline);
    cutter_init(&collector->cutter, baseline, build);
    collector->units = MAP_OF(struct baseline_unit *);
}

static struct baseline_unit *unit_of(struct collector *collector,
                                     const struct build_unit *summary) {
    struct baseline_unit **unit = map_get_bytes(&collector->units, &summary, sizeof(void *));
    if (!*unit)
        *unit = baseline_add_unit(collector->cutter.baseline);
    return *unit;
}

static void set_flags(struct baseline *baseline, struct baseline_unit *unit,
                      const struct unit_strings *arguments, bool is_link) {
    AUTO_FREE char *flags = flags_from(arguments, is_link);
    unit->flags = baseline_text(baseline, flags);
}

void collector_add_unit(void *context, const struct build_unit *summary,
                        const struct unit *inside) {
    struct collector *collector = context;
    struct baseline *baseline = collector->cutter.baseline;
    struct baseline_unit *unit = unit_of(collector, summary);
    unit->compiler = baseline_text(baseline, inside->host[0] ? inside->host : inside->tool);
    /* The driver's flags are those that the user wrote, but may be in a file that has gone. */
    const struct unit_strings *written = &tool_driver_of(summary->process)->arguments;
    bool is_complete = written->count > 1 && !arguments_match(written, LIST("@*"));
    if (summary->kind != UNIT_LINK)
        set_flags(baseline, unit, is_complete ? written : &inside->arguments, false);
    /* What a harvested trace lists depends on timing. */
    if (!inside->harvest[0])
        cutter_cut(&collector->cutter, inside, unit);
}

/* A crate's link goes by the crate, since its output has a hash. */
static void describe(struct baseline *baseline, struct baseline_unit *unit,
                     const struct build_unit *summary) {
    const struct build_unit *outer =
        summary->kind == UNIT_LINK ? process_outer_unit(summary->process) : NULL;
    const struct build_unit *named = outer && outer->title == summary->title ? outer : summary;
    AUTO_FREE char *kind = concat(unit_kind_name(summary->kind), named->crate_kind[0] ? " " : "",
                                  named->crate_kind, NULL);
    unit->name = arena_copy(&baseline->arena, named->name);
    unit->title = arena_copy(&baseline->arena, summary->title);
    unit->kind = baseline_text(baseline, kind);
    unit->variant =
        arena_copy(&baseline->arena, named->crate_kind[0] ? named->crate_version : summary->output);
    unit->cpu_ns = (double)summary->cpu_ns;
    unit->peak_rss_bytes = summary->peak_rss_bytes;
    if (!unit->compiler)
        unit->compiler = baseline_text(baseline, summary->tool);
    if (!unit->flags && (summary->kind == UNIT_COMPILE || (summary->kind == UNIT_LINK && !outer)))
        set_flags(baseline, unit, &tool_driver_of(summary->process)->arguments,
                  summary->kind == UNIT_LINK);
    unit->flags = unit->flags ? unit->flags : "";

    struct part rest = {.name = baseline_name(baseline, PART_PROCESS, ""), .cpu_ns = unit->cpu_ns};
    VECTOR_FOR_EACH (part, &unit->parts)
        rest.cpu_ns -= part->name->kind < PART_PROCESS ? part->cpu_ns : 0;
    rest.cpu_ns = rest.cpu_ns > 0 ? rest.cpu_ns : 0;
    VECTOR_PUSH(&unit->parts, rest);
}

/* For free, or NULL. */
static char *find_flaw(const struct build *build) {
    if (build->is_from_time_traces)
        return xstrdup("clang's own traces lack the counts that a comparison rests on; record the "
                       "build with `ccprof record`");
    VECTOR_FOR_EACH (item, &build->units) {
        if ((*item)->has_counters)
            return xstrdup(
                "was recorded with --count, which adds code to compile; record it without");
    }
    if (build->unsuccessful)
        return build_outcome(build);
    if (build->first_loss)
        return text_format("the recording is incomplete: %s", build->first_loss);
    return build->units.count ? NULL : xstrdup("no compiler ran (was the build up to date?)");
}

void collector_finish(struct collector *collector, const struct build *build) {
    struct baseline *baseline = collector->cutter.baseline;
    VECTOR_FOR_EACH (summary, &build->units)
        describe(baseline, unit_of(collector, *summary), *summary);
    VECTOR_FOR_EACH (process, &build->processes) {
        const char *source = jobs_cached_source(*process);
        if (source)
            map_get(&baseline->cached, path_last(source));
    }
    AUTO_FREE char *flaw = find_flaw(build);
    baseline->flaw = flaw ? arena_copy(&baseline->arena, flaw) : NULL;
    baseline->wall_ns = build->wall_ns;
    cutter_free(&collector->cutter);
    map_free(&collector->units);
}

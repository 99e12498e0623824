#include "cli/summary.h"

#include "cli/cli.h"
#include "profile/counts/counts.h"
#include "profile/model/memory_use.h"
#include "profile/read/recording.h"
#include "profile/read/unit_summary.h"
#include "profile/record/file_facts.h"
#include "profile/record/peak_history.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/shell.h"
#include "profile/util/shorten.h"

#define MOST_UNFINISHED_NAMED 3
#define LONGEST_DETAIL 160

static void name_unfinished(const struct build *build) {
    size_t named = 0;
    bool ran_out = false;
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        bool was_fatal = memory_use_was_fatal(build, unit);
        ran_out |= was_fatal;
        if ((unit->open_scopes.count < 2 && !was_fatal) || named++ >= MOST_UNFINISHED_NAMED)
            continue;
        const struct open_scope *scope = unit_summary_culprit(unit);
        AUTO_FREE char *detail = demangle_within(scope ? scope->detail : "");
        AUTO_FREE char *fitted = shorten_to_fit(detail, LONGEST_DETAIL);
        AUTO_FREE char *where =
            scope ? text_format(": it was in %s %s", scope->name, fitted) : xstrdup("");
        if (was_fatal)
            cli_say("the kernel killed %s for lack of memory, when it held %s%s", unit->title,
                    quantity_bytes(unit->peak_rss_bytes).text, where);
        else
            cli_say("%s did not finish%s", unit->title, where);
    }
    if (ran_out && !build->memory.limit_bytes)
        cli_say("with `--memory-limit auto`, jobs wait until there is room for them");
}

static void summarise_limit(const struct build *build, uint64_t held_bytes) {
    struct memory_use use;
    memory_use_find(&use, build);
    struct quantity limit = quantity_bytes(build->memory.limit_bytes);
    const struct holds *holds = &use.holds;
    if (holds->jobs)
        cli_say("for the limit of %s, %s job%s held back for %s in all", limit.text,
                quantity_count(holds->jobs).text, holds->jobs == 1 ? " was" : "s were",
                quantity_time(holds->ns).text);
    else
        cli_say("no job was held back for the limit of %s", limit.text);
    if (holds->stops)
        cli_say("%s run%s stopped and repeated, which cost %s of CPU time",
                quantity_count(holds->stops).text, holds->stops == 1 ? " was" : "s were",
                quantity_time(holds->lost_cpu_ns).text);
    const struct build_unit *largest = use.jobs.count ? use.jobs.items->unit : NULL;
    if (largest && largest->peak_rss_bytes > build->memory.limit_bytes)
        cli_say("warning: %s needs %s by itself, which is more than the limit", largest->title,
                quantity_bytes(largest->peak_rss_bytes).text);
    else if (held_bytes > build->memory.limit_bytes)
        cli_say("warning: the build held %s at one time, which is more than the limit",
                quantity_bytes(held_bytes).text);
    memory_use_free(&use);
}

static void summarise_counts(const char *folder, struct build *build, size_t compiles) {
    struct counts counts;
    counts_load(&counts, folder, build);
    bool has_counters = false;
    VECTOR_FOR_EACH (unit, &build->units)
        has_counters |= (*unit)->has_counters;
    size_t called = 0;
    VECTOR_FOR_EACH (function, &counts.functions)
        called += (*function)->counters[0] > 0;
    if (counts.functions.count)
        cli_say("counted %s function%s, of which %s ran",
                quantity_count(counts.functions.count).text, plural(counts.functions.count),
                quantity_count(called).text);
    else if (has_counters)
        cli_say("no counted program ran; `ccprof record --append -- PROGRAM` adds a run");
    if (compiles && has_counters)
        cli_say("the build folder now holds counted objects: clean it before an ordinary build");
    else if (!compiles && !build->unsuccessful)
        build_warn(build, NULL,
                   "nothing was compiled, so no counters were added: clean the build first");
    counts_free(&counts);
}

void summary_say(const char *folder, const char *run, uint64_t wall_ns, bool is_counted,
                 uint64_t held_bytes) {
    struct build build;
    build_init(&build);
    struct map read_files = MAP_OF(uint64_t);
    AUTO_FREE char *problem = recording_load(
        folder, &(struct load_options){{file_facts_add_unit, &read_files}, .only_run = run},
        &build);
    file_facts_note(&build, &read_files, folder, run);
    map_free(&read_files);
    peak_history_save(&build, folder, run);
    size_t counts[UNIT_KIND_COUNT] = {0};
    size_t failures = 0;
    VECTOR_FOR_EACH (unit, &build.units) {
        counts[(*unit)->kind]++;
        failures += (*unit)->status == STATUS_FAILED;
    }
    size_t units = counts[UNIT_COMPILE] + counts[UNIT_LINK];

    cli_say("recorded %s unit%s (%s compile%s, %s link%s) in %s", quantity_count(units).text,
            plural(units), quantity_count(counts[UNIT_COMPILE]).text, plural(counts[UNIT_COMPILE]),
            quantity_count(counts[UNIT_LINK]).text, plural(counts[UNIT_LINK]),
            quantity_time(wall_ns).text);
    if (failures)
        cli_say("%s of them failed", quantity_count(failures).text);
    name_unfinished(&build);
    if (build.memory.limit_bytes && units)
        summarise_limit(&build, held_bytes);
    if (is_counted)
        summarise_counts(folder, &build, counts[UNIT_COMPILE]);
    cli_say_warnings(&build);
    if (problem)
        cli_say("warning: %s", problem);
    else if (units == 0 && !build.unsuccessful && !counts_are_in(folder) &&
             build.warnings.values.count == 0)
        cli_say("%s: no compiler ran (was the build up to date?)", folder);
    if (units > 0) {
        const char *words[] = {"ccprof", "report", folder};
        struct string_list next = {words, strcmp(folder, DEFAULT_PROFILE) ? 3 : 2};
        AUTO_FREE char *command = shell_command(&next, SIZE_MAX);
        cli_say("to see where the time went, run `%s`", command);
    }
    build_free(&build);
}

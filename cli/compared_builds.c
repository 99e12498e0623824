#include "cli/compared_builds.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "profile/compare/verdict.h"
#include "profile/query/report.h"
#include "profile/util/json_values.h"

void compared_builds_load(struct baseline *baseline, const char *path) {
    output_protect(path);
    char *problem = report_load_baseline(path, baseline, cli_progress);
    if (problem)
        cli_fail("%s", problem);
}

void compared_builds_load_rows(struct row_changes *changes, enum side side, const char *path) {
    const struct section *section = changes->section;
    struct report report = {.only = section};
    char *problem = report_load(&report, path, cli_progress);
    if (problem)
        cli_fail("%s", problem);
    /* Those would seem to be new, or gone. */
    if (count_at(json_object_get(report.saved, "left_out"), section->key))
        cli_fail("%s: lacks its cheapest %s; save it with `--top 0`, or compare the recording",
                 path, section->key);
    if (!row_changes_add(changes, side, &report) && section->option)
        cli_fail("%s: has no %s; record both builds with %s", path, section->key, section->option);
    report_free(&report);
}

json_t *compared_builds_compare_rows(struct baseline *const sides[2], const char *const paths[2],
                                     const struct gates *gates, struct row_changes *changes) {
    struct comparison comparison;
    comparison_make(&comparison, sides[SIDE_BASE], sides[SIDE_NEW]);
    if (!comparison_has_compile(&comparison))
        cli_fail("%s and %s have no compile in common (are they clean builds of one project, "
                 "without a compiler cache?)",
                 paths[SIDE_BASE], paths[SIDE_NEW]);

    if (comparison.unknown_ns > comparison.base_ns / 2)
        cli_fail("%s took most of what %s compiled from a cache; record it without one",
                 paths[SIDE_BASE], paths[SIDE_NEW]);

    json_t *verdict = verdict_make(&comparison, gates);
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++)
        json_object_set_new(
            json_object_get(verdict, side == SIDE_BASE ? "base" : "new"), "name",
            json_string(arena_text(&sides[side]->arena, paths[side], strlen(paths[side]))));
    if (changes)
        row_changes_judge(changes, &comparison, verdict);
    comparison_free(&comparison);
    return verdict;
}

json_t *compared_builds_compare(struct baseline *const sides[2], const char *const paths[2],
                                const struct gates *gates) {
    return compared_builds_compare_rows(sides, paths, gates, NULL);
}

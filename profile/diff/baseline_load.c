#include "profile/diff/baseline_load.h"

#include "profile/analyse/baseline_builder.h"
#include "profile/read/load.h"
#include "profile/read/saved_report.h"
#include "profile/report/baseline_json.h"

static char *load_saved(const char *path, const json_t *saved, struct baseline *baseline) {
    const json_t *member = json_object_get(saved, BASELINE_KEY);
    baseline_init(baseline);
    if (!member)
        return text_format("%s: was saved without its baseline; save it without --top and "
                           "--filter, or with `--section " BASELINE_KEY "`",
                           path);
    AUTO_FREE char *problem = baseline_json_read(member, baseline);
    return problem ? text_format("%s: %s", path, problem) : NULL;
}

char *baseline_load(const char *path, struct baseline *baseline, void (*progress)(size_t, size_t)) {
    json_t *saved;
    char *problem = saved_report_read(path, &saved);
    if (problem) {
        baseline_init(baseline);
    } else if (saved) {
        problem = load_saved(path, saved, baseline);
    } else {
        struct build build;
        struct collector collector;
        collector_init(&collector, baseline, &build);
        problem = load_profile(path,
                               &(struct load_options){.visitor = {collector_add_unit, &collector},
                                                      .progress = progress},
                               &build);
        collector_finish(&collector, &build);
        build_free(&build);
    }
    json_decref(saved);
    return !problem && baseline->flaw ? text_format("%s: %s", path, baseline->flaw) : problem;
}

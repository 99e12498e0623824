#include "profile/read/load.h"

#include "profile/counts/counts.h"
#include "profile/read/recording.h"
#include "profile/read/time_trace_file.h"
#include "profile/read/time_traces.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"

#include <errno.h>
#include <unistd.h>

bool load_is_recording_file(const char *path) {
    return has_suffix(path, UNIT_SUFFIX) || has_suffix(path, LOG_SUFFIX);
}

char *load_profile(const char *path, const struct load_options *options, struct build *build) {
    build_init(build);
    if (access(path, R_OK) < 0)
        return text_format("%s: %s%s", path, strerror(errno),
                           errno == ENOENT ? " (`ccprof record -- COMMAND` makes a recording)"
                                           : "");
    if (recording_is_in(path))
        return recording_load(path, options, build);
    if (options->with_counts && counts_are_in(path))
        return NULL;
    if (load_is_recording_file(path))
        return text_format("%s: is one file of a recording; name its folder", path);
    return time_traces_load(path, options, build);
}

const char *load_unit(const struct build_unit *summary, struct unit *unit) {
    if (!summary->is_time_trace)
        return recording_reread(summary, unit);
    AUTO_FREE char *problem = time_trace_file_read(summary->file, unit);
    return problem ? "it has changed since it was first read" : NULL;
}

struct revisit {
    struct build *build;
    const struct unit_visitor *visitor;
};

static void read_again(void *context, size_t index, void *item) {
    const struct build_unit *summary = ((struct revisit *)context)->build->units.items[index];
    struct read_unit *read = item;
    if (summary->file)
        read->problem = load_unit(summary, &read->unit);
}

static void visit_again(void *context, size_t index, void *item) {
    const struct revisit *revisit = context;
    const struct build_unit *summary = revisit->build->units.items[index];
    struct read_unit *read = item;
    if (read->problem) {
        build_leave_out(revisit->build, summary->file, read->problem);
    } else if (summary->file) {
        revisit->visitor->visit(revisit->visitor->context, summary, &read->unit);
        unit_free(&read->unit);
    }
}

void load_revisit(struct build *build, const struct unit_visitor *visitor) {
    pipeline_run(&(struct pipeline){.count = build->units.count,
                                    .item_size = sizeof(struct read_unit),
                                    .read = read_again,
                                    .fold = visit_again,
                                    .context = &(struct revisit){build, visitor}});
}

#include "profile/read/load.h"

#include "profile/read/recording.h"
#include "profile/read/time_trace_file.h"
#include "profile/read/time_traces.h"
#include "profile/read/units.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_recording_file(const char *path) {
    return has_suffix(path, UNIT_SUFFIX) || has_suffix(path, LOG_SUFFIX);
}

char *load_saved_text(const char *path, size_t *size, char **problem) {
    struct stat status;
    bool is_file = !is_recording_file(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    *problem = NULL;
    /* A trace lacks this key, and so is not parsed twice. */
    return is_file ? json_file_text(path, "\"wall_ns\"", size, problem) : NULL;
}

char *load_profile(const char *path, const struct load_options *options, struct build *build) {
    build_init(build);
    build->path = MATCHES(path, DEFAULT_PROFILE, DEFAULT_PROFILE "/")
                      ? NULL
                      : arena_text(&build->arena, path, strlen(path));
    if (access(path, R_OK) < 0)
        return text_format("%s: %s%s", path, strerror(errno),
                           errno == ENOENT ? " (`ccprof record -- COMMAND` makes a recording)"
                                           : "");
    if (recording_is_in(path))
        return recording_load(path, options, build);
    if (options->has_counts)
        return NULL;
    if (is_recording_file(path))
        return text_format("%s: is one file of a recording; name its folder", path);
    return time_traces_load(path, options, build);
}

const char *load_unit(const struct build_unit *summary, const struct unit_inside *inside,
                      struct unit *unit) {
    AUTO_FREE char *failure =
        summary->is_time_trace ? time_trace_file_read(inside->file, unit) : NULL;
    const char *problem = failure                  ? "it has changed since it was first read"
                          : summary->is_time_trace ? NULL
                                                   : units_reread(inside, unit);
    unit->process = inside->process;
    unit->place = inside;
    return problem;
}

struct place {
    const struct build_unit *summary;
    const struct unit_inside *inside;
};

struct revisit {
    struct build *build;
    const struct unit_visitor *visitor;
    VECTOR(struct place) places;
};

static void read_again(void *context, size_t index, void *item) {
    const struct place *place = &((struct revisit *)context)->places.items[index];
    struct read_unit *read = item;
    read->problem = load_unit(place->summary, place->inside, &read->unit);
}

static void visit_again(void *context, size_t index, void *item) {
    const struct revisit *revisit = context;
    const struct place *place = &revisit->places.items[index];
    struct read_unit *read = item;
    if (read->problem) {
        build_leave_out(revisit->build, place->inside->file, read->problem);
    } else {
        revisit->visitor->visit(revisit->visitor->context, place->summary, &read->unit);
        unit_free(&read->unit);
    }
}

void load_revisit(struct build *build, const struct unit_visitor *visitor) {
    struct revisit revisit = {build, visitor, {0}};
    VECTOR_FOR_EACH (unit, &build->units) {
        VECTOR_FOR_EACH (inside, &(*unit)->insides)
            VECTOR_PUSH(&revisit.places, (struct place){*unit, inside});
    }
    pipeline_run(&(struct pipeline){.count = revisit.places.count,
                                    .item_size = sizeof(struct read_unit),
                                    .read = read_again,
                                    .fold = visit_again,
                                    .context = &revisit});
    free(revisit.places.items);
}

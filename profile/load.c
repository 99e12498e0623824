#include "profile/load.h"

#include "profile/pipeline.h"
#include "profile/recording.h"

char *load_profile(const char *path, const struct load_options *options, struct build *build) {
    build_init(build);
    return recording_load(path, options, build);
}

const char *load_unit(const struct build_unit *summary, struct unit *unit) {
    return recording_reread(summary, unit);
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
        build_warn(revisit->build, NULL, "%s: left out: %s", summary->file, read->problem);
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

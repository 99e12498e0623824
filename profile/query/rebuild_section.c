#include "profile/query/rebuild_section.h"

struct part_row {
    struct row row;
    uint64_t downstream_ns;
};

void rebuild_section_fill(struct report *report, table *rows) {
    struct rebuild_split split =
        crate_times_split(&report->analysis.rebuild_costs.crate_times, &report->build,
                          &report->analysis.jobs, &report->schedule.reasons);
    for (enum crate_part part = 0; part < CRATE_PART_COUNT; part++) {
        if (!split.ns[part])
            continue;
        struct part_row *row = arena_allocate(&report->build.arena, sizeof *row);
        *row = (struct part_row){{crate_part_names[part], .total_ns = split.ns[part]},
                                 split.downstream_ns[part]};
        VECTOR_PUSH(rows, &row->row);
    }
}

void rebuild_section_describe(json_t *object, const struct row *row) {
    uint64_t downstream_ns = ((const struct part_row *)row)->downstream_ns;
    json_object_update_new(object,
                           json_pack("{sI sI}", "total_ns", (json_int_t)(row->total_ns & INT64_MAX),
                                     "downstream_ns", (json_int_t)(downstream_ns & INT64_MAX)));
}

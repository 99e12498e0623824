#include "profile/query/compiler_function_sections.h"

/* By total time, `main` and its like would fill the page. */
static int most_self_time_first(const void *left, const void *right) {
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    int order = COMPARE(b->self_ns, a->self_ns);
    order = order ? order : COMPARE(b->total_ns, a->total_ns);
    return order ? order : strcmp(a->name, b->name);
}

void compiler_function_sections_fill_samples(struct report *report, table *rows) {
    table_append(rows, &report->analysis.names.of[COST_SAMPLED]);
    VECTOR_SORT(rows, most_self_time_first);
}

void compiler_function_sections_describe_sampled(json_t *object, const struct row *row) {
    const struct sampled_function *name = NAME_AS(sampled_function, row);
    json_object_update_new(object,
                           json_pack("{sI sI sI sI ss}", "count", (json_int_t)name->own_samples,
                                     "total_count", (json_int_t)row->count, "total_ns",
                                     (json_int_t)(row->total_ns & INT64_MAX), "self_ns",
                                     (json_int_t)(row->self_ns & INT64_MAX), "tool", name->tool));
}

void compiler_function_sections_fill_unprobed(struct report *report, table *rows) {
    VECTOR_FOR_EACH (item, &report->build.probes.values) {
        const struct probe_outcome *outcome = *item;
        if (outcome->has_run && !outcome->problem)
            continue;
        struct row *row = arena_allocate(&report->build.arena, sizeof *row);
        /* Those with a problem come first. */
        *row = (struct row){map_key(&report->build.probes, outcome),
                            .total_ns = outcome->problem != NULL, .subject = outcome};
        VECTOR_PUSH(rows, row);
    }
}

void compiler_function_sections_describe_unprobed(json_t *object, const struct row *row) {
    const char *problem = ((const struct probe_outcome *)row->subject)->problem;
    json_object_set_new(object, "reason",
                        problem ? json_sprintf("not probed: %s", problem)
                                : json_string("never fired"));
}

#include "hooks/evaluations.h"

struct evaluated {
    struct table_entry entry;
    uint64_t location;
    uint64_t short_ns;
    uint32_t short_count;
    struct span_record *short_ones; /* Made once they add up to the granularity. */
};

static struct table functions;

void evaluations_reset(void) {
    if (functions.buckets)
        table_free(&functions);
    functions = (struct table){0};
}

static struct evaluated *evaluated_at(struct thread *thread, uint64_t location) {
    if (!functions.buckets && !table_init(&functions))
        return NULL;
    uint64_t hash = hash_mix(0, location);
    struct evaluated *function = (struct evaluated *)table_chain(&functions, hash);
    while (function && function->location != location)
        function = (struct evaluated *)function->entry.next;
    if (!function && (function = thread_allocate(thread, NULL, sizeof *function))) {
        *function = (struct evaluated){.location = location};
        table_add(&functions, &function->entry, hash);
    }
    return function;
}

static struct span_record *append(struct thread *thread, const struct evaluation *evaluation,
                                  struct moment end) {
    struct span_record span = {.kind = SPAN_EVALUATION,
                               .place = evaluation->place_of(thread, evaluation->function)};
    return span_append(thread, span, evaluation->start, end);
}

void evaluations_add(struct thread *thread, const struct evaluation *evaluation) {
    KEEP_ERRNO;
    if (evaluation->end.time_ns - evaluation->start.time_ns >= thread->granularity_ns) {
        append(thread, evaluation, evaluation->end);
        return;
    }
    struct evaluated *function = evaluated_at(thread, evaluation->location);
    if (!function)
        return;
    function->short_ns += moments_apart(evaluation->start, evaluation->end);
    function->short_count++;
    if (!function->short_ones && function->short_ns >= thread->granularity_ns)
        function->short_ones = append(thread, evaluation, evaluation->start);
    if (function->short_ones) {
        function->short_ones->elsewhere_ns = function->short_ns;
        function->short_ones->short_evaluations = function->short_count;
    }
}

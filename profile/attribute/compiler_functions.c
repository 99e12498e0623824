#include "profile/attribute/compiler_functions.h"

#include "profile/read/samples.h"

void compiler_functions_add_probes(struct names *names, const struct cost_table *costs) {
    for (size_t i = 0; costs->inside && i < costs->inside->probe_calls_count; i++) {
        const struct unit_probe_calls *calls = &costs->inside->probe_calls[i];
        struct row *row = &names_get(names, COST_PROBE, calls->probe->name)->row;
        row->count += calls->count;
        row->total_ns += calls->total_ns;
        row->self_ns += calls->self_ns;
        row_count_unit(row, costs->unit);
    }
}

static void add_sample(struct names *names, const struct process *process,
                       const struct native_sample *sample, uint64_t number, name_figures *latest) {
    for (const struct native_frame *frame = sample->innermost; frame;
         frame = frame_host_caller(frame)) {
        struct name *name = names_get(names, COST_SAMPLED, frame->function->name);
        if (*name_figure(latest, name) == number)
            continue;
        *name_figure(latest, name) = number;
        name->row.count++;
        name->row.total_ns += sample->cpu_ns;
        name->row.self_ns += frame == sample->innermost ? sample->cpu_ns : 0;
        NAME_AS(sampled_function, name)->own_samples += frame == sample->innermost;
        NAME_AS(sampled_function, name)->tool = process_name(process);
        if (process->unit)
            row_count_unit(&name->row, process->unit);
    }
}

void compiler_functions_add_samples(struct names *names) {
    uint64_t number = 0;
    name_figures latest = {0}; /* The number of the last sample that each is in. */
    VECTOR_FOR_EACH (process, &names->build->processes) {
        VECTOR_FOR_EACH (sample, &(*process)->samples)
            add_sample(names, *process, sample, ++number, &latest);
    }
    free(latest.items);
}

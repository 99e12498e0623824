#include "profile/render/export/lanes.h"

/* Whether its children run one after another, and within it. */
static bool is_serial(const struct process *process) {
    uint64_t free_from_ns = process->start_ns;
    for (const struct process *child = process->first_child; child; child = child->next_sibling) {
        if (child->start_ns < free_from_ns || process_end(child) > process_end(process))
            return false;
        free_from_ns = process_end(child);
    }
    return true;
}

struct lane_place *lanes_assign(const struct build *build, uint32_t *lane_count) {
    struct lane_place *places = xcalloc(build->processes.count + 1, sizeof *places);
    AUTO_FREE bool *serial = xcalloc(build->processes.count + 1, sizeof *serial);
    VECTOR_FOR_EACH (process, &build->processes)
        serial[(*process)->index] = is_serial(*process);
    process_list order = build_processes_by_start(build);

    AUTO_FREE uint64_t *free_from_ns = xcalloc(build->processes.count + 1, sizeof *free_from_ns);
    *lane_count = 0;
    VECTOR_FOR_EACH (item, &order) {
        const struct process *process = *item;
        struct lane_place *place = &places[process->index];
        if (process->parent && serial[process->parent->index]) {
            *place = places[process->parent->index];
            place->depth++;
            continue;
        }
        while (free_from_ns[place->lane] > process->start_ns)
            place->lane++;
        free_from_ns[place->lane] = process_end(process);
        *lane_count += place->lane == *lane_count;
    }
    free(order.items);
    return places;
}

#include "profile/graph/rebuild_costs.h"

#include "profile/attribute/headers.h"
#include "profile/processes/crates.h"
#include "profile/util/history.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

void rebuild_costs_init(struct rebuild_costs *self) {
    *self = (struct rebuild_costs){MAP_OF(struct rebuild_cost), false, MAP_OF(struct crate_time)};
}

void rebuild_costs_free(struct rebuild_costs *self) {
    VECTOR_FOR_EACH (cost, &self->files.values)
        free(((struct rebuild_cost *)*cost)->readers.items);
    map_free(&self->files);
    map_free(&self->crate_times);
}

static void add_reader(struct rebuild_costs *self, const struct name *file,
                       const struct build_unit *unit) {
    struct rebuild_cost *cost = file->is_library ? NULL : row_get(&self->files, file->row.name);
    if (!cost || cost->row.subject == unit)
        return;
    cost->file = file;
    cost->row.subject = unit;
    VECTOR_PUSH(&cost->readers, unit);
}

void rebuild_costs_add(struct rebuild_costs *self, struct names *names,
                       const struct cost_table *costs) {
    const struct build_unit *unit = costs->unit;
    const struct unit *inside = costs->inside;
    if (!names->build->has_files || unit->kind != UNIT_COMPILE)
        return;
    crate_times_add(&self->crate_times, names, costs);
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind == COST_HEADER)
            add_reader(self, row->what, unit);
    }
    for (size_t i = 0; inside && unit_is_crate(inside) && i < inside->input_count; i++)
        add_reader(self, headers_resolve(names, inside, inside->inputs[i].path), unit);
    if (!inside && !build_unit_is_crate(unit) && strcmp(unit->name, "stdin") != 0)
        add_reader(self,
                   headers_resolve(names,
                                   &(struct unit){.name = "", .directory = names->build->directory},
                                   unit->name),
                   unit);
}

void rebuild_costs_follow(const struct rebuild_cost *cost, const struct job_graph *graph,
                          uint32_t *marks, uint32_t mark, job_list *jobs) {
    size_t done = jobs->count;
    VECTOR_FOR_EACH (unit, &cost->readers) {
        const struct job *job = job_graph_job_of(graph, *unit);
        if (job && marks[job->index] != mark) {
            marks[job->index] = mark;
            VECTOR_PUSH(jobs, job);
        }
    }
    for (; done < jobs->count; done++) {
        const job_edges *users = &jobs->items[done]->users;
        VECTOR_FOR_EACH (user, users) {
            if (user->file && marks[user->job->index] != mark) {
                marks[user->job->index] = mark;
                VECTOR_PUSH(jobs, user->job);
            }
        }
    }
}

static void take_measured_edits(struct rebuild_cost *cost, const struct build *build,
                                const char *path) {
    const struct file_note *edits = build_file_fact(build, FILE_EDITS, path);
    cost->is_of_its_crate = !edits;
    for (size_t i = 0; !edits && i < cost->readers.count; i++) {
        AUTO_FREE char *output = path_resolve(build->directory, cost->readers.items[i]->output);
        edits = build_file_fact(build, FILE_EDITS, output);
    }
    cost->measured_edits = edits ? (uint32_t)strtoul(edits->text, NULL, 10) : 0;
    if (!edits || !cost->measured_edits)
        return;
    cost->row.total_ns = edits->size < LONGEST_NS / HISTORY_COMMITS ? edits->size : 0;
    cost->is_upper_bound = false;
}

void rebuild_costs_finish(struct rebuild_costs *self, const struct build *build,
                          const struct job_graph *graph) {
    AUTO_FREE uint32_t *marks = xcalloc(graph->jobs.count + 1, sizeof *marks);
    job_list jobs = {0};
    for (uint32_t i = 0; i < self->files.values.count; i++) {
        struct rebuild_cost *cost = self->files.values.items[i];
        jobs.count = 0;
        rebuild_costs_follow(cost, graph, marks, i + 1, &jobs);
        VECTOR_FOR_EACH (job, &jobs) {
            cost->links += (*job)->is_archive;
            cost->row.total_ns += (*job)->units.count ? 0 : (*job)->busy_ns;
            VECTOR_FOR_EACH (unit, &(*job)->units) {
                cost->row.units += (*unit)->kind == UNIT_COMPILE;
                cost->links += (*unit)->kind == UNIT_LINK;
                cost->row.total_ns += (*unit)->busy_ns;
                cost->is_upper_bound |=
                    crates_is_incremental(*unit) && !reasons_had_output(build, *unit);
            }
        }
        AUTO_FREE char *path = path_resolve(build->directory, cost->row.name);
        take_measured_edits(cost, build, path);
        const struct file_note *history = build_file_fact(build, FILE_COMMITS, path);
        cost->commits = history ? history->size & UINT16_MAX : 0;
        self->has_history |= cost->commits > 0;
    }
    free(jobs.items);
}

const char *rebuild_cost_basis(const struct rebuild_cost *cost, struct arena *arena) {
    if (cost->is_upper_bound)
        return "That is an upper bound, without the incremental cache; record an edit to measure "
               "it.";
    if (!cost->measured_edits)
        return NULL;
    return say(arena, "That is measured, with the incremental cache, on %s recorded edit%s to %s.",
               quantity_count(cost->measured_edits).text, plural(cost->measured_edits),
               cost->is_of_its_crate ? "other files of its crate" : "it");
}

uint64_t rebuild_cost_weight(const struct rebuild_costs *self, const struct rebuild_cost *cost) {
    return cost->row.total_ns * (self->has_history ? cost->commits : 1);
}

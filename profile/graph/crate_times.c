#include "profile/graph/crate_times.h"

#include "profile/attribute/debug_cost.h"
#include "profile/processes/crates.h"
#include "profile/util/paths.h"

#define CODEGEN_PHASE "codegen_crate"

const char *const crate_part_names[CRATE_PART_COUNT] = {
    [PART_EXPANSION] = "parsing, expansion and name resolution",
    [PART_CACHE] = "loading and saving the cache",
    [PART_CHECKS] = "checks, and validating the cached ones",
    [PART_METADATA] = "writing metadata",
    [PART_INSTANCES] = "finding instances, and what can be reused",
    [PART_CODEGEN] = "codegen units that were redone",
    [PART_LINK] = "linking",
    [PART_START] = "starting and ending rustc and its threads",
    [PART_SCRIPTS] = "running build scripts",
    [PART_WAITING] = "waiting",
    [PART_CARGO] = "cargo itself",
    [PART_UNNAMED] = "in no phase",
};

static const struct {
    const char *phase;
    enum crate_part part;
} phase_parts[] = {
    {"parse_crate", PART_EXPANSION},          {"expand_*", PART_EXPANSION},
    {"resolve_crate", PART_EXPANSION},        {"early_lint_checks", PART_EXPANSION},
    {"hir_lowering", PART_EXPANSION},         {"*_dep_graph", PART_CACHE},
    {"serialize_work_products", PART_CACHE},  {"incr_comp_*", PART_CACHE},
    {SCOPE_METADATA, PART_METADATA},          {SCOPE_COLLECT_INSTANCES, PART_INSTANCES},
    {CODEGEN_PHASE, PART_INSTANCES},          {SCOPE_MAKE_IR, PART_CODEGEN},
    {"finish_ongoing_codegen", PART_CODEGEN},
};

static enum crate_part part_of(const struct name *step) {
    for (size_t i = 0; step->kind == COST_PHASE && i < COUNT_OF(phase_parts); i++) {
        if (MATCHES(step->row.name, phase_parts[i].phase))
            return phase_parts[i].part;
    }
    if (step->category == CATEGORY_COMPILER)
        return PART_UNNAMED;
    if (step->category == CATEGORY_BLOCKED)
        return PART_WAITING;
    if (step->category == CATEGORY_LINK)
        return PART_LINK;
    return step->kind == COST_PHASE ? PART_CHECKS : PART_CODEGEN;
}

/* Where making the IR has no phase of its own, it is nearly all of the one around it. */
static void add_steps(struct crate_time *time, const struct cost_table *costs) {
    bool hides_making = costs->unit->backend_ns > 0;
    VECTOR_FOR_EACH (step, &costs->steps)
        hides_making &= strcmp(step->what->row.name, SCOPE_MAKE_IR) != 0;
    VECTOR_FOR_EACH (step, &costs->steps) {
        bool is_making = hides_making && strcmp(step->what->row.name, CODEGEN_PHASE) == 0;
        if (step->what->kind != COST_CODEGEN_UNIT)
            time->ns[is_making ? PART_CODEGEN : part_of(step->what)] += step->self_ns;
    }
}

static void add_same_code(struct crate_time *time, const struct cost_table *costs) {
    struct crate_reuse reuse = crates_reuse(costs->inside);
    if (!reuse.same)
        return;
    time->same_codegen_units = reuse.same;
    time->same_code_ns =
        time_less(time->ns[PART_CODEGEN], debug_cost(costs)) / 100 * reuse.same_percent;
}

/* A package's library and its program may have one name, and then only the file tells. */
static bool is_borrowed(const struct names *names, const struct cost_table *costs,
                        const struct map *sources, const struct name *place) {
    const char *path = map_key(&names->of[COST_PLACE], place);
    size_t size = strcspn(path, ":");
    if (!map_find_bytes(&names->build->own_crates, path, size) ||
        strcmp(costs->unit->crate_kind, CRATE_BUILD_SCRIPT) == 0)
        return false;
    if (size != strlen(costs->unit->name) || strncmp(path, costs->unit->name, size) != 0)
        return true;
    AUTO_FREE char *file =
        place->file ? path_resolve(names->build->directory, place->file->row.name) : NULL;
    return file && sources->values.count && !map_find(sources, file);
}

static void add_borrowed(struct crate_time *time, const struct names *names,
                         const struct cost_table *costs) {
    struct map sources = MAP_OF(bool);
    for (size_t i = 0; i < costs->inside->input_count; i++) {
        AUTO_FREE char *path =
            path_resolve(costs->inside->directory, costs->inside->inputs[i].path);
        map_get(&sources, path);
    }
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind != COST_PLACE || row->requester == NO_INDEX ||
            costs->rows.items[row->requester].what->kind != COST_BACK_END ||
            !is_borrowed(names, costs, &sources, row->what))
            continue;
        time->borrowed_ns += row->total_ns;
        if (row->total_ns > time->most_borrowed_ns) {
            time->most_borrowed = row->what;
            time->most_borrowed_ns = row->total_ns;
        }
    }
    map_free(&sources);
}

void crate_times_add(struct map *times, const struct names *names, const struct cost_table *costs) {
    const struct build_unit *unit = costs->unit;
    if (!build_unit_is_crate(unit))
        return;
    struct crate_time *time = map_get_bytes(times, &unit, sizeof(void *));
    if (!costs->inside) {
        time->ns[unit->scoped_ns ? PART_START : PART_UNNAMED] +=
            time_less(unit->busy_ns, unit->scoped_ns);
        return;
    }
    add_steps(time, costs);
    add_same_code(time, costs);
    if (!unit->is_dependency && reasons_had_output(names->build, unit))
        add_borrowed(time, names, costs);
}

const struct crate_time *crate_times_of(const struct map *times, const struct build_unit *unit) {
    return map_find_bytes(times, &unit, sizeof(void *));
}

static void add_time(struct rebuild_split *split, enum crate_part part, uint64_t ns,
                     bool is_downstream) {
    split->ns[part] += ns;
    split->total_ns += ns;
    split->downstream_ns[part] += is_downstream ? ns : 0;
    split->all_downstream_ns += is_downstream ? ns : 0;
}

/* Beside its crate, a job has only what links that; or else it is a script's. */
static void add_job(struct rebuild_split *split, const struct map *times, const struct job *job,
                    const struct build_unit *outermost, bool is_downstream) {
    const struct crate_time *time = crate_times_of(times, outermost);
    for (enum crate_part part = 0; time && part < CRATE_PART_COUNT; part++)
        add_time(split, part, time->ns[part], is_downstream);
    add_time(split, time ? PART_LINK : PART_SCRIPTS,
             time_less(job->busy_ns, time ? outermost->busy_ns : 0), is_downstream);
    split->crates += time != NULL;
    split->downstream_crates += time && is_downstream;
}

struct rebuild_split crate_times_split(const struct map *times, const struct build *build,
                                       const struct job_graph *graph,
                                       const struct reasons *reasons) {
    struct rebuild_split split = {0};
    struct map cargos = MAP_OF(uint64_t); /* What each has taken, beside these jobs. */
    bool is_rebuild = false;
    VECTOR_FOR_EACH (job, &graph->jobs) {
        const struct build_unit *unit = job_crate(*job);
        const struct reason *reason = unit ? reasons_of(reasons, unit) : NULL;
        if (!reason)
            continue;
        is_rebuild |= !unit->is_dependency && reasons_had_output(build, unit);
        add_job(&split, times, *job, unit, reason->is_downstream);
        const struct process *cargo = crates_cargo(unit);
        bool is_new = cargo && !map_find_bytes(&cargos, &cargo, sizeof(void *));
        uint64_t *rest_ns = cargo ? map_get_bytes(&cargos, &cargo, sizeof(void *)) : NULL;
        if (rest_ns)
            *rest_ns =
                time_less(is_new ? cargo->total_cpu_ns : *rest_ns, (*job)->process->total_cpu_ns);
    }
    VECTOR_FOR_EACH (rest_ns, &cargos.values)
        add_time(&split, PART_CARGO, *(uint64_t *)*rest_ns, false);
    map_free(&cargos);
    return is_rebuild ? split : (struct rebuild_split){0};
}

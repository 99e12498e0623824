#include "profile/graph/analysis.h"

#include "profile/attribute/attribution.h"
#include "profile/attribute/compiler_functions.h"
#include "profile/attribute/debug_cost.h"
#include "profile/read/load.h"

void analysis_init(struct analysis *analysis, const struct build *build) {
    *analysis = (struct analysis){.tree.nodes = MAP_OF(struct cost_node)};
    names_init(&analysis->names, build);
    rebuild_costs_init(&analysis->rebuild_costs);
    include_graph_init(&analysis->includes);
}

void analysis_free(struct analysis *analysis) {
    names_free(&analysis->names);
    map_free(&analysis->tree.nodes);
    free(analysis->tree.in_unit_ns.items);
    rebuild_costs_free(&analysis->rebuild_costs);
    job_graph_free(&analysis->jobs);
    packages_free(&analysis->packages);
    map_free(&analysis->raisers);
    memory_use_free(&analysis->memory);
    include_graph_free(&analysis->includes);
}

void analysis_add_unit(void *context, const struct build_unit *summary, const struct unit *unit) {
    struct analysis *analysis = context;
    struct cost_table costs = {.unit = summary, .inside = unit};
    attribution_fill(&analysis->names, &costs);
    if (!analysis->names.is_summed) {
        costs_sum(&analysis->names, &costs);
        compiler_functions_add_probes(&analysis->names, &costs);
        analysis->debug_ns[summary->is_dependency] += debug_cost(&costs);
        rebuild_costs_add(&analysis->rebuild_costs, &analysis->names, &costs);
        cost_tree_add(&analysis->tree, &costs, analysis->names.summed_ns);
        include_graph_add(&analysis->includes, &analysis->names, &costs);
        raisers_keep(&analysis->raisers, &costs.raisers);
    }
    if (analysis->visitor.visit)
        analysis->visitor.visit(analysis->visitor.context, &costs);
    free(costs.rows.items);
    free(costs.steps.items);
    free(costs.raisers.items);
}

void analysis_finish(struct analysis *analysis) {
    VECTOR_FOR_EACH (unit, &analysis->names.build->units)
        analysis_add_unit(analysis, *unit, NULL);
    if (!analysis->names.is_summed) {
        const struct build *build = analysis->names.build;
        compiler_functions_add_samples(&analysis->names);
        memory_use_find(&analysis->memory, build);
        packages_find(&analysis->packages, build);
        job_graph_make(&analysis->jobs, build, &analysis->packages);
        rebuild_costs_finish(&analysis->rebuild_costs, build, &analysis->jobs);
    }
    analysis->names.is_summed = true;
}

void analysis_revisit(struct analysis *analysis, struct build *build, struct cost_visitor visitor) {
    analysis->visitor = visitor;
    load_revisit(build, &(struct unit_visitor){analysis_add_unit, analysis});
    analysis_finish(analysis);
}

/* A function's time in the back end is shared out by instructions, among its own and those of the
 * copies that were forced into it. */
#include "profile/attribute/functions.h"
#include "profile/attribute/views.h"

/* IR instructions: those of the call that would take a copy's place, and the fewest worth a row. */
#define CALL_SIZE 5
#define SMALLEST_COPY 20

struct node {
    uint32_t row;
    uint32_t unsized_callees;
    struct call *first_callee;
    struct call *first_caller;
    double size;   /* With all that is forced into it. */
    double copies; /* These are of all its copies: */
    double ns_per_instruction;
    double
        outer_ns_per_instruction; /* of those that are in no other forced function of the user's. */
};

struct call {
    struct node *caller;
    struct node *callee;
    struct call *next_callee;
    struct call *next_caller;
    uint32_t count;
};

struct call_graph {
    const struct cost *rows;
    struct map nodes;
    struct map calls;
    VECTOR(struct node *) callees_first; /* Without those in a circle, which cannot be inlined. */
};

static struct node *node_of(struct call_graph *graph, uint32_t row) {
    struct node *node = map_get_bytes(&graph->nodes, &row, sizeof row);
    if (!node->row)
        *node = (struct node){row, .size = graph->rows[row].first_size};
    return node;
}

static void add_calls(struct call_graph *graph, uint32_t from, uint32_t to, uint32_t count) {
    struct call *call = map_get_bytes(&graph->calls, (uint32_t[]){from, to}, 2 * sizeof from);
    if (call->caller)
        return;
    struct node *caller = node_of(graph, from);
    struct node *callee = node_of(graph, to);
    *call = (struct call){caller, callee, caller->first_callee, callee->first_caller, count};
    caller->first_callee = callee->first_caller = call;
    caller->unsized_callees++;
}

static void find_sizes(struct call_graph *graph) {
    VECTOR_FOR_EACH (item, &graph->nodes.values) {
        if (!((struct node *)*item)->unsized_callees)
            VECTOR_PUSH(&graph->callees_first, *item);
    }
    for (size_t i = 0; i < graph->callees_first.count; i++) {
        const struct node *callee = graph->callees_first.items[i];
        for (const struct call *call = callee->first_caller; call; call = call->next_caller) {
            call->caller->size += call->count * callee->size;
            if (--call->caller->unsized_callees == 0)
                VECTOR_PUSH(&graph->callees_first, call->caller);
        }
    }
}

static void find_copies(struct call_graph *graph, double scale) {
    for (size_t i = graph->callees_first.count; i-- > 0;) {
        struct node *node = graph->callees_first.items[i];
        const struct cost *row = &graph->rows[node->row];
        if (!node->first_caller) {
            node->copies = 1;
            node->ns_per_instruction = node->outer_ns_per_instruction =
                scale * (double)row->total_ns / (node->size + 1);
        }
        bool passes_on = !node->first_caller || row->what->is_library;
        for (const struct call *call = node->first_callee; call; call = call->next_callee) {
            call->callee->copies += call->count * node->copies;
            call->callee->ns_per_instruction += call->count * node->ns_per_instruction;
            call->callee->outer_ns_per_instruction +=
                passes_on ? call->count * node->outer_ns_per_instruction : 0;
        }
    }
}

static uint64_t whole(double amount) {
    return amount < (double)LONGEST_NS ? (uint64_t)amount : LONGEST_NS;
}

static void add_to_view(struct shared_view *view, const struct call_graph *graph,
                        const struct node *node, const struct build_unit *unit) {
    const struct name *set = graph->rows[node->row].what->set;
    struct shared_cost *cost = shared_view_get(
        view, &(struct shared_cost){
                  {.name = set->row.name}, set->file, set->line, set->is_library, .size = 0});
    double ns = node->ns_per_instruction * node->size;
    row_count_unit(&cost->row, unit);
    cost->row.count += whole(node->copies);
    cost->row.total_ns += whole(ns);
    cost->row.self_ns += whole(node->outer_ns_per_instruction * node->size);
    cost->saving_ns += whole(ns * (1 - 1 / node->copies) * (1 - CALL_SIZE / node->size));
    cost->size = whole(node->size) > cost->size ? whole(node->size) : cost->size;
    for (const struct call *call = node->first_caller; call; call = call->next_caller) {
        const struct cost *caller = &graph->rows[call->caller->row];
        if (!call->caller->first_caller)
            shared_view_charge(
                view, cost, caller->what->set,
                whole((double)caller->total_ns * call->count * node->size / call->caller->size));
    }
}

void view_forced_inlining(struct names *names, const struct cost_table *costs,
                          const struct map *functions) {
    const struct unit *inside = costs->inside;
    struct call_graph graph = {costs->rows.items, MAP_OF(struct node),
                               .calls = MAP_OF(struct call)};
    for (size_t i = 0; i < inside->forced_calls_count; i++) {
        const struct unit_weighted_link *calls = &inside->forced_calls[i];
        uint32_t from = functions_row(functions, calls->from);
        uint32_t to = functions_row(functions, calls->to);
        if (from && to && calls->weight)
            add_calls(&graph, from, to, calls->weight);
    }
    find_sizes(&graph);
    find_copies(&graph, graph.calls.values.count ? view_back_end_scale(costs) : 1);
    VECTOR_FOR_EACH (node, &graph.callees_first) {
        if ((*node)->first_caller && (*node)->copies >= 1 && (*node)->size >= SMALLEST_COPY)
            add_to_view(&names->shared[SHARED_INLINED], &graph, *node, costs->unit);
    }
    map_free(&graph.nodes);
    map_free(&graph.calls);
    free(graph.callees_first.items);
}

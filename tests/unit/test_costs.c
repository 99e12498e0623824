/* The cost table, on random trees whose times do not fit in each other. */
#include "profile/model/cost_tree.h"
#include "tests/unit/support.h"

#define SEEDS 300
#define NAMES 5

static struct cost_table random_table(struct names *names, const struct build_unit *unit,
                                      uint64_t *random) {
    struct cost_table costs = {.unit = unit};
    VECTOR_PUSH(&costs.rows,
                (struct cost){names_get_unit(names, unit), NO_INDEX, .total_ns = unit->busy_ns});
    for (uint32_t i = 1, count = random_below(random, 60); i < count; i++) {
        char text[] = {(char)('a' + random_below(random, NAMES)), '\0'};
        enum cost_kind kind = random_below(random, 2) ? COST_HEADER : COST_TEMPLATE;
        VECTOR_PUSH(&costs.rows,
                    (struct cost){names_get(names, kind, text), random_below(random, i),
                                  .total_ns = random_below(random, 100000), .count = 1});
    }
    costs_nest(&costs.rows);
    return costs;
}

/* The plain way: the self time of each row that has the name on its path. */
static uint64_t time_under(const cost_list *rows, const struct name *name) {
    uint64_t total_ns = 0;
    VECTOR_FOR_EACH (row, rows) {
        const struct cost *at = row;
        while (at->what != name && at->requester != NO_INDEX)
            at = &rows->items[at->requester];
        total_ns += at->what == name ? row->self_ns : 0;
    }
    return total_ns;
}

static void check_seed(uint64_t random) {
    struct build_unit unit = {
        .name = "a.c", .title = "a.c", .crate_kind = "", .busy_ns = random_below(&random, 2000000)};
    struct names names;
    struct cost_tree tree = {.nodes = MAP_OF(struct cost_node)};
    names_init(&names, NULL);
    struct cost_table costs = random_table(&names, &unit, &random);
    costs_sum(&names, &costs);
    cost_tree_add(&tree, &costs, names.summed_ns);
    uint64_t in_rows_ns = 0;
    uint64_t in_tree_ns = 0;
    VECTOR_FOR_EACH (row, &costs.rows) {
        in_rows_ns += row->self_ns;
        assert_int_equal(row->what->row.total_ns, time_under(&costs.rows, row->what));
        assert_true(row->what->row.self_ns <= row->what->row.total_ns);
        uint64_t in_nodes_ns = 0;
        for (const struct cost_node *node = row->what->first_node; node; node = node->next)
            in_nodes_ns += node->repeats ? 0 : node->total_ns;
        /* The tree keeps every header, and folds other thin rows into their requesters. */
        assert_in_range(in_nodes_ns, row->what->kind == COST_HEADER ? row->what->row.total_ns : 0,
                        row->what->row.total_ns);
    }
    VECTOR_FOR_EACH (node, &tree.nodes.values)
        in_tree_ns += ((struct cost_node *)*node)->self_ns;
    assert_int_equal(in_rows_ns, unit.busy_ns);
    assert_int_equal(in_tree_ns, unit.busy_ns);
    free(costs.rows.items);
    free(tree.in_unit_ns.items);
    map_free(&tree.nodes);
    names_free(&names);
}

static void costs_add_up_to_the_unit_and_count_recursion_once(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        check_seed(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_add_up_to_the_unit_and_count_recursion_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which function each evaluation of a constant is for. The evaluator itself is not exported, so
 * these are the ways into it. */
#include "hooks/evaluations.h"
#include "hooks/gcc/gcc.h"

/* An expression can share its parts, and so be exponentially larger than its tree. */
#define MOST_NODES_SEARCHED 200

#define PARAMETERS tree expression, word b, word c, word d
typedef tree evaluator(PARAMETERS);
typedef tree tree_visitor(tree *node, int *goes_inside, void *context);

static bool is_evaluating;
static evaluator *maybe_initialiser, *as_initialiser, *maybe_value, *as_value;
static tree (*walk)(tree *root, tree_visitor *visit, void *context, void *seen, void *language);

// NOLINTNEXTLINE(readability-non-const-parameter): the type is GCC's
static tree stop_at_function(tree *node, int *goes_inside, void *searched) {
    (void)goes_inside;
    return tree_kind_of(*node) == TREE_FUNCTION || ++*(unsigned *)searched == MOST_NODES_SEARCHED
               ? *node
               : NULL;
}

static struct source_place place_of(struct thread *thread, const void *function) {
    struct source_place place = location_place(thread, tree_location(function));
    place.name = spelling_number(thread, function);
    place.kind = DECLARATION_FUNCTION;
    return place;
}

/* A call has its function before its arguments, so the first is the outermost. */
COLD static void keep(struct thread *thread, tree expression, struct moment start,
                      struct moment end) {
    tree function = walk(&expression, stop_at_function, &(unsigned){0}, NULL, NULL);
    if (tree_kind_of(function) == TREE_FUNCTION && tree_at(function, layout.declaration_initial))
        evaluations_add(
            thread, &(struct evaluation){function, tree_location(function), place_of, start, end});
}

static tree evaluate(PARAMETERS, evaluator *original) {
    /* Most are asked about a number or a name. */
    struct thread *thread = !is_evaluating && expression && tree_kind_of(expression) == TREE_OTHER
                                ? gcc_source_thread()
                                : NULL;
    if (!thread)
        return original(expression, b, c, d);
    is_evaluating = true;
    struct moment start = moment_now(thread);
    uint64_t children_ns = thread->innermost->children_ns;
    tree value = original(expression, b, c, d);
    is_evaluating = false;
    if (!thread_current())
        return value;
    /* What it has had instantiated is the templates' time. */
    struct moment end = moment_now(thread);
    end.time_ns = start.time_ns + time_less(end.time_ns - start.time_ns,
                                            thread->innermost->children_ns - children_ns);
    if (end.time_ns - start.time_ns >= SHORTEST_EVALUATION_NS)
        keep(thread, expression, start, end);
    return value;
}

static tree on_maybe_initialiser(PARAMETERS) {
    return evaluate(expression, b, c, d, maybe_initialiser);
}

static tree on_initialiser(PARAMETERS) {
    return evaluate(expression, b, c, d, as_initialiser);
}

static tree on_maybe_value(PARAMETERS) {
    return evaluate(expression, b, c, d, maybe_value);
}

static tree on_value(PARAMETERS) {
    return evaluate(expression, b, c, d, as_value);
}

const struct entry_hook evaluation_hooks[] = {
    /* tree walk_tree_1(tree *, walk_tree_fn, void *, hash_set<tree> *, walk_tree_lh) */
    {{"_Z11walk_tree_1PP9tree_nodePFS0_S1_PiPvES3_P8hash_setIS0_Lb0E19default_hash_traitsIS0_"
      "EEPFS0_S1_S2_S5_S3_SA_E"},
     .original = (void **)&walk},
    /* tree maybe_constant_init(tree, tree, bool) */
    {{"_Z19maybe_constant_initP9tree_nodeS0_b"},
     on_maybe_initialiser,
     .original = (void **)&maybe_initialiser},
    /* tree cxx_constant_init(tree, tree) */
    {{"_Z17cxx_constant_initP9tree_nodeS0_"}, on_initialiser, .original = (void **)&as_initialiser},
    /* tree maybe_constant_value(tree, tree, …), from 13, in 10, and in the others */
    {{"_Z20maybe_constant_valueP9tree_nodeS0_9mce_value",
      "_Z20maybe_constant_valueP9tree_nodeS0_bb", "_Z20maybe_constant_valueP9tree_nodeS0_b"},
     on_maybe_value,
     .original = (void **)&maybe_value},
    /* tree cxx_constant_value(tree, tree, tsubst_flags_t), from 13 and before */
    {{"_Z18cxx_constant_valueP9tree_nodeS0_i", "_Z18cxx_constant_valueP9tree_nodeS0_"},
     on_value,
     .original = (void **)&as_value},
    {.names = {NULL}},
};

#include "profile/query/why_sizes.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/symbols.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

static void copy_steps(struct selection *selection, const struct unit *unit, const char *symbol) {
    selection->sizes.count = 0;
    ARRAY_FOR_EACH (size, unit->ir_sizes, unit->ir_size_count) {
        if (strcmp(size->function, symbol) != 0)
            continue;
        const char *pass =
            size->node == NO_INDEX ? "(between passes)" : unit->nodes[size->node].name;
        VECTOR_PUSH(&selection->sizes, (struct size_step){arena_copy(&selection->texts, pass),
                                                          size->before, size->after});
    }
}

void why_sizes_select(const struct selector *selector, const struct cost_table *costs) {
    const struct unit *unit = costs->inside;
    struct map winners = MAP_OF(const char *); /* By their selections. */
    for (size_t i = 0; i < unit->ir_size_count; i++) {
        const struct unit_ir_size *size = &unit->ir_sizes[i];
        const struct symbol *symbol = symbols_find(selector->names, size->function);
        uint32_t larger = size->before > size->after ? size->before : size->after;
        for (int of_set = 0; symbol && of_set <= 1; of_set++) {
            struct selection *selection =
                selection_of(selector, of_set ? symbol->function->set : symbol->function);
            if (!selection || larger <= selection->largest_size)
                continue;
            selection->largest_size = larger;
            selection->largest_in = costs->unit;
            *(const char **)map_get_bytes(&winners, &selection, sizeof(void *)) = size->function;
        }
    }
    VECTOR_FOR_EACH (selection, &selector->all) {
        const char **symbol = map_find_bytes(&winners, selection, sizeof(void *));
        if (symbol)
            copy_steps(*selection, unit, *symbol);
    }
    map_free(&winners);
}

static int64_t growth_of(const struct size_step *step) {
    return (int64_t)step->after - step->before;
}

static int largest_change_first(const void *left, const void *right) {
    const struct size_step *a = *(const struct size_step *const *)left;
    const struct size_step *b = *(const struct size_step *const *)right;
    int order = COMPARE(llabs(growth_of(b)), llabs(growth_of(a)));
    return order ? order : COMPARE(a, b);
}

void why_sizes_explain(const struct selection *selection, json_t *answer, struct arena *arena,
                       size_t top) {
    VECTOR(const struct size_step *) ranked = {0};
    const struct size_step *worst = selection->sizes.items;
    VECTOR_FOR_EACH (step, &selection->sizes) {
        VECTOR_PUSH(&ranked, step);
        worst = growth_of(step) > growth_of(worst) ? step : worst;
    }
    if (!ranked.count)
        return;
    VECTOR_SORT(&ranked, largest_change_first);
    size_t shown = top && top < ranked.count ? top : ranked.count;
    json_t *rows = must(json_array());
    VECTOR_FOR_EACH (step, &selection->sizes) {
        if (largest_change_first(&step, &ranked.items[shown - 1]) <= 0)
            json_array_append_new(rows, json_pack("{ss sI sI}", "name", step->pass, "before",
                                                  (json_int_t)step->before, "after",
                                                  (json_int_t)step->after));
    }
    json_object_set_new(answer, "ir_sizes", rows);
    if (shown < ranked.count)
        json_object_set_new(json_object_get(answer, "left_out"), "ir_sizes",
                            json_integer((json_int_t)(ranked.count - shown)));
    if (growth_of(worst) > 0)
        json_array_append_new(
            json_object_get(answer, "notes"),
            json_string(say(arena, "%s grows it most: from %s to %s IR instructions, in %s.",
                            quote(arena, worst->pass), quantity_count(worst->before).text,
                            quantity_count(worst->after).text,
                            quote(arena, selection->largest_in->title))));
    free(ranked.items);
}

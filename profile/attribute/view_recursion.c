/* How deeply each of the user's templates instantiates itself. */
#include "profile/attribute/views.h"

/* The templates that may lie between one level and the next. */
#define LONGEST_DETOUR 8

void view_recursion(const struct cost_table *costs) {
    const struct cost *rows = costs->rows.items;
    AUTO_FREE uint32_t *depths = xcalloc(costs->rows.count, sizeof *depths);
    for (uint32_t i = 1; i < costs->rows.count; i++) {
        struct name *set = rows[i].what->set;
        if (set->kind != COST_TEMPLATE_SET || set->is_library)
            continue;
        uint32_t outer = rows[i].requester;
        for (int step = 0; step < LONGEST_DETOUR && rows[outer].what->set != set &&
                           rows[outer].what->kind == COST_TEMPLATE;
             step++)
            outer = rows[outer].requester;
        depths[i] = 1 + (rows[outer].what->set == set ? depths[outer] : 0);
        set->deepest = depths[i] > set->deepest ? depths[i] : set->deepest;
    }
}

/* The generic code of Rust's libraries that one function of the user's has compiled. A derive makes
 * many small functions, so they go by the trait that they implement, or else by their crate. */
#include "profile/attribute/views.h"
#include "profile/util/paths.h"

static bool is_standard(const char *path) {
    return MATCHES(path, "core::*", "alloc::*", "std::*");
}

/* The caller frees it. A derive's own types lie inside its impl, whose trait says more than theirs.
 */
static char *group_of(const char *function) {
    const char *impl = strstr(function, "<impl ");
    const char *end = impl ? strstr(impl, " for ") : NULL;
    const char *trait = end ? impl + strlen("<impl ") : strstr(function, " as ");
    if (trait && !end)
        trait += strlen(" as ");
    if (trait && !is_standard(trait))
        return xstrndup(trait, strcspn(trait, "<> "));
    function += strspn(function, "<&*");
    return xstrndup(function, strcspn(function, ":<> "));
}

void view_library_generics(struct names *names, const struct cost_table *costs) {
    struct shared_view *view = &names->shared[SHARED_GENERIC];
    if (!unit_is_crate(costs->inside) || costs->unit->is_dependency)
        return;
    VECTOR_FOR_EACH (row, &costs->rows) {
        const struct cost *place = row->what->kind == COST_FUNCTION && row->what->is_library
                                       ? costs_place_above(costs, row)
                                       : NULL;
        if (!place)
            continue;
        AUTO_FREE char *group = group_of(row->what->row.name);
        struct shared_cost *cost = shared_view_get(view, &(struct shared_cost){.row.name = group});
        cost->row.count++;
        cost->row.self_ns = cost->row.total_ns += row->total_ns;
        shared_view_charge(view, cost, place->what, row->total_ns);
    }
}

/* The generic code of Rust's libraries that one function of the user's has compiled. A derive makes
 * many small functions, so they go by the trait that they implement, or else by their crate;
 * and the standard library's by their type or function. */
#include "profile/attribute/views.h"
#include "profile/util/paths.h"

static bool is_standard(const char *path) {
    return MATCHES(path, "core::*", "alloc::*", "std::*");
}

/* A derive's own types lie inside its impl, whose trait says more than theirs. NULL if there is
 * none. */
static const char *trait_in(const char *function) {
    const char *impl = strstr(function, "<impl ");
    if (impl && strstr(impl, " for "))
        return impl + strlen("<impl ");
    const char *as = strstr(function, " as ");
    return as ? as + strlen(" as ") : NULL;
}

static struct shared_cost *group_of(struct shared_view *view, const char *function) {
    const char *trait = trait_in(function);
    bool is_impl = trait && !is_standard(trait);
    const char *path = is_impl ? trait : function + strspn(function, "<&*");
    size_t size = strcspn(path, is_impl || is_standard(path) ? "<> " : ":<> ");
    while (size && path[size - 1] == ':')
        size--;
    AUTO_FREE char *name = xstrndup(path, size);
    return shared_view_get(
        view,
        &(struct shared_cost){.row.name = name, .type = is_impl ? "impls of" : "generic code of"});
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
        struct shared_cost *cost = group_of(view, row->what->row.name);
        cost->row.count++;
        cost->row.self_ns = cost->row.total_ns += row->total_ns;
        shared_view_charge(view, cost, place->what, row->total_ns);
    }
}

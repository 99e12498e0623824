/* The functions that link-time optimisation works on. Each program that has one does that again. */
#include "profile/attribute/views.h"
#include "profile/util/paths.h"

static bool optimises_at_link_time(const struct build_unit *unit) {
    if (!build_unit_is_crate(unit))
        return unit->kind == UNIT_LINK;
    const char *lto = invocation_setting(&unit->process->invocation, "lto");
    return lto && !MATCHES(lto, "off", "no", "n", "false");
}

void view_relinking(struct names *names, const struct cost_table *costs) {
    if (!optimises_at_link_time(costs->unit))
        return;
    struct shared_view *view = &names->shared[SHARED_RELINKED];
    double scale = view_back_end_scale(costs);
    VECTOR_FOR_EACH (row, &costs->rows) {
        const struct name *function = row->what;
        /* Each program has a `main` of its own, and a hashed name stands for many functions. */
        if (function->kind != COST_FUNCTION || row->hashed || !row->total_ns ||
            strcmp(function->row.name, "main") == 0)
            continue;
        struct shared_cost *cost =
            shared_view_get(view, &(struct shared_cost){.row.name = function->row.name});
        uint64_t ns = (uint64_t)(scale * (double)row->total_ns);
        cost->file = function->file;
        row_count_unit(&cost->row, costs->unit);
        cost->row.self_ns = cost->row.total_ns += ns;
        cost->saving_ns = cost->row.total_ns - cost->row.total_ns / cost->row.units;
        shared_view_charge(view, cost, costs->rows.items->what, ns);
    }
}

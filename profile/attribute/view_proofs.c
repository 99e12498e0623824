/* The time that rustc takes to prove bounds in the user's crates, by their trait. */
#include "profile/attribute/views.h"

void view_proofs(const struct crate_rows *crate) {
    const struct cost_table *costs = crate->costs;
    struct shared_view *view = &crate->names->shared[SHARED_PROVED];
    for (size_t i = 0; i < costs->inside->proof_count && !costs->unit->is_dependency; i++) {
        const struct unit_weighted_link *proofs = &costs->inside->proofs[i];
        const struct name *trait = crate_rows_name_item(crate, proofs->to);
        struct shared_cost *cost = shared_view_get(
            view,
            &(struct shared_cost){
                {.name = trait->row.name}, trait->file, trait->line, trait->is_library, .size = 0});
        uint64_t ns = (uint64_t)proofs->weight * 1000;
        uint32_t item = crate_rows_find(crate, proofs->from);
        row_count_unit(&cost->row, costs->unit);
        cost->row.count++;
        cost->row.self_ns = cost->row.total_ns += ns;
        if (item)
            shared_view_charge(view, cost, costs->rows.items[item].what, ns);
    }
}

#include "profile/model/shared_costs.h"

void shared_view_init(struct shared_view *view) {
    *view = (struct shared_view){MAP_OF(struct shared_cost), MAP_OF(struct payment)};
}

void shared_view_free(struct shared_view *view) {
    map_free(&view->costs);
    map_free(&view->payments);
}

struct shared_cost *shared_view_get(struct shared_view *view, const struct shared_cost *like) {
    AUTO_FREE char *key =
        text_format("%p:%u:%s", (const void *)like->file, like->line, like->row.name);
    struct shared_cost *cost = map_get(&view->costs, key);
    if (!cost->row.name) {
        *cost = *like;
        cost->row.name = arena_copy(&view->costs.arena, like->row.name);
    }
    return cost;
}

void shared_view_charge(struct shared_view *view, const struct shared_cost *cost,
                        const struct name *payer, uint64_t ns) {
    const void *key[] = {cost, payer};
    struct payment *payment = map_get_bytes(&view->payments, key, sizeof key);
    *payment = (struct payment){cost, payer, payment->ns + ns};
}

struct payment shared_view_paid_by(const struct shared_view *view, const struct name *payer) {
    struct payment largest = {0};
    VECTOR_FOR_EACH (item, &view->payments.values) {
        const struct payment *payment = *item;
        largest = payment->payer == payer && payment->ns > largest.ns ? *payment : largest;
    }
    return largest;
}

struct payment shared_view_main_payer(const struct shared_view *view,
                                      const struct shared_cost *cost, size_t *payers) {
    struct payment largest = {0};
    *payers = 0;
    VECTOR_FOR_EACH (item, &view->payments.values) {
        const struct payment *payment = *item;
        *payers += payment->cost == cost;
        largest = payment->cost == cost && payment->ns > largest.ns ? *payment : largest;
    }
    return largest;
}

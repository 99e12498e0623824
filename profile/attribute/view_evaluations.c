/* The evaluation of C++'s constants, by the function that each calls. */
#include "profile/attribute/headers.h"
#include "profile/attribute/views.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/secrets.h"

static void add_span(const struct places *places, const struct unit_span *span) {
    const struct cost_table *costs = places->costs;
    struct shared_view *view = &places->names->shared[SHARED_EVALUATED];
    const struct name *file = headers_resolve(places->names, costs->inside, span->place.file);
    AUTO_FREE char *function = must(secrets_hide_in_name(span->place.name));
    AUTO_FREE char *set = unit_compiler(costs->unit)->set_of(function);
    struct shared_cost *cost = shared_view_get(
        view,
        &(struct shared_cost){{.name = set}, file, span->place.line, file->is_library, .size = 0});
    row_count_unit(&cost->row, costs->unit);
    cost->row.count += span->tokens ? span->tokens : 1;
    cost->row.self_ns = cost->row.total_ns += OWN_DURATION(span) + span->elsewhere_ns;
    if (span->tokens)
        return;
    struct cost asked = {0};
    places_find_requester(places, span->start_ns, &asked);
    const struct cost *place = costs_place_above(costs, &costs->rows.items[asked.requester]);
    if (place)
        shared_view_charge(view, cost, place->what, OWN_DURATION(span));
}

void view_evaluations(const struct places *places) {
    const struct unit *inside = places->costs->inside;
    ARRAY_FOR_EACH (span, inside->spans, inside->span_count) {
        if (span->kind == SPAN_EVALUATION && span->place.file[0] && span->place.name[0])
            add_span(places, span);
    }
}

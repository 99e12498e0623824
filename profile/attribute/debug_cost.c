#include "profile/attribute/debug_cost.h"

#include "profile/processes/crates.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"

#define LINK_SHARE 0.4

static const struct {
    const char *step;
    double share;
} shares[] = {
    {SCOPE_MAKE_IR, 0.75},           {"*Assembly Printer", 0.8},   {SCOPE_GENERATE_MODULE, 0.7},
    {"AlwaysInlinerPass", 0.4},      {"*DEBUG_VALUE analysis", 1}, {"Debug Variable Analysis", 1},
    {"*Instruction Selection", 0.2},
};

bool debug_is_full(const struct build_unit *crate) {
    struct argument level = invocation_last(&crate->process->invocation, ARGUMENT_DEBUG);
    return build_unit_is_crate(crate) && level.words &&
           (!level.is_setting || MATCHES(level.value, "debuginfo=2", "debuginfo=full"));
}

uint64_t debug_cost(const struct cost_table *costs) {
    const struct build_unit *unit = costs->unit;
    const struct build_unit *outer =
        unit->kind == UNIT_LINK ? process_outer_unit(unit->process) : NULL;
    if (outer)
        return debug_is_full(outer) && !costs->inside
                   ? (uint64_t)(LINK_SHARE * (double)unit->busy_ns)
                   : 0;
    double ns = 0;
    for (size_t i = 0; i < COUNT_OF(shares) && debug_is_full(unit); i++) {
        VECTOR_FOR_EACH (step, &costs->steps)
            ns += MATCHES(step->what->row.name, shares[i].step)
                      ? shares[i].share * (double)step->self_ns
                      : 0;
    }
    return (uint64_t)ns;
}

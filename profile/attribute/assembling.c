#include "profile/attribute/assembling.h"

#include "profile/attribute/steps.h"
#include "profile/model/totals.h"
#include "profile/toolchain/compilers.h"
#include "profile/util/paths.h"

#define ASSEMBLER_START_NS 5000000

/* The assembler reads each part of the text in proportion to the time that GCC took to write it.
 * Debug information is mostly about the code. */
static double share_of_code(const struct cost_table *costs) {
    uint64_t code_ns = 0;
    uint64_t data_ns = 0;
    VECTOR_FOR_EACH (step, &costs->steps) {
        code_ns += MATCHES(step->what->row.name, "final") ? step->self_ns : 0;
        data_ns += MATCHES(step->what->row.name, "varconst") ? step->self_ns : 0;
    }
    return code_ns ? (double)code_ns / (double)(code_ns + data_ns) : 0;
}

void assembling_add_rows(struct names *names, struct cost_table *costs) {
    struct name *step = steps_name(names, ASSEMBLING, CATEGORY_LINK);
    uint64_t all_ns = costs->unit->assembler_ns;
    size_t count = costs->rows.count;
    AUTO_FREE uint64_t *sizes = xcalloc(count, sizeof *sizes);
    double whole = 0;
    VECTOR_FOR_EACH (row, &costs->rows) {
        if (row->what->kind == COST_FUNCTION) {
            sizes[row->requester] += row->last_size;
            whole += row->last_size;
        }
    }
    /* Starting the assembler is no function's cost. */
    double code_ns = share_of_code(costs) * (double)time_less(all_ns, ASSEMBLER_START_NS);
    uint64_t shared_ns = 0;
    for (uint32_t i = COMPILER_END_COUNT; i < count; i++) {
        uint64_t ns = sizes[i] ? (uint64_t)(code_ns * (double)sizes[i] / whole) : 0;
        if (ns)
            costs_add(costs, (struct cost){step, i, .total_ns = ns});
        shared_ns += ns;
    }
    if (shared_ns)
        costs->rows.items[IN_BACK_END].total_ns += shared_ns;
    costs->rows.items[0].total_ns += all_ns;
    costs_add(costs, (struct cost){step, 0, .total_ns = time_less(all_ns, shared_ns), .count = 1});
    VECTOR_PUSH(&costs->steps,
                (struct cost){step, .total_ns = all_ns, .self_ns = all_ns, .count = 1});
}

#include "profile/attribute/steps.h"

#include "profile/toolchain/compilers.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"

struct name *steps_name(struct names *names, const char *text, enum category category) {
    bool is_pass =
        category == CATEGORY_PASS || category == CATEGORY_ANALYSIS || category == CATEGORY_USER;
    bool is_stage = category == CATEGORY_COMPILER || category == CATEGORY_BACKEND;
    enum cost_kind kind = is_pass ? COST_PASS : is_stage ? COST_STAGE : COST_PHASE;
    struct name *name = map_find(&names->of[kind], text);
    name =
        name ? name
             : names_get(names, kind, is_pass && llvm_is_pass_manager(text) ? PASS_MANAGERS : text);
    name->category = category;
    return name;
}

struct module {
    const struct unit_event *longest;
    struct cost cost;
};

/* Inlining and LTO change a module, so it is described as it was in its longest step. */
static void add_codegen_units(struct names *names, struct cost_table *costs) {
    const struct unit *inside = costs->inside;
    struct map modules = MAP_OF(struct module);
    for (size_t i = 0; i < inside->event_count; i++) {
        const struct unit_event *event = &inside->events[i];
        const struct unit_node *node = &inside->nodes[event->node];
        if (node->category != CATEGORY_BACKEND ||
            !MATCHES(node->name, SCOPE_OPTIMISE_MODULE, SCOPE_GENERATE_MODULE, SCOPE_WHOLE_PROGRAM,
                     SCOPE_PARTITION))
            continue;
        struct module *module = map_get_bytes(&modules, event->detail, strcspn(event->detail, " "));
        if (!module->longest || OWN_DURATION(event) > OWN_DURATION(module->longest))
            module->longest = event;
        module->cost.count++;
        module->cost.self_ns = module->cost.total_ns += OWN_DURATION(event);
    }
    VECTOR_FOR_EACH (item, &modules.values) {
        struct module *module = *item;
        uint32_t parent = inside->nodes[module->longest->node].parent;
        bool is_fat = parent != NO_INDEX && strcmp(inside->nodes[parent].name, SCOPE_FAT_LTO) == 0;
        /* An incremental build's names do not say whose they are. */
        bool has_crate = strstr(module->longest->detail, "-cgu.") != NULL;
        AUTO_FREE char *detail = demangle_within(module->longest->detail);
        AUTO_FREE char *text = concat(has_crate ? "" : costs->unit->name, has_crate ? "" : " ",
                                      detail, is_fat ? ", after fat LTO" : "", NULL);
        module->cost.what = names_get(names, COST_CODEGEN_UNIT, text);
        VECTOR_PUSH(&costs->steps, module->cost);
    }
    map_free(&modules);
}

void steps_add(struct names *names, struct cost_table *costs) {
    size_t count = costs->inside->total_count;
    AUTO_FREE struct name_total *own =
        costs->inside->totals ? NULL : must(totals_by_name(costs->inside, &count));
    const struct name_total *totals = own ? own : costs->inside->totals;
    ARRAY_FOR_EACH (total, totals, count) {
        struct name *name = steps_name(names, total->name, total->category);
        bool is_manager = strcmp(name->row.name, PASS_MANAGERS) == 0;
        uint64_t total_ns =
            is_manager || total->self_ns > OWN_TIME(total) ? total->self_ns : OWN_TIME(total);
        VECTOR_PUSH(&costs->steps, (struct cost){name, NO_INDEX, .total_ns = total_ns,
                                                 .self_ns = total->self_ns, .count = total->count});
    }
    if (build_unit_is_crate(costs->unit) || costs->unit->kind == UNIT_LINK)
        add_codegen_units(names, costs);
}

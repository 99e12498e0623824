#include "profile/query/why_compiler_functions.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/symbols.h"
#include "profile/query/subject.h"
#include "profile/read/samples.h"

#define DEEPEST_SCOPE 256
#define NO_SCOPE "(outside any scope)"

static struct selection *selection_called(const struct selector *self, enum cost_kind kind,
                                          const char *name) {
    return selection_of(self, map_find(&self->names->of[kind], name));
}

static struct row *row_of_function(struct selection *selection, size_t which, enum cost_kind kind,
                                   const char *name) {
    return selection_row_called(&selection->tables[which], name,
                                map_find(&selection->names->of[kind], name));
}

/* `node` may be NULL. */
static struct row *row_of_scope(struct selection *selection, const struct unit_node *node) {
    return selection_row_called(&selection->tables[WHY_SCOPES], node ? node->name : NO_SCOPE,
                                node ? subject_of_step(selection->names, node->name, node->category)
                                     : NULL);
}

/* A row takes a sample once, however often a recursion repeats it. */
static void charge_once(struct row *row, const struct native_sample *sample) {
    if (row->units != (uintptr_t)sample)
        selection_charge(row, 1, sample->cpu_ns);
    row->units = (uintptr_t)sample;
}

static void select_stack(const struct selector *self, const struct process *process,
                         const struct native_sample *sample) {
    const struct native_frame *callee = NULL;
    for (const struct native_frame *frame = sample->innermost; frame;
         callee = frame, frame = frame_host_caller(frame)) {
        struct selection *selection = selection_called(self, COST_SAMPLED, frame->function->name);
        if (!selection)
            continue;
        struct map *units = &selection->tables[WHY_UNITS];
        charge_once(process->unit
                        ? selection_row_of(units, names_get_unit(self->names, process->unit))
                        : selection_row_called(units, process_name(process), NULL),
                    sample);
        const struct native_frame *caller = frame_host_caller(frame);
        if (caller && caller->function != frame->function)
            charge_once(
                row_of_function(selection, WHY_CALLERS, COST_SAMPLED, caller->function->name),
                sample);
        if (callee && callee->function != frame->function)
            charge_once(
                row_of_function(selection, WHY_CALLEES, COST_SAMPLED, callee->function->name),
                sample);
    }
}

void why_compiler_functions_select_stacks(const struct selector *selector) {
    VECTOR_FOR_EACH (process, &selector->names->build->processes) {
        VECTOR_FOR_EACH (sample, &(*process)->samples)
            select_stack(selector, *process, sample);
    }
}

static void charge_innermost(struct selection *selection, const struct native_sample *sample) {
    if (selection && sample->innermost)
        charge_once(row_of_function(selection, WHY_SAMPLES, COST_SAMPLED,
                                    sample->innermost->function->name),
                    sample);
}

static void select_sample(const struct selector *self, const struct native_sample *sample,
                          const struct unit *unit) {
    const struct unit_node *node = sample_node(sample, unit);
    for (const struct native_frame *frame = sample->innermost; node && frame;
         frame = frame_host_caller(frame)) {
        struct selection *selection = selection_called(self, COST_SAMPLED, frame->function->name);
        if (selection)
            charge_once(row_of_scope(selection, node), sample);
    }
    const char *detail = sample_detail(sample, unit);
    const struct symbol *symbol = symbols_find(self->names, detail);
    charge_innermost(selection_of(self, symbol ? symbol->function : NULL), sample);
    charge_innermost(selection_of(self, symbol ? symbol->function->set : NULL), sample);
    charge_innermost(selection_called(self, COST_ITEM, detail), sample);
    for (int level = 0; node && level < DEEPEST_SCOPE; level++) {
        charge_innermost(selection_called(self, COST_PHASE, node->name), sample);
        charge_innermost(selection_called(self, COST_PASS, node->name), sample);
        node = node->parent == NO_INDEX ? NULL : &unit->nodes[node->parent];
    }
}

static void select_calls(const struct selector *self, const struct unit_probe_calls *calls,
                         const struct cost_table *costs) {
    const struct unit_node *scope =
        calls->node == NO_INDEX ? NULL : &costs->inside->nodes[calls->node];
    struct selection *probe = selection_called(self, COST_PROBE, calls->probe->name);
    struct selection *caller =
        calls->caller ? selection_called(self, COST_PROBE, calls->caller->name) : NULL;
    if (caller)
        selection_charge(row_of_function(caller, WHY_CALLEES, COST_PROBE, calls->probe->name),
                         calls->count, calls->total_ns);
    if (!probe)
        return;
    selection_charge(selection_row_of(&probe->tables[WHY_UNITS], costs->rows.items->what),
                     calls->count, calls->total_ns);
    selection_charge(row_of_scope(probe, scope), calls->count, calls->total_ns);
    if (calls->caller)
        selection_charge(row_of_function(probe, WHY_CALLERS, COST_PROBE, calls->caller->name),
                         calls->count, calls->total_ns);
}

void why_compiler_functions_select_unit(const struct selector *selector,
                                        const struct cost_table *costs) {
    VECTOR_FOR_EACH (sample, &costs->inside->process->samples)
        select_sample(selector, sample, costs->inside);
    for (size_t i = 0; i < costs->inside->probe_calls_count; i++)
        select_calls(selector, &costs->inside->probe_calls[i], costs);
}

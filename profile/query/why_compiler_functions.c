#include "profile/query/why_compiler_functions.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/symbols.h"
#include "profile/read/samples.h"

#define DEEPEST_SCOPE 256
#define NO_SCOPE "(outside any scope)"

static struct selection *selection_called(const struct selector *self, enum cost_kind kind,
                                          const char *name) {
    return selection_of(self, map_find(&self->names->of[kind], name));
}

/* A row takes a sample once, however often a recursion repeats it. */
static void charge_once(struct map *rows, const char *name, const struct native_sample *sample) {
    struct row *row = row_get(rows, name);
    if (row->units != (uintptr_t)sample)
        selection_charge(rows, name, 1, sample->cpu_ns);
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
        charge_once(&selection->tables[WHY_UNITS],
                    process->unit ? process->unit->title : process_name(process), sample);
        const struct native_frame *caller = frame_host_caller(frame);
        if (caller && caller->function != frame->function)
            charge_once(&selection->tables[WHY_CALLERS], caller->function->name, sample);
        if (callee && callee->function != frame->function)
            charge_once(&selection->tables[WHY_CALLEES], callee->function->name, sample);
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
        charge_once(&selection->tables[WHY_SAMPLES], sample->innermost->function->name, sample);
}

static void select_sample(const struct selector *self, const struct native_sample *sample,
                          const struct unit *unit) {
    const struct unit_node *node = sample_node(sample, unit);
    for (const struct native_frame *frame = sample->innermost; node && frame;
         frame = frame_host_caller(frame)) {
        struct selection *selection = selection_called(self, COST_SAMPLED, frame->function->name);
        if (selection)
            charge_once(&selection->tables[WHY_SCOPES], node->name, sample);
    }
    const char *detail = sample_detail(sample, unit);
    const struct symbol *symbol = symbols_find(self->names, detail);
    VECTOR_FOR_EACH (selection, &self->all) {
        const struct name *subject = (*selection)->subject;
        if ((symbol && (symbol->function == subject || symbol->function->set == subject)) ||
            (subject->kind == COST_ITEM && strcmp(detail, NAME_AS(item, subject)->path) == 0))
            charge_innermost(*selection, sample);
    }
    for (int level = 0; node && level < DEEPEST_SCOPE; level++) {
        charge_innermost(selection_called(self, COST_PHASE, node->name), sample);
        charge_innermost(selection_called(self, COST_PASS, node->name), sample);
        node = node->parent == NO_INDEX ? NULL : &unit->nodes[node->parent];
    }
}

static void select_calls(const struct selector *self, const struct unit_probe_calls *calls,
                         const struct cost_table *costs) {
    const char *scope = calls->node == NO_INDEX ? NO_SCOPE : costs->inside->nodes[calls->node].name;
    struct selection *probe = selection_called(self, COST_PROBE, calls->probe->name);
    struct selection *caller =
        calls->caller ? selection_called(self, COST_PROBE, calls->caller->name) : NULL;
    if (caller)
        selection_charge(&caller->tables[WHY_CALLEES], calls->probe->name, calls->count,
                         calls->total_ns);
    if (!probe)
        return;
    selection_charge(&probe->tables[WHY_UNITS], costs->unit->title, calls->count, calls->total_ns);
    selection_charge(&probe->tables[WHY_SCOPES], scope, calls->count, calls->total_ns);
    if (calls->caller)
        selection_charge(&probe->tables[WHY_CALLERS], calls->caller->name, calls->count,
                         calls->total_ns);
}

void why_compiler_functions_select_unit(const struct selector *selector,
                                        const struct cost_table *costs) {
    VECTOR_FOR_EACH (sample, &costs->inside->process->samples)
        select_sample(selector, sample, costs->inside);
    for (size_t i = 0; i < costs->inside->probe_calls_count; i++)
        select_calls(selector, &costs->inside->probe_calls[i], costs);
}

#include "profile/read/unit_summary.h"

#include "profile/model/events.h"
#include "profile/model/totals.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

/* A large build keeps these for every unit. */
#define MEMORY_STEPS 16

static void sum_sides(struct build_unit *summary, const struct unit *unit) {
    AUTO_FREE uint64_t *self_ns = must(totals_self_times(unit));
    struct unit_inside *inside = &summary->insides.items[summary->insides.count - 1];
    ARRAY_FOR_EACH (node, unit->nodes, unit->node_count) {
        enum compiler_end side = totals_end_of(unit, node);
        bool is_waiting = node->category == CATEGORY_BLOCKED;
        inside->ends_ns[side] += self_ns[node - unit->nodes];
        inside->ends_work[side] +=
            is_waiting || strcmp(node->name, SCOPE_COLLECTING) == 0 ? 0 : node->count;
        summary->waiting_ns += is_waiting ? node->total_ns : 0;
    }
    for (size_t side = 0; side < COMPILER_END_COUNT; side++) {
        summary->scoped_ns += inside->ends_ns[side];
        summary->work += inside->ends_work[side];
    }
    summary->frontend_ns += summary->kind == UNIT_LINK ? 0 : inside->ends_ns[IN_FRONT_END];
    summary->backend_ns += inside->ends_ns[IN_BACK_END];
    summary->work += unit->include_count;
    summary->function_count += unit->function_count;
}

struct threads {
    struct build_unit *summary;
    uint64_t lead_ns;
};

static void add_thread_span(struct walk *walk) {
    const struct threads *threads = walk->context;
    struct build_unit *summary = threads->summary;
    const struct walk_frame *frame = walk_current(walk);
    const struct unit_event *event = frame->event;
    uint64_t end_ns = threads->lead_ns + event->start_ns + event->duration_ns;
    if (frame->node->thread > 0 && walk->stack.count == 1)
        VECTOR_PUSH(&summary->thread_spans,
                    (struct thread_span){end_ns - event->duration_ns, event->duration_ns, 1});
    if (strcmp(frame->node->name, SCOPE_METADATA) == 0)
        summary->metadata_ns = end_ns;
    if (frame->node->category != CATEGORY_WAIT)
        return;
    uint64_t own_ns = time_less(event->duration_ns, frame->children_ns);
    uint64_t waiting_ns = time_less(event->stalled_ns, frame->children_stalled_ns);
    waiting_ns = waiting_ns < own_ns ? waiting_ns : own_ns;
    VECTOR_PUSH(&summary->thread_spans, (struct thread_span){end_ns - waiting_ns, waiting_ns, -1});
}

static void copy_open_scopes(struct build *build, struct build_unit *summary,
                             const struct unit *unit) {
    /* The first thread waits for the others, so its scopes are the outer ones. Open events come
     * last, thread by thread, each innermost first. */
    size_t start = unit->event_count;
    while (start > 0 && unit->events[start - 1].open)
        start--;
    for (size_t end; start < unit->event_count; start = end) {
        uint32_t thread = unit->nodes[unit->events[start].node].thread;
        for (end = start; end < unit->event_count; end++) {
            if (unit->nodes[unit->events[end].node].thread != thread)
                break;
        }
        for (size_t i = end; i-- > start;) {
            const struct unit_event *event = &unit->events[i];
            VECTOR_PUSH(
                &summary->open_scopes,
                (struct open_scope){arena_copy(&build->arena, unit->nodes[event->node].name),
                                    arena_copy(&build->arena, event->detail), event->duration_ns});
        }
    }
    for (size_t i = unit->include_count; i-- > 0 && !summary->open_header[0];) {
        if (unit->includes[i].open)
            summary->open_header =
                build_display_path(build, unit->directory, unit->includes[i].path);
    }
}

static void keep_inputs(struct build *build, struct build_unit *summary, const struct unit *unit) {
    if (!unit->input_count)
        return;
    const struct unit_input *end = unit->inputs + unit->input_count;
    const struct unit_input *newest = unit->inputs;
    for (const struct unit_input *input = unit->inputs; input < end; input++)
        newest = input->modified_epoch_ns > newest->modified_epoch_ns ? input : newest;
    for (const struct unit_input *input = unit->inputs; input < end; input++) {
        bool is_fresh = unit->process->run_epoch_ns &&
                        input->modified_epoch_ns + FILE_CLOCK_LAG_NS >= unit->process->run_epoch_ns;
        AUTO_FREE char *path =
            input == newest || is_fresh ? path_resolve(unit->directory, input->path) : NULL;
        if (path)
            VECTOR_PUSH(&summary->inputs,
                        (struct file_note){FILE_INPUT, arena_copy(&build->arena, path),
                                           input->modified_epoch_ns, .text = ""});
    }
}

void unit_summary_fill(struct build *build, struct build_unit *summary, const struct unit *unit) {
    summary->status = summary->status == STATUS_OK ? unit->status : summary->status;
    summary->wall_ns += unit->wall_ns;
    summary->cpu_ns += unit->cpu_ns;
    if (unit->peak_rss_bytes > summary->peak_rss_bytes)
        summary->peak_rss_bytes = unit->peak_rss_bytes;
    summary->has_precompiled |= unit->precompiled[0] != 0;
    sum_sides(summary, unit);
    keep_inputs(build, summary, unit);
    if (unit_is_crate(unit))
        events_walk(unit, NULL, add_thread_span,
                    &(struct threads){
                        summary, time_less(unit->start_epoch_ns, unit->process->start_epoch_ns)});
    if (unit->is_cut_short && !build->first_loss)
        build->first_loss = say(&build->arena, "%s was recorded only in part", summary->name);
    if (unit->status != STATUS_OK)
        copy_open_scopes(build, summary, unit);
    for (size_t i = 0; i < unit->notes.count; i++)
        build_warn(build, summary->title, "%s", unit->notes.items[i]);
}

void unit_summary_note_memory(struct process *process, const struct unit *unit) {
    if (!unit->rise_count || process->unit_file_count != 1)
        return;
    const struct unit_rise *last = &unit->rises[unit->rise_count - 1];
    /* One that was killed along with its parent has no other figure. */
    if (!process->peak_rss_bytes)
        process->peak_rss_bytes = last->to_bytes + last->mapped_bytes;
    if (last->mapped_bytes > process->mapped_bytes)
        process->mapped_bytes = last->mapped_bytes;
    struct memory_step step = {process->start_epoch_ns, unit->rises->from_bytes};
    uint64_t floor_bytes = step.own_bytes;
    for (const struct unit_rise *rise = unit->rises; rise <= last; rise++) {
        uint64_t epoch_ns = unit->start_epoch_ns + rise->time_ns;
        if (rise->to_bytes > floor_bytes + last->to_bytes / MEMORY_STEPS) {
            VECTOR_PUSH(&process->memory_steps, step);
            step.epoch_ns = epoch_ns > step.epoch_ns ? epoch_ns : step.epoch_ns;
            floor_bytes = rise->to_bytes;
        }
        step.own_bytes = rise->to_bytes > step.own_bytes ? rise->to_bytes : step.own_bytes;
    }
    VECTOR_PUSH(&process->memory_steps, step);
}

const struct open_scope *unit_summary_culprit(const struct build_unit *unit) {
    size_t count = unit->open_scopes.count;
    /* The outermost is the compile itself. */
    for (size_t i = count; i-- > 1;) {
        if (unit->open_scopes.items[i].detail[0])
            return &unit->open_scopes.items[i];
    }
    return count ? &unit->open_scopes.items[count - 1] : NULL;
}

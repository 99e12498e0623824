#include "profile/read/units.h"

#include "include/count_format.h"
#include "profile/model/rust_items.h"
#include "profile/processes/bazel.h"
#include "profile/processes/candidates.h"
#include "profile/processes/crates.h"
#include "profile/processes/distributed.h"
#include "profile/read/live.h"
#include "profile/read/probe_outcomes.h"
#include "profile/read/time_trace_file.h"
#include "profile/read/unit_file.h"
#include "profile/read/unit_summary.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"
#include "profile/util/shell.h"

struct loader {
    const struct load_options *options;
    struct build *build;
    const unit_files *files;
    struct map identities; /* Those of the units so far, which are the later ones. */
    size_t files_read;
    struct probe_outcomes probes;
};

/* Whether this is the latest job to write its output. */
static bool is_latest(struct loader *loader, const struct unit_candidate *candidate) {
    uint64_t *builds =
        candidate->identity ? map_get(&loader->identities, candidate->identity) : NULL;
    if (builds && ++*builds == 2 && !loader->options->running_only)
        build_warn(loader->build, candidate->name,
                   "was built more than once; only the latest is a unit");
    return !builds || *builds == 1;
}

/* The unit of which the process is a step, or NULL if its job is none. */
static struct build_unit *admit(struct loader *loader, struct process *process,
                                const struct unit *inside) {
    struct process *first = candidates_first_step(process);
    if (first->next_step && (first->unit || first->is_superseded))
        return first->unit;
    struct unit_candidate candidate;
    if (!candidates_describe(loader->build, process, inside, &candidate))
        return NULL;
    bool is_superseded = !is_latest(loader, &candidate);
    free(candidate.identity);
    struct build_unit *unit = is_superseded ? NULL
                                            : build_add_unit(loader->build, candidate.folder,
                                                             candidate.name, candidate.output);
    for (struct process *step = first; step; step = step->next_step) {
        step->is_superseded = is_superseded;
        step->unit = step->unit ? step->unit : unit;
    }
    if (!unit)
        return NULL;
    unit->process = first;
    unit->kind = candidate.kind;
    unit->tool = arena_copy(&loader->build->arena, candidate.tool);
    if (candidate.kind == UNIT_RUN)
        unit->name = unit->title = candidate.name;
    return unit;
}

static void measure_from_outside(struct build_unit *unit) {
    uint64_t end_epoch_ns = unit->process->start_epoch_ns;
    uint64_t cpu_ns = 0;
    for (const struct process *step = unit->process; step; step = step->next_step) {
        unit->status = unit->status == STATUS_OK ? step->status : unit->status;
        cpu_ns += step->total_cpu_ns;
        if (step->previous_step && process_role(step) == ROLE_ASSEMBLER)
            unit->assembler_ns = step->total_cpu_ns;
        end_epoch_ns = step->end_epoch_ns > end_epoch_ns ? step->end_epoch_ns : end_epoch_ns;
        for (const struct process *at = step; at; at = process_next(step, at)) {
            if (at->peak_rss_bytes > unit->peak_rss_bytes)
                unit->peak_rss_bytes = at->peak_rss_bytes;
        }
    }
    /* Without its plugin in the linker, collect2 has had the link optimised before. */
    for (struct process *at = unit->kind == UNIT_LINK ? unit->process->previous_sibling : NULL;
         at && at->parent->invocation.tool->starts_links; at = at->previous_sibling) {
        cpu_ns += at->unit && at->unit != unit ? 0 : at->total_cpu_ns;
        at->unit = at->unit ? at->unit : unit;
    }
    unit->cpu_ns = cpu_ns;
    unit->wall_ns = end_epoch_ns - unit->process->start_epoch_ns;
}

static void fold_job(struct loader *loader, struct process *process) {
    struct build_unit *unit = admit(loader, process, NULL);
    if (!unit)
        return;
    measure_from_outside(unit);
    /* What was lost may be its own inside, and has its warning already. Assembly has none. */
    const char *guess = process->invocation.tool->if_unseen;
    if (!guess || !process->has_ended || process->status == STATUS_FAILED ||
        loader->build->first_loss || MATCHES(unit->name, "*.[sS]", "*.sx"))
        return;
    if (process->blind_spot)
        build_warn(loader->build, unit->name,
                   "has times only: %s has no dynamic loader of glibc's, and so cannot load ccprof",
                   unit->tool);
    else
        build_warn(loader->build, unit->name,
                   "has times only: %s left no record of its inside (%s)", unit->tool, guess);
}

/* A unit that was never closed ended when its process did, or with no record of that, its parent.
 */
static void settle(struct unit *unit, const struct process *process) {
    uint64_t end_epoch_ns = unit->status == STATUS_RUNNING ? live_now_epoch_ns()
                            : !unit->closed && (process->has_ended || process->parent)
                                ? process->end_epoch_ns
                                : 0;
    if (unit->status == STATUS_KILLED && process->has_ended)
        unit->status = process->status;
    unit_settle(unit,
                end_epoch_ns > unit->start_epoch_ns ? end_epoch_ns - unit->start_epoch_ns : 0);
    totals_fit_to_cpu_time(unit, process->cpu_ns);
}

/* Where the log has no end for a process, its unit knows better than a guess. */
static void complete_process(struct build *build, struct process *process,
                             const struct unit *unit) {
    if (process->has_ended)
        return;
    if (!process->tool[0]) {
        process->tool = arena_copy(&build->arena, unit->tool);
        process->directory = arena_copy(&build->arena, unit->directory);
        process_parse(process, &build->arena);
    }
    uint64_t end_epoch_ns = unit->start_epoch_ns + unit->wall_ns;
    if (end_epoch_ns > process->end_epoch_ns)
        process->end_epoch_ns = end_epoch_ns;
    if (unit->closed && unit->cpu_ns > process->cpu_ns) {
        process->status = unit->status;
        process->cpu_ns = process->total_cpu_ns = unit->cpu_ns;
        process->peak_rss_bytes = unit->peak_rss_bytes;
    } else if (unit->status == STATUS_RUNNING) {
        process->status = STATUS_RUNNING;
    }
}

/* Starting and ending the compiler are part of what a unit costs. */
static void add_process_times(struct build_unit *summary, const struct unit *unit) {
    const struct process *process = unit->process;
    if (summary->process->next_step || summary->process != process) {
        measure_from_outside(summary);
    } else if (process->unit_file_count == 1 || !unit->closed) {
        summary->cpu_ns = process->cpu_ns > unit->cpu_ns ? process->cpu_ns : unit->cpu_ns;
        if (process->peak_rss_bytes > summary->peak_rss_bytes)
            summary->peak_rss_bytes = process->peak_rss_bytes;
        if ((!process->first_child || unit_is_crate(unit) || summary->kind == UNIT_LINK) &&
            process->end_epoch_ns > process->start_epoch_ns + unit->wall_ns)
            summary->wall_ns = process->end_epoch_ns - process->start_epoch_ns;
    }
}

static void fold_inside(struct loader *loader, const struct unit_file *file, struct unit *unit) {
    struct process *process = file->process;
    unit->process = process;
    bazel_place_unit(process, unit);
    distributed_place_unit(process, unit);
    settle(unit, process);
    complete_process(loader->build, process, unit);
    unit_summary_note_memory(process, unit);
    const struct process *linker = candidates_link_of(process);
    struct build_unit *summary = linker ? linker->unit : admit(loader, process, unit);
    if (!summary)
        return;
    if (unit->status == STATUS_KILLED && !process->has_ended && process->parent)
        build_warn(loader->build, summary->name,
                   "was killed along with its parent, so its CPU time and memory are missing%s",
                   unit->rise_count ? "; the peak shown is the last that it noted itself" : "");
    VECTOR_PUSH(&summary->insides,
                (struct unit_inside){file->path, process, .wall_ns = unit->wall_ns});
    if (unit_is_crate(unit)) {
        crates_describe(loader->build, summary, unit);
        rust_items_note(loader->build, unit);
    }
    unit_summary_fill(loader->build, summary, unit);
    add_process_times(summary, unit);
    probe_outcomes_add(&loader->probes, loader->build, unit);
    unit->place = &summary->insides.items[summary->insides.count - 1];
    for (size_t i = 0; i < unit->hooks.count; i++) {
        summary->is_counted |= MATCHES(unit->hooks.items[i], COUNTS_HOOK "*");
        summary->has_counters |= strcmp(unit->hooks.items[i], COUNTS_HOOK ": " COUNTS_ADDED) == 0;
    }
    summary->is_harvested |= unit->harvest[0] != 0;
    const struct unit_visitor *visitor = &loader->options->visitor;
    if (visitor->visit)
        visitor->visit(visitor->context, summary, unit);
}

static const char *read_unit(const char *path, struct unit *unit) {
    const char *problem = unit_file_read(path, UTF8_ESCAPE, unit);
    if (!problem && unit->harvest[0])
        time_trace_unpack_harvest(unit);
    if (problem)
        return problem;
    const struct tool *tool =
        unit_is_crate(unit)
            ? &rustc_tool
            : tool_recognise(&(struct program){unit->tool, "", "", unit->arguments});
    unit->invocation = invocation_parse(
        tool->syntax ? tool : &clang_tool, unit->arguments,
        must(unit_allocate(unit, unit->arguments.count + 1, sizeof(struct word_class))));
    return NULL;
}

static void read_item(void *context, size_t index, void *item) {
    const char *path = ((struct loader *)context)->files->items[index].path;
    struct read_unit *read = item;
    if (path)
        read->problem = read_unit(path, &read->unit);
    if (path && !read->problem && read->unit.status == STATUS_OK)
        totals_keep(&read->unit);
}

static void fold_item(void *context, size_t index, void *item) {
    struct loader *loader = context;
    const struct unit_file *file = &loader->files->items[index];
    struct read_unit *read = item;
    if (!file->path) {
        fold_job(loader, file->process);
    } else if (!read->problem) {
        loader->files_read++;
        fold_inside(loader, file, &read->unit);
        unit_free(&read->unit);
    } else if (read->problem != unit_file_starting) {
        build_leave_out(loader->build, file->path, read->problem);
    }
}

/* The steps of one job come together, and in their order. */
static int latest_job_first(const void *left, const void *right) {
    const struct unit_file *a = left;
    const struct unit_file *b = right;
    int order = COMPARE(b->start_epoch_ns, a->start_epoch_ns);
    order = order ? order : COMPARE(b->leader->index, a->leader->index);
    order = order ? order : COMPARE(a->process != a->leader, b->process != b->leader);
    return order ? order : COMPARE(a->process->index, b->process->index);
}

static void sort_by_job(unit_files *files) {
    VECTOR_FOR_EACH (file, files) {
        const struct process *linker = candidates_link_of(file->process);
        file->leader = linker ? linker : candidates_first_step(file->process);
        if (linker || file->leader->next_step)
            file->start_epoch_ns = file->leader->start_epoch_ns;
    }
    VECTOR_SORT(files, latest_job_first);
}

static bool has_inside(const struct process *first) {
    while (first->next_step && first->unit_file_count == 0)
        first = first->next_step;
    return first->unit_file_count > 0;
}

static bool is_running(const struct process *first) {
    while (first->next_step && first->status != STATUS_RUNNING)
        first = first->next_step;
    return first->status == STATUS_RUNNING;
}

/* A crate is folded before those that it uses, whose generic functions it compiles. */
static void note_own_libraries(struct build *build, const unit_files *files) {
    bool has_user = false;
    VECTOR_FOR_EACH (file, files) {
        const struct invocation *rustc = &file->process->invocation;
        if (!file->path || !invocation_has(rustc, ARGUMENT_CRATE_NAME) ||
            invocation_has(rustc, ARGUMENT_CAP_LINTS))
            continue;
        struct unit unit;
        if (has_user && MATCHES(invocation_last(rustc, ARGUMENT_CRATE_TYPE).value, "*lib") &&
            !read_unit(file->path, &unit)) {
            rust_items_note(build, &unit);
            unit_free(&unit);
        }
        has_user = true;
    }
}

size_t units_load(struct build *build, unit_files *files, const struct load_options *options) {
    VECTOR_FOR_EACH (process, &build->processes) {
        if (!has_inside(*process) && !(*process)->hold.is_waiting &&
            (!options->running_only || is_running(*process)) && candidates_is_begun_by(*process))
            VECTOR_PUSH(files,
                        (struct unit_file){*process, (*process)->start_epoch_ns, NULL, NULL});
    }
    sort_by_job(files);
    if (options->visitor.visit && !options->running_only)
        note_own_libraries(build, files);
    struct loader loader = {options, build, files, .identities = MAP_OF(uint64_t)};
    pipeline_run(&(struct pipeline){.count = files->count,
                                    .item_size = sizeof(struct read_unit),
                                    .read = read_item,
                                    .fold = fold_item,
                                    .progress = options->progress,
                                    .context = &loader});
    map_free(&loader.identities);
    probe_outcomes_warn(&loader.probes, build);
    return loader.files_read;
}

const char *units_reread(const struct unit_inside *inside, struct unit *unit) {
    const char *problem = read_unit(inside->file, unit);
    if (problem)
        return problem;
    bazel_place_unit(inside->process, unit);
    distributed_place_unit(inside->process, unit);
    unit_settle(unit, inside->wall_ns);
    totals_fit_to_cpu_time(unit, inside->process->cpu_ns);
    return NULL;
}

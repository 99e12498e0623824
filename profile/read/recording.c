#include "profile/read/recording.h"

#include "include/count_format.h"
#include "profile/read/live.h"
#include "profile/read/process_log.h"
#include "profile/read/samples.h"
#include "profile/read/time_trace_file.h"
#include "profile/read/unit_file.h"
#include "profile/read/unit_summary.h"
#include "profile/tools/blind_spots.h"
#include "profile/tools/crates.h"
#include "profile/tools/distributed.h"
#include "profile/tools/toolchain.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"

#include <dirent.h>
#include <errno.h>

/* Something that may become a unit: a unit file, or a process that looks like a job. */
struct candidate {
    struct process *process;
    uint64_t start_epoch_ns;
    const char *file; /* NULL for a job. */
    struct outside_job job;
};

struct loader {
    const struct load_options *options;
    struct build *build;
    struct symboliser symboliser;
    struct map images;
    struct map outputs; /* Those of the units so far, which are the later ones. */
    VECTOR(struct candidate) candidates;
    size_t files_read;
    char *first_problem;
};

static void reject_file(struct loader *loader, const char *path, const char *problem) {
    if (problem == unit_file_starting)
        return;
    build_leave_out(loader->build, path, problem);
    if (!loader->first_problem)
        loader->first_problem = text_format("%s: %s", path, problem);
}

/* A unit file can outlive its log, or be copied without it. */
static struct process *stand_in_process(struct loader *loader, const struct unit_header *header) {
    struct process *process = build_add_process(loader->build, NULL);
    process->pid = header->pid;
    process->start_epoch_ns = process->end_epoch_ns = header->start_epoch_ns;
    return process;
}

static void add_unit_file(struct loader *loader, const char *path) {
    struct unit_header header;
    bool running;
    const char *problem = unit_file_peek(path, &header, &running);
    if (problem) {
        reject_file(loader, path, problem);
        return;
    }
    struct process **known = map_find_bytes(&loader->images, &header.image, sizeof header.image);
    struct process *process = known ? *known : stand_in_process(loader, &header);
    process->unit_file_count++;
    if (running || !loader->options->running_only)
        VECTOR_PUSH(&loader->candidates, (struct candidate){
                                             .process = process,
                                             .start_epoch_ns = header.start_epoch_ns,
                                             .file = arena_copy(&loader->build->arena, path),
                                         });
    else
        loader->files_read++;
}

static void add_log(struct loader *loader, const char *path) {
    const char *problem = process_log_read(path, loader->build, &loader->images);
    if (problem)
        reject_file(loader, path, problem);
    else
        loader->files_read++;
}

static void add_samples(struct loader *loader, const char *path) {
    uint64_t image = strtoull(path_last(path), NULL, 16);
    struct process **process = map_find_bytes(&loader->images, &image, sizeof image);
    if (!loader->options->with_samples || !process ||
        (loader->options->running_only && (*process)->status != STATUS_RUNNING))
        return;
    const char *problem = samples_read(path, &loader->symboliser, loader->build, *process);
    if (problem)
        build_warn(loader->build, NULL, "%s: some samples are left out: %s", path, problem);
}

static void add_loss(struct loader *loader, const char *path) {
    const char *name = path_last(path);
    int error = (int)(strtoul(name + strcspn(name, "0123456789"), NULL, 10) % 1000);
    if (strncmp(name, LOST_UNIT, strlen(LOST_UNIT)) == 0) {
        AUTO_FREE char *problem = text_format(
            "the inside of at least one compile could not be recorded: %s", strerror(error));
        reject_file(loader, path, problem);
    } else if (error == ENOENT) {
        build_warn(loader->build, NULL,
                   "the recording was removed during the build, and lacks all that came before");
    } else {
        build_warn(loader->build, NULL, "some processes could not be recorded: %s",
                   strerror(error));
    }
}

static void add_jobs(struct loader *loader) {
    const struct process *first = NULL;
    VECTOR_FOR_EACH (item, &loader->build->processes) {
        struct process *process = *item;
        struct candidate candidate = {.process = process,
                                      .start_epoch_ns = process->start_epoch_ns};
        if (process->directory[0] && !process->parent && !distributed_is_daemon(process) &&
            (!first || process->start_epoch_ns < first->start_epoch_ns))
            first = process;
        if (process->unit_file_count == 0 &&
            (process->status == STATUS_RUNNING || !loader->options->running_only) &&
            (toolchain_find_job(process, &candidate.job) ||
             crates_find_script_run(loader->build, process, &candidate.job)))
            VECTOR_PUSH(&loader->candidates, candidate);
    }
    if (first)
        loader->build->directory = first->directory;
}

/* Whether this is the latest unit to write its output. */
static bool claim_output(struct loader *loader, struct process *process, const char *folder,
                         const char *name, const char *output, bool is_crate) {
    /* An object that the driver goes on to link has a random name. */
    const char *program = toolchain_linked_into(process);
    if (!output[0] || strcmp(output, "/dev/null") == 0 || strcmp(output, "-") == 0)
        return true;
    AUTO_FREE char *path = path_resolve(folder, program ? program : output);
    /* A crate has the output of its link. */
    AUTO_FREE char *key = program || is_crate ? concat(path, "\n", name, NULL) : xstrdup(path);
    uint64_t *builds = map_get(&loader->outputs, key);
    if (++*builds == 2 && !loader->options->running_only)
        build_warn(loader->build, name, "was built more than once; only the latest is a unit");
    process->is_superseded = *builds > 1;
    return *builds == 1;
}

static struct build_unit *admit(struct loader *loader, struct process *process, const char *folder,
                                const char *name, const char *output,
                                const struct unit_strings *arguments, bool is_crate) {
    if (!distributed_rename(loader->build, process, &folder, &name, &output) ||
        (is_crate ? crates_is_probe(process)
                  : toolchain_is_probe(folder, name, output, arguments)) ||
        !claim_output(loader, process, folder, name, output, is_crate))
        return NULL;
    struct build_unit *summary = build_add_unit(loader->build, folder, name, output);
    summary->process = process;
    if (!process->unit)
        process->unit = summary;
    return summary;
}

static void fold_job(struct loader *loader, struct process *process,
                     const struct outside_job *job) {
    struct build_unit *summary = admit(loader, process, process->directory, job->name, job->output,
                                       &process->arguments, job->kind == UNIT_RUN);
    if (!summary)
        return;
    summary->kind = job->kind;
    if (job->kind == UNIT_RUN)
        summary->name = summary->title = job->name;
    summary->tool = job->tool;
    uint64_t end_epoch_ns = process->start_epoch_ns;
    for (struct process *part = process; part; part = part == process ? job->assembler : NULL) {
        part->unit = summary;
        summary->status = summary->status == STATUS_OK ? part->status : summary->status;
        summary->cpu_ns += part->total_cpu_ns;
        end_epoch_ns = part->end_epoch_ns > end_epoch_ns ? part->end_epoch_ns : end_epoch_ns;
        for (const struct process *at = part; at; at = process_next(part, at)) {
            if (at->peak_rss_bytes > summary->peak_rss_bytes)
                summary->peak_rss_bytes = at->peak_rss_bytes;
        }
    }
    summary->wall_ns = end_epoch_ns - process->start_epoch_ns;
    /* A file that could not be read may be its own, and has its warning already. */
    if (job->is_unseen_clang && !loader->first_problem)
        build_warn(loader->build, summary->name,
                   "has times only: %s left no record of its inside (is LLVM linked into it?)",
                   job->tool);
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
}

/* Where the log has no end for a process, its unit knows better than a guess. */
static void complete_process(struct build *build, struct process *process,
                             const struct unit *unit) {
    if (process->has_ended)
        return;
    if (!process->tool[0]) {
        process->tool = arena_copy(&build->arena, unit->tool);
        process->directory = arena_copy(&build->arena, unit->directory);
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

static void fold_unit(struct loader *loader, const struct candidate *candidate,
                      const struct unit *unit) {
    struct process *process = candidate->process;
    complete_process(loader->build, process, unit);
    struct outside_job job = {UNIT_COMPILE, unit->name, unit->output, unit->tool, NULL, false};
    if (toolchain_is_linker(process) && !toolchain_find_job(process, &job))
        return;
    struct build_unit *summary = admit(loader, process, unit->directory, job.name, job.output,
                                       &unit->arguments, unit->crate_kind[0]);
    if (!summary)
        return;
    if (unit->status == STATUS_KILLED && !process->has_ended && process->parent)
        build_warn(loader->build, summary->name,
                   "was killed along with its parent, so its CPU time and memory are missing");
    summary->kind = job.kind;
    summary->file = candidate->file;
    if (unit->crate_kind[0])
        crates_describe(loader->build, summary, unit);
    unit_summary_fill(loader->build, summary, unit);
    /* Starting and ending the compiler are part of what a unit costs. */
    if (process->unit_file_count == 1 || !unit->closed) {
        summary->cpu_ns = process->cpu_ns > unit->cpu_ns ? process->cpu_ns : unit->cpu_ns;
        if (process->peak_rss_bytes > summary->peak_rss_bytes)
            summary->peak_rss_bytes = process->peak_rss_bytes;
        if ((!process->first_child || unit->crate_kind[0] || job.kind == UNIT_LINK) &&
            process->end_epoch_ns > process->start_epoch_ns + unit->wall_ns)
            summary->wall_ns = process->end_epoch_ns - process->start_epoch_ns;
    }
    summary->inside_wall_ns = unit->wall_ns;
    for (size_t i = 0; i < unit->hooks.count; i++) {
        summary->is_counted |= strncmp(unit->hooks.items[i], COUNTS_HOOK, strlen(COUNTS_HOOK)) == 0;
        summary->has_counters |= strcmp(unit->hooks.items[i], COUNTS_HOOK ": " COUNTS_ADDED) == 0;
    }
    summary->is_harvested = unit->harvest[0];
    summary->unscoped_cpu_ns = unit->closed ? time_less(summary->cpu_ns, unit->cpu_ns) : 0;
    const struct unit_visitor *visitor = &loader->options->visitor;
    if (visitor->visit)
        visitor->visit(visitor->context, summary, unit);
}

static const char *read_unit(const char *path, struct unit *unit) {
    const char *problem = unit_file_read(path, unit);
    if (!problem && unit->harvest[0])
        time_trace_unpack_harvest(unit);
    return problem;
}

static void read_candidate(void *context, size_t index, void *item) {
    const struct loader *loader = context;
    struct read_unit *read = item;
    if (loader->candidates.items[index].file)
        read->problem = read_unit(loader->candidates.items[index].file, &read->unit);
}

static void fold_candidate(void *context, size_t index, void *item) {
    struct loader *loader = context;
    const struct candidate *candidate = &loader->candidates.items[index];
    struct read_unit *read = item;
    if (!candidate->file) {
        fold_job(loader, candidate->process, &candidate->job);
    } else if (read->problem) {
        reject_file(loader, candidate->file, read->problem);
    } else {
        loader->files_read++;
        settle(&read->unit, candidate->process);
        fold_unit(loader, candidate, &read->unit);
        unit_free(&read->unit);
    }
}

static int latest_first(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = COMPARE(b->start_epoch_ns, a->start_epoch_ns);
    return order ? order : COMPARE(b->process->index, a->process->index);
}

bool recording_is_in(const char *folder) {
    DIR *listing = opendir(folder);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) && !has_suffix(entry->d_name, LOG_SUFFIX) &&
           !has_suffix(entry->d_name, UNIT_SUFFIX) && !has_suffix(entry->d_name, LOSS_SUFFIX))
        continue;
    if (listing)
        closedir(listing);
    return entry != NULL;
}

static char *list_files(struct loader *loader, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return text_format("%s: %s", folder, strerror(errno));
    /* The others refer to the logs. */
    static const struct {
        const char *suffix;
        void (*add)(struct loader *loader, const char *path);
    } kinds[] = {{LOG_SUFFIX, add_log},
                 {UNIT_SUFFIX, add_unit_file},
                 {SAMPLES_SUFFIX, add_samples},
                 {LOSS_SUFFIX, add_loss}};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (int i = 0; i < count; i++) {
            if (!has_suffix(entries[i]->d_name, kinds[kind].suffix))
                continue;
            AUTO_FREE char *path =
                concat(folder, has_suffix(folder, "/") ? "" : "/", entries[i]->d_name, NULL);
            kinds[kind].add(loader, path);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return NULL;
}

char *recording_load(const char *folder, const struct load_options *options, struct build *build) {
    struct loader loader = {.options = options,
                            .build = build,
                            .images = MAP_OF(struct process *),
                            .outputs = MAP_OF(uint64_t)};
    symboliser_init(&loader.symboliser, &build->native_functions);
    char *problem = list_files(&loader, folder);
    symboliser_free(&loader.symboliser);
    distributed_link(build);
    add_jobs(&loader);
    VECTOR_SORT(&loader.candidates, latest_first);
    pipeline_run(&(struct pipeline){.count = loader.candidates.count,
                                    .item_size = sizeof(struct read_unit),
                                    .read = read_candidate,
                                    .fold = fold_candidate,
                                    .progress = options->progress,
                                    .context = &loader});
    build_finish(build);
    crates_finish(build);
    blind_spots_report(build);

    if (!problem && loader.files_read == 0)
        problem =
            loader.first_problem
                ? xstrdup(loader.first_problem)
                : text_format("%s: holds no recording (make one with `ccprof record`)", folder);
    free(loader.first_problem);
    free(loader.candidates.items);
    map_free(&loader.images);
    map_free(&loader.outputs);
    return problem;
}

const char *recording_reread(const struct build_unit *summary, struct unit *unit) {
    const char *problem = read_unit(summary->file, unit);
    if (!problem)
        unit_settle(unit, summary->inside_wall_ns);
    return problem;
}

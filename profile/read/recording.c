#include "profile/read/recording.h"

#include "profile/processes/blind_spots.h"
#include "profile/processes/candidates.h"
#include "profile/processes/crates.h"
#include "profile/processes/distributed.h"
#include "profile/read/losses.h"
#include "profile/read/process_log.h"
#include "profile/read/samples.h"
#include "profile/read/unit_file.h"
#include "profile/read/units.h"
#include "profile/util/paths.h"

#include "profile/processes/bazel.h"
#include <dirent.h>
#include <errno.h>
#include <unistd.h>

struct loader {
    const struct load_options *options;
    struct build *build;
    struct symboliser symboliser;
    struct map images;
    unit_files unit_files;
    size_t files_read;
};

/* A unit file can outlive its log, or be copied without it. */
static struct process *stand_in_process(struct loader *loader, const struct unit_header *header) {
    struct process *process = build_add_process(loader->build, NULL);
    process->pid = header->pid;
    process->start_epoch_ns = process->end_epoch_ns = header->start_epoch_ns;
    return process;
}

/* By --memory-limit, which ran it again or would have. */
static bool was_stopped(const struct process *process, const struct unit_header *header) {
    return !process || (process->hold.stops &&
                        header->start_epoch_ns < process->hold.since_epoch_ns + process->hold.ns);
}

static void add_unit_file(struct loader *loader, const char *path) {
    struct unit_header header;
    bool running;
    const char *problem = unit_file_peek(path, &header, &running);
    bool is_whole = !loader->options->only_run;
    if (problem && problem != unit_file_starting && is_whole)
        build_leave_out(loader->build, path, problem);
    if (problem)
        return;
    struct process **known = map_find_bytes(&loader->images, &header.image, sizeof header.image);
    if (known ? was_stopped(*known, &header) : !is_whole)
        return;
    struct process *process = known ? *known : stand_in_process(loader, &header);
    process->unit_file_count++;
    if (running || !loader->options->running_only)
        VECTOR_PUSH(&loader->unit_files,
                    (struct unit_file){process, header.start_epoch_ns,
                                       arena_copy(&loader->build->arena, path), NULL});
    else
        loader->files_read++;
}

static void add_log(struct loader *loader, const char *path) {
    const char *run = loader->options->only_run;
    if (run && !strstr(path_last(path), run))
        return;
    /* It may have been sealed since the folder was listed. */
    AUTO_FREE char *sealed =
        text_format("%.*s" SEALED_LOG_SUFFIX, (int)(strlen(path) - strlen(LOG_SUFFIX)), path);
    path = access(path, F_OK) < 0 && access(sealed, F_OK) == 0 ? sealed : path;
    const char *problem = process_log_read(path, loader->build, &loader->images);
    if (problem && problem != process_log_starting)
        build_leave_out(loader->build, path, problem);
    loader->files_read += !problem;
}

static void add_samples(struct loader *loader, const char *path) {
    uint64_t image = strtoull(path_last(path), NULL, 16);
    struct process **process = map_find_bytes(&loader->images, &image, sizeof image);
    if (!loader->options->with_samples || !process || !*process ||
        (loader->options->running_only && (*process)->status != STATUS_RUNNING))
        return;
    const char *problem = samples_read(path, &loader->symboliser, loader->build, *process);
    if (problem)
        build_warn(loader->build, NULL, "%s: some samples are left out: %s", path, problem);
}

static void add_loss(struct loader *loader, const char *path) {
    if (!loader->options->only_run || strstr(path_last(path), loader->options->only_run))
        losses_report(loader->build, path_last(path));
}

static void find_folder(struct build *build, const char *given) {
    const struct process *first = NULL;
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        if (process->directory[0] && !process->parent && !distributed_is_daemon(process) &&
            (!first || process->start_epoch_ns < first->start_epoch_ns))
            first = process;
    }
    if (first)
        build->directory = given ? given : first->directory;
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
    struct loader loader = {.options = options, .build = build, .images = MAP_OF(struct process *)};
    symboliser_init(&loader.symboliser, &build->native_functions);
    char *problem = list_files(&loader, folder);
    symboliser_free(&loader.symboliser);
    map_free(&loader.images);
    VECTOR_FOR_EACH (process, &build->processes)
        process_parse(*process, &build->arena);
    AUTO_FREE char *whole_path = realpath(folder, NULL);
    bazel_place_processes(build, whole_path ? whole_path : folder);
    distributed_link(build);
    find_folder(build, options->folder);
    candidates_link_steps(build);
    loader.files_read += units_load(build, &loader.unit_files, options);
    free(loader.unit_files.items);
    build_finish(build);
    crates_finish(build);
    blind_spots_report(build);

    if (problem || loader.files_read)
        return problem;
    return build->first_loss
               ? xstrdup(build->first_loss)
               : text_format("%s: holds no recording (make one with `ccprof record`)", folder);
}

#include "profile/read/time_traces.h"

#include "profile/read/recording.h"
#include "profile/read/time_trace_file.h"
#include "profile/read/unit_summary.h"
#include "profile/util/paths.h"
#include "profile/util/pipeline.h"

#include <fts.h>
#include <sys/stat.h>

struct loader {
    const struct load_options *options;
    struct build *build;
    const char *root;
    VECTOR(const char *) paths;
    struct map files;      /* By device and inode. */
    const char *recording; /* One that was passed over on the way. */
    char *first_problem;
    uint64_t next_start_ns;
};

struct read_trace {
    char *problem;
    struct unit unit;
};

static void reject(struct loader *loader, const char *path, const char *problem) {
    /* A build folder has many such files, and one warning does for them all. */
    if (strcmp(problem, time_trace_other_json) == 0)
        build_warn(loader->build, path, "left out: %s", problem);
    else
        build_warn(loader->build, NULL, "%s: left out: %s", path, problem);
    if (!loader->first_problem)
        loader->first_problem = text_format("%s: %s", path, problem);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_json(const char *name) {
    return has_suffix(name, ".json") || has_suffix(name, ".json.gz");
}

/* A trace may lie beside its own compressed form, or be reached through a link too. Of `a.json` and
 * `a.json.gz`, the newer is the trace. */
static bool is_duplicate(struct loader *loader, const char *path) {
    bool is_compressed = has_suffix(path, ".gz");
    AUTO_FREE char *other =
        is_compressed ? xstrndup(path, strlen(path) - strlen(".gz")) : concat(path, ".gz", NULL);
    struct stat own;
    struct stat other_status;
    if (stat(path, &own) < 0)
        return false;
    bool is_older =
        stat(other, &other_status) == 0 && own.st_mtime + !is_compressed <= other_status.st_mtime;
    uint64_t identity[] = {own.st_dev, own.st_ino};
    if (is_older || map_find_bytes(&loader->files, identity, sizeof identity)) {
        build_warn(loader->build, path, "left out: %s",
                   is_older ? "another trace of that name is as new or newer"
                            : "a link to a trace that was read");
        return true;
    }
    map_get_bytes(&loader->files, identity, sizeof identity);
    return false;
}

static void list_files(struct loader *loader) {
    char *roots[] = {(char *)loader->root, NULL};
    FTS *tree = must(fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_D && !is_root && recording_is_in(entry->fts_path)) {
            /* Its traces would count the same compiles a second time. */
            loader->recording = arena_copy(&loader->build->arena, entry->fts_path);
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_D && !is_root && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_errno) {
            reject(loader, entry->fts_path, strerror(entry->fts_errno));
        } else if (is_root
                       ? entry->fts_info != FTS_D && entry->fts_info != FTS_DP
                       : (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
                             is_json(entry->fts_name) && !is_duplicate(loader, entry->fts_path)) {
            VECTOR_PUSH(&loader->paths, arena_copy(&loader->build->arena, entry->fts_path));
        }
    }
    fts_close(tree);
    map_free(&loader->files);
}

static void read_trace(void *context, size_t index, void *item) {
    struct read_trace *read = item;
    read->problem =
        time_trace_file_read(((struct loader *)context)->paths.items[index], &read->unit);
    if (!read->problem)
        totals_keep(&read->unit);
}

/* Before clang 11 a trace does not say when it began; those are laid end to end. */
static struct process *add_process(struct loader *loader, const struct unit *unit) {
    struct process *process = build_add_process(loader->build, NULL);
    process->tool = arena_copy(&loader->build->arena, unit->tool);
    process_parse(process, &loader->build->arena);
    process->pid = unit->pid;
    process->start_epoch_ns = unit->start_epoch_ns ? unit->start_epoch_ns : loader->next_start_ns;
    process->end_epoch_ns = process->start_epoch_ns + unit->wall_ns;
    process->cpu_ns = process->total_cpu_ns = unit->wall_ns;
    process->has_ended = true;
    loader->next_start_ns += unit->start_epoch_ns ? 0 : unit->wall_ns;
    return process;
}

static void fold_trace(void *context, size_t index, void *item) {
    struct loader *loader = context;
    struct read_trace *read = item;
    struct unit *unit = &read->unit;
    if (read->problem) {
        reject(loader, loader->paths.items[index], read->problem);
        free(read->problem);
        return;
    }
    struct build_unit *summary = build_add_unit(loader->build, "", unit->name, unit->output);
    summary->is_time_trace = true;
    unit->process = summary->process = add_process(loader, unit);
    summary->tool = summary->process->tool;
    VECTOR_PUSH(&summary->insides,
                (struct unit_inside){loader->paths.items[index], summary->process,
                                     .wall_ns = unit->wall_ns});
    summary->process->unit = summary;
    unit_summary_fill(loader->build, summary, unit);
    unit->place = summary->insides.items;
    const struct unit_visitor *visitor = &loader->options->visitor;
    if (visitor->visit)
        visitor->visit(visitor->context, summary, unit);
    unit_free(&read->unit);
}

char *time_traces_load(const char *path, const struct load_options *options, struct build *build) {
    struct loader loader = {.options = options, .build = build, .root = path};
    list_files(&loader);
    pipeline_run(&(struct pipeline){.count = loader.paths.count,
                                    .item_size = sizeof(struct read_trace),
                                    .read = read_trace,
                                    .fold = fold_trace,
                                    .progress = options->progress,
                                    .context = &loader});
    build_finish(build);
    build->is_from_time_traces = true;
    free(loader.paths.items);

    AUTO_FREE char *first_problem = loader.first_problem;
    if (build->units.count > 0)
        return NULL;
    if (loader.recording)
        return text_format("%s: holds no recording itself, but %s does", path, loader.recording);
    if (first_problem)
        return xstrdup(first_problem);
    return text_format("%s: holds no recording and no trace (make one with `ccprof record`)", path);
}

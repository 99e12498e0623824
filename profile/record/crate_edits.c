#include "profile/record/crate_edits.h"

#include "profile/graph/rebuild_costs.h"
#include "profile/util/files.h"
#include "profile/util/paths.h"
#include "profile/util/source_text.h"

#define EDITS_KEPT 9

typedef VECTOR(uint64_t) time_list;

static bool is_own_crate(const struct build_unit *unit) {
    return build_unit_is_crate(unit) && !unit->is_dependency;
}

/* How many jobs an edit to the crate runs. One that ran more or fewer was of another command. */
static size_t reach_of(const struct job_graph *graph, const struct build_unit *crate) {
    AUTO_FREE uint32_t *marks = xcalloc(graph->jobs.count + 1, sizeof *marks);
    job_list jobs = {0};
    rebuild_costs_follow(&(struct rebuild_cost){.readers = {&crate, 1, 0}}, graph, marks, 1, &jobs);
    free(jobs.items);
    return jobs.count;
}

/* NULL unless an edit to one file is why every unit ran, and all have succeeded. */
static const struct rebuild_root *only_edit(const struct build *build,
                                            const struct reasons *reasons) {
    const struct rebuild_root *root =
        reasons->roots.values.count == 1 ? reasons->roots.values.items[0] : NULL;
    VECTOR_FOR_EACH (unit, &build->units) {
        const struct reason *reason = reasons_of(reasons, *unit);
        if (!reason || reason->root != root || (*unit)->status != STATUS_OK)
            return NULL;
    }
    return root && root->kind == ROOT_EDIT && !build->unsuccessful ? root : NULL;
}

static void remember_edit(const struct noter *noter, const char *output,
                          const struct rebuild_root *edit, size_t reach) {
    json_t *all = noter_memo(noter, "edits");
    if (!json_is_array(json_object_get(all, output)))
        json_object_set_new(all, output, json_array());
    json_t *edits = json_object_get(all, output);
    AUTO_FREE char *file = path_resolve(noter->build->directory, edit->row.name);
    json_array_append_new(
        edits, json_pack("[sII]", file, (json_int_t)edit->row.total_ns, (json_int_t)reach));
    while (json_array_size(edits) > EDITS_KEPT)
        json_array_remove(edits, 0);
}

static int shortest_first(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* For the crate's output, and for each file that was edited. */
static void note_edits(const struct noter *noter, const char *output, const json_t *edits,
                       size_t reach) {
    struct map times = MAP_OF(time_list);
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const char *paths[] = {output, NULL};
        json_int_t ns;
        json_int_t own_reach;
        if (json_unpack(json_array_get(edits, i), "[sII]", &paths[1], &ns, &own_reach) < 0 ||
            own_reach != (json_int_t)reach)
            continue;
        for (size_t at = 0; at < COUNT_OF(paths); at++) {
            time_list *list = map_get(&times, paths[at]);
            VECTOR_PUSH(list, (uint64_t)ns);
        }
    }
    VECTOR_FOR_EACH (item, &times.values) {
        time_list *list = *item;
        VECTOR_SORT(list, shortest_first);
        AUTO_FREE char *count = text_format("%zu", list->count);
        noter_note(noter, FILE_EDITS, map_key(&times, list),
                   (list->items[list->count / 2] + list->items[(list->count - 1) / 2]) / 2, count);
        free(list->items);
    }
    map_free(&times);
}

struct source {
    char *path;
    char *text;
};
typedef VECTOR(struct source) source_list;

/* In rustc's list, each has a line of its own that ends in a colon, with `\ ` for a space. The
 * crate's root comes first. */
static source_list read_sources(const struct build *build, const struct build_unit *crate) {
    const struct file_note *list = build_old_output(build, crate, &(const struct process *){NULL});
    AUTO_FREE char *text = list ? files_read(list->path, NULL) : NULL;
    source_list sources = {0};
    FOR_EACH_LINE (line, text) {
        size_t size = strcspn(line, "\n");
        if (size < 2 || line[0] == '#' || line[size - 1] != ':')
            continue;
        AUTO_FREE char *name = xstrndup(line, size - 1);
        for (char *space = name; (space = strstr(space, "\\ "));)
            memmove(space, space + 1, strlen(space));
        char *path = path_resolve(crate->process->directory, name);
        VECTOR_PUSH(&sources, (struct source){path, files_read(path, NULL)});
    }
    return sources;
}

/* Other files can then use the crate without its name. */
static bool passes_on(const char *text, const char *name) {
    FOR_EACH_LINE (at, text) {
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        if (source_has_word(line, name) &&
            MATCHES(line, "*pub use *", "*pub(*) use *", "*pub type *", "*extern crate *"))
            return true;
    }
    return false;
}

static void note_naming(const struct noter *noter, const source_list *sources, const char *name,
                        const char *key) {
    size_t all_bytes = 0;
    size_t naming_bytes = 0;
    size_t count = 0;
    const struct source *namer = NULL;
    VECTOR_FOR_EACH (source, sources) {
        if (!source->text)
            return;
        bool names = source_has_word(source->text, name);
        all_bytes += strlen(source->text);
        naming_bytes += names ? strlen(source->text) : 0;
        count += names;
        namer = names ? source : namer;
    }
    bool is_apart = count == 1 && namer != sources->items && !passes_on(namer->text, name);
    if (all_bytes)
        noter_note(noter, FILE_NAMED, key, (100 * naming_bytes + all_bytes - 1) / all_bytes,
                   is_apart ? path_below(noter->build->directory, namer->path) : "");
}

/* The name that the crate knows the other by, as in `--extern NAME=OUTPUT.rlib`; or NULL. The
 * caller frees it. */
static char *extern_name(const struct build_unit *crate, const struct build_unit *needed) {
    const char *stem = path_last(needed->output);
    FOR_EACH_ARGUMENT (argument, &crate->process->invocation) {
        const char *file = path_last(argument.value);
        if (argument.kind == ARGUMENT_CRATE && strncmp(file, stem, strlen(stem)) == 0 &&
            file[strlen(stem)] == '.') {
            size_t size = strcspn(argument.value, "=");
            const char *options_end = memrchr(argument.value, ':', size);
            const char *name = options_end ? options_end + 1 : argument.value;
            return xstrndup(name, strcspn(name, "="));
        }
    }
    return NULL;
}

static void note_needs(const struct noter *noter, const struct job *job,
                       const struct build_unit *crate, const char *output) {
    source_list sources = {0};
    VECTOR_FOR_EACH (need, &job->needs) {
        const struct build_unit *needed = job_crate(need->job);
        AUTO_FREE char *name = needed && is_own_crate(needed) ? extern_name(crate, needed) : NULL;
        if (!name)
            continue;
        sources = sources.count ? sources : read_sources(noter->build, crate);
        AUTO_FREE char *key = concat(output, "/", needed->name, NULL);
        note_naming(noter, &sources, name, key);
    }
    VECTOR_FOR_EACH (source, &sources) {
        free(source->path);
        free(source->text);
    }
    free(sources.items);
}

static void note_job(const struct noter *noter, const struct job_graph *graph,
                     const struct job *job, const struct rebuild_root *edit) {
    const struct build_unit *crate = job_crate(job);
    AUTO_FREE char *output = path_resolve(noter->build->directory, crate->output);
    if (reasons_had_output(noter->build, crate))
        note_needs(noter, job, crate, output);
    if (!invocation_has(&crate->process->invocation, ARGUMENT_INCREMENTAL))
        return;
    if (edit)
        remember_edit(noter, output, edit, reach_of(graph, crate));
    const json_t *edits = json_object_get(noter_memo(noter, "edits"), output);
    if (edits)
        note_edits(noter, output, edits, reach_of(graph, crate));
}

void crate_edits_note(const struct noter *noter, const struct packages *packages) {
    if (!packages->all.values.count)
        return;
    struct job_graph graph;
    struct reasons reasons;
    job_graph_make(&graph, noter->build, packages);
    reasons_find(&reasons, noter->build, &graph);
    const struct rebuild_root *edit = only_edit(noter->build, &reasons);
    VECTOR_FOR_EACH (job, &graph.jobs) {
        const struct build_unit *crate = job_crate(*job);
        const struct reason *reason = crate ? reasons_of(&reasons, crate) : NULL;
        if (reason && is_own_crate(crate))
            note_job(noter, &graph, *job, reason->is_downstream ? NULL : edit);
    }
    reasons_free(&reasons);
    job_graph_free(&graph);
}

#include "profile/replay/project.h"

#include "include/tool_names.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/spawn.h"
#include <fcntl.h>

#define OBJECT_NAMES "*.o", "*.obj", "*.l[oa]", "*.[pg]ch"
#define BUILD_FILE_NAMES                                                                        \
    "*/CMakeLists.txt", "*.cmake", "*/meson.build", "*.mk", "*/Cargo.toml", "*/.cargo/config*", \
        "*/BUILD", "*.bazel", "*.bzl"

static bool is_cargo_target(const char *folder) {
    return files_exist(folder, ".rustc_info.json") ||
           (files_exist(folder, "CACHEDIR.TAG") && (files_exist(folder, "debug/.fingerprint") ||
                                                    files_exist(folder, "release/.fingerprint")));
}

static bool is_build_folder(const char *folder) {
    return files_exist(folder, "CMakeCache.txt") || files_exist(folder, "meson-info") ||
           files_exist(folder, "config.status") || is_cargo_target(folder);
}

const char *project_build_folder(const char *path, const char *limit) {
    const char *found = NULL;
    for (const char *folder = plan_path(path, "."); path_is_below(limit, folder) && folder[1];
         folder = plan_path(folder, ".."))
        found = is_build_folder(folder) ? folder : found;
    return found;
}

/* A folder that all kinds of things are in is no part of a project. */
static void add_root(struct project *project, const char *folder) {
    const char *shared[] = {P_tmpdir, "/dev", "/usr", getenv("TMPDIR"), getenv("HOME")};
    for (size_t i = 0; folder != project->top && i < COUNT_OF(shared); i++) {
        if (shared[i] &&
            (strcmp(folder, shared[i]) == 0 || path_is_below(folder, shared[i]) || !folder[1]))
            return;
    }
    size_t kept = 0;
    VECTOR_FOR_EACH (root, &project->roots) {
        if (strcmp(*root, folder) == 0 || path_is_below(*root, folder))
            return;
    }
    VECTOR_FOR_EACH (root, &project->roots) {
        if (!path_is_below(folder, *root))
            project->roots.items[kept++] = *root;
    }
    project->roots.count = kept;
    VECTOR_PUSH(&project->roots, folder);
}

static void add_root_around(struct project *project, struct map *seen, const char *folder) {
    if (map_find(seen, folder) || !map_get(seen, folder) || !files_exist(folder, "."))
        return;
    const char *build_folder = project_build_folder(folder, "/");
    add_root(project, build_folder ? build_folder : plan_path(folder, "."));
}

void project_init(struct project *project, const char *top, struct recorded *recorded) {
    *project = (struct project){top, recorded, .tracked = MAP_OF(bool)};
    add_root(project, top);
    struct map seen = MAP_OF(bool);
    for (size_t i = 0; recorded && i < recorded->plan.steps.count; i++) {
        const struct step *step = recorded->plan.steps.items[i];
        const char *folder = step->kind == STEP_CRATE
                                 ? invocation_last(&step->invocation, ARGUMENT_OUTPUT_FOLDER).value
                                 : step->folder;
        if (folder[0] == '/')
            add_root_around(project, &seen, folder);
        if (step->kind != STEP_CRATE && step->invocation.output &&
            invocation_only_compiles(&step->invocation) == (step->kind == STEP_COMPILE))
            add_root_around(project, &seen, plan_path(step->output, ".."));
    }
    map_free(&seen);
    size_t size = 0;
    AUTO_FREE char *names = spawn_output(
        top, LIST("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--recurse-submodules"),
        &size);
    for (const char *name = names; name && name < names + size; name += strlen(name) + 1) {
        AUTO_FREE char *path = concat(top, "/", name, NULL);
        map_get(&project->tracked, path);
    }
}

static const struct step *maker_of(const struct project *project, const char *path) {
    return project->recorded ? plan_maker(&project->recorded->plan, plan_path("", path)) : NULL;
}

static bool is_used_below(const struct project *project, const char *folder) {
    VECTOR_FOR_EACH (step, &project->recorded->plan.steps) {
        if (path_is_below(folder, (*step)->output))
            return true;
        for (size_t i = 0; i < (*step)->invocation.words.count; i++) {
            if (strstr((*step)->invocation.words.items[i], folder))
                return true;
        }
    }
    VECTOR_FOR_EACH (file, &project->recorded->spellings.values) {
        if (path_is_below(folder, map_key(&project->recorded->spellings, *file)))
            return true;
    }
    return false;
}

/* A recording, or another build of the same sources. */
static bool is_beside_the_point(const struct project *project, const char *folder) {
    AUTO_FREE char *ignore = concat(folder, "/" IGNORE_FILE, NULL);
    AUTO_FREE char *rule = files_read(ignore, NULL);
    return (rule && strcmp(rule, IGNORE_ALL) == 0 && MATCHES(folder, "*/ccprof*")) ||
           (project->recorded && is_build_folder(folder) && !is_used_below(project, folder));
}

static bool takes_as_built(const void *project, const char *path, const struct stat *status) {
    return !S_ISDIR(status->st_mode) ||
           !(is_beside_the_point(project, path) ||
             (MATCHES(path, "*/incremental") && files_exist(path, "../.fingerprint")));
}

static bool takes_for_clean_build(const void *context, const char *path,
                                  const struct stat *status) {
    const struct project *project = context;
    if (S_ISDIR(status->st_mode))
        return !is_beside_the_point(project, path) && !is_cargo_target(path);
    return map_find(&project->tracked, path) ||
           !(MATCHES(path, OBJECT_NAMES) || maker_of(project, path));
}

/* What a link needs is fetched when it runs. */
static bool takes_for_replay(const void *context, const char *path, const struct stat *status) {
    return takes_for_clean_build(context, path, status) &&
           (S_ISDIR(status->st_mode) || !MATCHES(path, "*.a"));
}

void project_touch(struct view *view, const char *path) {
    if (view_has(view, path))
        utimensat(AT_FDCWD, view_file(view, path), NULL, AT_SYMLINK_NOFOLLOW);
}

void project_copy(struct project *project, struct runner *runner, struct build_side *side,
                  enum copy_kind kind, const struct build_side *from) {
    static bool (*const takes[])(const void *, const char *,
                                 const struct stat *) = {[COPY_FOR_REPLAY] = takes_for_replay,
                                                         [COPY_CLEAN] = takes_for_clean_build,
                                                         [COPY_AS_BUILT] = takes_as_built};
    *side = (struct build_side){0};
    const char *problem =
        view_open(&side->view, runner->scratch, runner_path(runner, ""), &project->roots,
                  from ? &from->view : NULL,
                  &(struct selection_of_files){takes[kind], project, kind != COPY_FOR_REPLAY});
    if (problem)
        runner_fail(runner, problem);
    /* No recording says which programs are made straight from their sources. */
    for (size_t i = 0;
         kind == COPY_CLEAN && !project->recorded && i < project->tracked.values.count; i++) {
        const char *path = map_key(&project->tracked, project->tracked.values.items[i]);
        if (MATCHES(path, SOURCE_NAMES))
            project_touch(&side->view, path);
    }
}

/* A header that the recorded build read may be configure's, and does no harm on both sides. */
bool project_is_added(const void *context, const char *path) {
    const struct project *project = context;
    if (!MATCHES(path, SOURCE_NAMES, C_FAMILY_NAMES, "*.rs", BUILD_FILE_NAMES) ||
        project_build_folder(plan_path(path, ".."), project->top) ||
        MATCHES(path, "*/CMakeFiles/*", "*/cmake_install.cmake", "*/ccprof-tune/*"))
        return false;
    if (!project->recorded)
        return true;
    const struct build *build = &project->recorded->build;
    uint64_t changed_at = files_changed_at(path);
    if (MATCHES(path, HEADER_NAMES))
        return !map_find(&project->recorded->spellings, path);
    return changed_at < build->start_epoch_ns ||
           changed_at > build->start_epoch_ns + build->wall_ns;
}

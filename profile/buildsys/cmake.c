#include "profile/buildsys/cmake.h"

#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"
#include <dirent.h>

#define CACHE_FILE "CMakeCache.txt"
#define API_FOLDER ".cmake/api/v1"
#define CLIENT "client-ccprof"

const char *cmake_cache_entry(const struct build_files *files, const char *name) {
    struct arena *arena = &files->recorded->build.arena;
    AUTO_FREE char *cache = files_read(say(arena, "%s/" CACHE_FILE, files->folder), NULL);
    const char *line = cache ? strstr(cache, say(arena, "\n%s:", name)) : NULL;
    const char *value = line ? strchr(line, '=') : NULL;
    return value ? arena_copy_bytes(arena, value + 1, strcspn(value + 1, "\r\n")) : "";
}

const char *cmake_all_types(const struct build_files *files) {
    return strstr(cmake_cache_entry(files, "CMAKE_GENERATOR"), "Multi-Config")
               ? cmake_cache_entry(files, "CMAKE_CONFIGURATION_TYPES")
               : "";
}

word_list cmake_built_types(const struct build_files *files) {
    struct arena *arena = &files->recorded->build.arena;
    word_list types = {0};
    const char *all = cmake_all_types(files);
    if (!all[0])
        VECTOR_PUSH(&types, cmake_cache_entry(files, "CMAKE_BUILD_TYPE"));
    for (size_t size; (size = strcspn(all, ";")); all += size + (all[size] != '\0')) {
        const char *type = arena_copy_bytes(arena, all, size);
        const char *folder = say(arena, ".dir/%s/", type);
        VECTOR_FOR_EACH (step, &files->recorded->plan.steps) {
            if (strstr((*step)->output, folder) && !words_have(&types, type))
                VECTOR_PUSH(&types, type);
        }
    }
    return types;
}

/* A project that is built within another has a folder within that one's. */
static bool recognises(struct build_files *files) {
    VECTOR_FOR_EACH (step, &files->recorded->plan.steps) {
        const char *folder = strstr((*step)->output, "/CMakeFiles/")
                                 ? build_files_folder_with(*step, CACHE_FILE)
                                 : NULL;
        if (folder && (!files->folder || strlen(folder) < strlen(files->folder)))
            files->folder = folder;
    }
    const char *top = files->folder ? cmake_cache_entry(files, "CMAKE_HOME_DIRECTORY") : "";
    files->top = top[0] ? plan_path(top, ".") : NULL;
    return files->top != NULL;
}

static json_t *read_reply(struct build_files *files, const json_t *reference) {
    return json_load_file(
        view_file(files->workshop, say(&files->runner->arena, "%s/" API_FOLDER "/reply/%s",
                                       files->folder, text_at(reference, "jsonFile"))),
        0, NULL);
}

/* The latest index has the greatest name. */
static json_t *read_code_model(struct build_files *files) {
    const char *folder = view_file(
        files->workshop, say(&files->runner->arena, "%s/" API_FOLDER "/reply", files->folder));
    struct dirent **entries = NULL;
    const char *latest = "";
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        if (MATCHES(entries[i]->d_name, "index-*.json"))
            latest = arena_copy(&files->runner->arena, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    json_t *index = json_load_file(say(&files->runner->arena, "%s/%s", folder, latest), 0, NULL);
    json_t *model =
        read_reply(files, json_object_get(json_object_get(json_object_get(index, "reply"), CLIENT),
                                          "codemodel-v2"));
    json_decref(index);
    return model;
}

static const char *path_at(struct build_files *files, const char *folder, const json_t *object,
                           const char *key) {
    return plan_path(folder, view_unspell(files->workshop, text_at(object, key)));
}

static void describe_target(struct build_files *files, struct target *target, const json_t *reply) {
    struct arena *arena = &files->runner->arena;
    const json_t *paths = json_object_get(reply, "paths");
    target->name = arena_copy(arena, text_at(reply, "name"));
    target->file = plan_path(files->top, "CMakeLists.txt");
    target->folder = path_at(files, files->top, paths, "source");
    target->objects = plan_path(path_at(files, files->folder, paths, "build"),
                                say(arena, "CMakeFiles/%s.dir", target->name));
    word_list sources = {0};
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(reply, "sources"), index, item) {
        const char *path = VECTOR_PUSH(&sources, path_at(files, files->top, item, "path"));
        if (json_is_true(json_object_get(item, "isGenerated")))
            map_get(&files->generated, path);
        if (path_is_below(target->objects, path) && strstr(path, "/Unity/"))
            target->batch_refusal = "it has batches already";
    }
    target_take_compiles(target, &files->recorded->plan, &sources);
    free(sources.items);
    struct step *product =
        plan_maker(&files->recorded->plan,
                   path_at(files, files->folder,
                           json_array_get(json_object_get(reply, "artifacts"), 0), "path"));
    for (size_t i = 0; !product && target->compiles.count && i < files->recorded->plan.steps.count;
         i++) {
        struct step *step = files->recorded->plan.steps.items[i];
        product = MATCHES(text_at(reply, "type"), "SHARED_*", "MODULE_*") &&
                          words_have(&step->inputs, target->compiles.items[0]->output)
                      ? step
                      : NULL;
    }
    target->link = product && product->kind == STEP_LINK ? product : NULL;
}

/* A batch is one for all build types of a folder. */
static const char *refusal_of_batches(struct build_files *files) {
    word_list built = {0};
    for (const struct build_files *each = files; each; each = each->next) {
        word_list types = cmake_built_types(each);
        words_add_count(&built, types.items, types.count);
        free(types.items);
    }
    bool has_all = true;
    for (const struct build_files *each = files; each; each = each->next) {
        AUTO_FREE char *all = xstrdup(cmake_all_types(each));
        for (char *type, *rest = all; (type = strsep(&rest, ";"));)
            has_all &= !type[0] || words_have(&built, type);
    }
    free(built.items);
    return has_all ? NULL
                   : "a batch would be in every build type of this folder; give `tune` a recording "
                     "of each";
}

static struct target *target_with_id(struct build_files *files, struct map *by_id,
                                     const json_t *reference) {
    struct target **target = map_get(by_id, text_at(reference, "id"));
    return *target = *target ? *target : arena_allocate(&files->runner->arena, sizeof **target);
}

static void add_targets(struct build_files *files, const json_t *configuration) {
    struct map by_id = MAP_OF(struct target *);
    const char *batch_refusal = refusal_of_batches(files);
    size_t index;
    const json_t *reference;
    json_array_foreach (json_object_get(configuration, "targets"), index, reference) {
        struct target *target = target_with_id(files, &by_id, reference);
        json_t *reply = read_reply(files, reference);
        target->batch_refusal = batch_refusal;
        describe_target(files, target, reply);
        size_t at;
        const json_t *need;
        json_array_foreach (json_object_get(reply, "dependencies"), at, need)
            VECTOR_PUSH(&target->needs, target_with_id(files, &by_id, need));
        if (target->compiles.count || target->link)
            VECTOR_PUSH(&files->targets, target);
        json_decref(reply);
    }
    map_free(&by_id);
}

static const char *list_targets(struct build_files *files) {
    struct arena *arena = &files->runner->arena;
    const char *problem = NULL;
    view_write(files->workshop,
               say(arena, "%s/" API_FOLDER "/query/" CLIENT "/codemodel-v2", files->folder), "", 0);
    if (!build_files_ask(files, files->folder, LIST(cmake_cache_entry(files, "CMAKE_COMMAND"), "."),
                         &problem))
        return problem;
    if (strverscmp(say(arena, "%s.%s", cmake_cache_entry(files, "CMAKE_CACHE_MAJOR_VERSION"),
                       cmake_cache_entry(files, "CMAKE_CACHE_MINOR_VERSION")),
                   CMAKE_OLDEST) < 0)
        return "it needs CMake " CMAKE_OLDEST " or later";
    json_t *model = read_code_model(files);
    word_list types = cmake_built_types(files);
    size_t index;
    const json_t *configuration;
    json_array_foreach (json_object_get(model, "configurations"), index, configuration) {
        if (files->targets.count ||
            (json_array_size(json_object_get(model, "configurations")) > 1 &&
             !words_have(&types, text_at(configuration, "name"))))
            continue;
        files->name = arena_copy(
            arena, text_at(json_array_get(json_object_get(configuration, "projects"), 0), "name"));
        add_targets(files, configuration);
    }
    free(types.items);
    json_decref(model);
    return files->targets.count ? NULL : "CMake lists none of the recorded targets";
}

static const char *header_path(struct build_files *files, const struct build_change *change) {
    (void)files;
    return plan_path(change->targets.items[0]->objects,
                     build_change_is_cxx(change) ? "cmake_pch.hxx" : "cmake_pch.h");
}

static const char *spell_header(struct build_files *files, const struct target *target,
                                const char *path) {
    (void)target;
    return path_is_below(files->top, path) || path_is_below(files->folder, path) ? path : NULL;
}

static const char *reconfigure(struct build_files *files, struct view *view) {
    /* A project that notes when it was configured must note the same on both sides. */
    static const char *const variables[] = {"SOURCE_DATE_EPOCH=1700000000", NULL};
    struct task task = {view, files->folder, .variables = variables};
    words_add(&task.words, LIST(cmake_cache_entry(files, "CMAKE_COMMAND"), "."));
    return runner_run(files->runner, &task, 1) && !task.has_succeeded
               ? runner_errors(files->runner, &task)
               : NULL;
}

const struct build_system cmake_system = {"CMake",
                                          recognises,
                                          list_targets,
                                          header_path,
                                          spell_header,
                                          cmake_write,
                                          .reconfigure = reconfigure,

                                          .batching = BATCHES_ANY,
                                          .keeps_to_configurations = true,
                                          .shares_headers = true,
                                          .picks_users = true,
                                          .instantiates = true};

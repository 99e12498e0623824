/* The project's folders, and where each source's object goes. */
#include "profile/tune/tune.h"
#include "profile/util/files.h"

#include <unistd.h>

#define CMAKE_OBJECTS "/CMakeFiles/"

struct consumers {
    const struct process *first;
    const char *all; /* Their indexes. */
    bool has_archive;
};

const char *targets_cmake_name(struct tune *tune, const char *object) {
    const char *start = NULL;
    for (const char *at = object; (at = strstr(at, CMAKE_OBJECTS)) && !start; at++) {
        const char *name = at + strlen(CMAKE_OBJECTS);
        size_t size = strcspn(name, "/");
        start = size > strlen(".dir") &&
                        strncmp(name + size - strlen(".dir"), ".dir/", strlen(".dir/")) == 0
                    ? name
                    : NULL;
    }
    return start ? SAY("%.*s", (int)(strcspn(start, "/") - strlen(".dir")), start) : NULL;
}

/* The nearest folder above it that has a file of that name, or NULL. */
static const char *folder_with(struct tune *tune, const char *path, const char *name) {
    AUTO_FREE char *folder = xstrdup(path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        AUTO_FREE char *file = concat(folder, "/", name, NULL);
        if (access(file, R_OK) == 0)
            return arena_copy(&tune->arena, folder);
    }
    return NULL;
}

static const char *cache_entry(struct tune *tune, const char *cache, const char *name) {
    const char *line = cache ? strstr(cache, SAY("\n%s:", name)) : NULL;
    const char *value = line ? strchr(line, '=') : NULL;
    return value ? SAY("%.*s", (int)strcspn(value + 1, "\r\n"), value + 1) : NULL;
}

static const char *object_of(struct tune *tune, const struct source *source) {
    AUTO_FREE char *path = path_resolve(source->folder, source->object);
    return arena_copy(&tune->arena, path);
}

/* A project that is built within another has a folder within that one's. */
static void find_cmake(struct tune *tune) {
    VECTOR_FOR_EACH (source, &tune->sources) {
        const char *object = object_of(tune, *source);
        const char *folder =
            targets_cmake_name(tune, object) ? folder_with(tune, object, "CMakeCache.txt") : NULL;
        if (folder && (!tune->cmake_folder || strlen(folder) < strlen(tune->cmake_folder)))
            tune->cmake_folder = folder;
    }
    AUTO_FREE char *cache =
        tune->cmake_folder ? files_read(SAY("%s/CMakeCache.txt", tune->cmake_folder), NULL) : NULL;
    tune->top = cache_entry(tune, cache, "CMAKE_HOME_DIRECTORY");
    tune->build_type = cache_entry(tune, cache, "CMAKE_BUILD_TYPE");
    tune->cmake_folder = tune->top ? tune->cmake_folder : NULL;
}

/* The folder that holds the build's own and its sources. */
static const char *common_folder(struct tune *tune) {
    char *folder = (char *)arena_copy(&tune->arena, tune->build.directory);
    VECTOR_FOR_EACH (source, &tune->sources) {
        for (char *slash; !path_is_below(folder, (*source)->path) &&
                          (slash = strrchr(folder, '/')) && slash > folder;)
            *slash = '\0';
    }
    return folder;
}

static void find_consumers(struct tune *tune, struct map *objects) {
    VECTOR_FOR_EACH (item, &tune->build.processes) {
        const struct process *process = *item;
        bool is_archiver = MATCHES(process->tool, "ar", "*-ar", "*-ar-[0-9]*");
        for (size_t i = 1; (is_archiver || process_role(process) == ROLE_LINKER) &&
                           i < process->invocation.words.count;
             i++) {
            AUTO_FREE char *path =
                path_resolve(process->directory, process->invocation.words.items[i]);
            struct consumers *consumers = map_find(objects, path);
            if (!consumers && has_suffix(path, ".o") &&
                (process->invocation.words.items[i][0] != '/' || targets_cmake_name(tune, path)))
                tune->if_incomplete =
                    SAY("%s was not compiled in this recording; record a clean build",
                        QUOTE(process->invocation.words.items[i]));
            if (!consumers)
                continue;
            if (!consumers->first || process->start_epoch_ns < consumers->first->start_epoch_ns)
                consumers->first = process;
            consumers->all = SAY("%s %zu", consumers->all ? consumers->all : "", process->index);
            consumers->has_archive |= is_archiver;
        }
    }
}

static const char *name_by_output(const struct process *consumer) {
    const char *output =
        consumer && process_role(consumer) == ROLE_LINKER ? consumer->invocation.output : NULL;
    for (size_t i = 0; consumer && !output && i < consumer->invocation.words.count; i++)
        output = has_suffix(consumer->invocation.words.items[i], ".a")
                     ? consumer->invocation.words.items[i]
                     : NULL;
    return output ? path_last(output) : consumer ? "a.out" : "objects";
}

void targets_find(struct tune *tune) {
    find_cmake(tune);
    tune->top = tune->top ? tune->top : common_folder(tune);
    struct map objects = MAP_OF(struct consumers);
    VECTOR_FOR_EACH (unit, &tune->build.units) {
        AUTO_FREE char *output = path_resolve(tune->build.directory, (*unit)->output);
        map_get(&objects, output);
    }
    tune->if_incomplete = tune->build.unsuccessful ? "the recorded build did not finish" : NULL;
    find_consumers(tune, &objects);
    struct map targets = MAP_OF(struct target *);
    VECTOR_FOR_EACH (item, &tune->sources) {
        struct source *source = *item;
        const char *object = object_of(tune, source);
        const struct consumers *consumers = map_get(&objects, object);
        const char *name = targets_cmake_name(tune, object);
        const char *folder = name ? folder_with(tune, object, "CMakeCache.txt") : NULL;
        if (tune->cmake_folder && (!folder || strcmp(folder, tune->cmake_folder) != 0)) {
            name = NULL;
            source->left_out =
                source->left_out ? source->left_out : "it is no part of the CMake project";
        }
        struct target **target = map_get(&targets, name             ? name
                                                   : consumers->all ? consumers->all
                                                                    : " ");
        if (!*target) {
            *target = NEW(tune, struct target);
            **target = (struct target){
                name ? name : name_by_output(consumers->first), consumers->first,
                .is_meson = strstr(object, ".p/") && folder_with(tune, object, "meson-info")};
        }
        (*target)->is_archived |= consumers->has_archive || !consumers->first;
        source->target = *target;
    }
    map_free(&targets);
    map_free(&objects);
}

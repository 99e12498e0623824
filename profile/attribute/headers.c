#include "profile/attribute/headers.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"

#include "profile/processes/bazel.h"

/* In a chain, a longer path is shown without its folders. */
#define LONGEST_STEP 32

/* Two spellings with the same are the same. The caller frees it. */
static char *key_of(const struct unit *unit, const char *path) {
    return path[0] == '/' ? xstrdup(path) : concat(unit->directory, "/", path, NULL);
}

void headers_add_real_paths(struct names *names, const struct unit *unit) {
    for (size_t i = 0; i < unit->real_path_count; i++) {
        const struct unit_link *link = &unit->real_paths[i];
        AUTO_FREE char *key = key_of(unit, link->from);
        const char **real = map_get(&names->real_paths, key);
        *real = *real ? *real : arena_copy(&names->real_paths.arena, link->to);
    }
}

/* The caller frees it. */
static char *real_path(const struct names *names, const struct unit *unit, const char *path) {
    AUTO_FREE char *key = key_of(unit, path);
    const char **file = map_find(&names->real_paths, key);
    const char **folder = map_find_bytes(&names->real_paths, key, (size_t)(path_last(key) - key));
    return file     ? xstrdup(*file)
           : folder ? path_resolve(*folder, path_last(path))
                    : path_resolve(unit->directory, path);
}

/* CMake passes a project's own folders with -isystem too. Those lie around its sources. */
static bool is_near_source(const struct names *names, const struct unit *unit, const char *folder) {
    AUTO_FREE char *up = concat(unit->name, "/../../..", NULL);
    AUTO_FREE char *project = path_resolve(unit->directory, up);
    bool is_deep = project[0] && strchr(project + 1, '/');
    return (is_deep && path_below(project, folder) != folder) ||
           path_below(names->build->directory, folder) != folder;
}

/* The file's part below the folder, as either is spelt or as the file really is; or NULL. */
static const char *below_folder(const char *folder, const char *spelt, const char *real) {
    return path_is_below(folder, real)    ? path_below(folder, real)
           : path_is_below(folder, spelt) ? path_below(folder, spelt)
                                          : NULL;
}

static const char *shorter(const char *a, const char *b) {
    return a && (!b || strlen(a) < strlen(b)) ? a : b;
}

/* The file's part below the system folder that holds it, or NULL. */
static const char *below_system_folder(const struct names *names, const struct unit *unit,
                                       const char *spelt, const char *real) {
    const char *shortest = NULL;
    FOR_EACH_ARGUMENT (argument, &unit->invocation) {
        if (argument.kind != ARGUMENT_SYSTEM_FOLDER && argument.kind != ARGUMENT_BUILT_IN_FOLDER)
            continue;
        AUTO_FREE char *folder = path_resolve(unit->directory, argument.value);
        const char *below = below_folder(folder, spelt, real);
        if (below &&
            (argument.kind == ARGUMENT_BUILT_IN_FOLDER || !is_near_source(names, unit, folder)))
            shortest = shorter(below, shortest);
    }
    for (size_t i = 0; i < unit->system_folders.count; i++) {
        AUTO_FREE char *folder = path_resolve(unit->directory, unit->system_folders.items[i]);
        shortest = shorter(below_folder(folder, spelt, real), shortest);
    }
    return shortest;
}

/* Clang's own traces do not have the command line, and a link has no folders of headers. */
static const char *below_usual_folder(const char *path) {
    static const char *const places[] = {"/usr/include/*",
                                         "/usr/lib*",
                                         "/usr/local/include/*",
                                         "/opt/homebrew/*",
                                         "*/include/c++/*",
                                         "*/lib/clang/*",
                                         "*/lib/gcc/*",
                                         "*.sdk/*",
                                         "*Program Files*",
                                         "*.xctoolchain/*",
                                         NULL};
    if (!matches_any(path, places))
        return NULL;
    const char *below = path_last(path);
    for (const char *at = path; (at = strcasestr(at, "/include/")); at++)
        below = at + strlen("/include/");
    if (strncmp(below, "c++/", strlen("c++/")) == 0 && strchr(below + strlen("c++/"), '/'))
        below = strchr(below + strlen("c++/"), '/') + 1;
    return below;
}

static struct name *find_header(struct names *names, const struct unit *unit, const char *path) {
    AUTO_FREE char *canonical = real_path(names, unit, path);
    uint32_t known = names->count;
    struct name *header =
        names_get(names, COST_HEADER, path_below(names->build->directory, canonical));
    if (header->index < known)
        return header;
    AUTO_FREE char *spelt = path_resolve(unit->directory, path);
    const char *below = bazel_external_part(unit->process, canonical);
    below = below ? below : below_system_folder(names, unit, spelt, canonical);
    below = below ? below : below_usual_folder(canonical);
    header->is_library = below != NULL;
    if (below)
        header->spelling = say(&names->paths.arena, "<%s>", below);
    return header;
}

struct name *headers_resolve(struct names *names, const struct unit *unit, const char *path) {
    AUTO_FREE char *key = path[0] == '/' ? NULL : key_of(unit, path);
    struct name **header = map_get(&names->paths, key ? key : path);
    if (!*header)
        *header = find_header(names, unit, path);
    return *header;
}

struct name *headers_locate(struct names *names, const struct unit *unit, const char *detail,
                            uint32_t *line) {
    const char *path = detail + (detail[0] == '<');
    const char *colon = path;
    while ((colon = strchr(colon, ':')) && (colon[1] < '0' || colon[1] > '9'))
        colon++;
    if (!colon || strcspn(path, "<(") < (size_t)(colon - path))
        return NULL;
    *line = (uint32_t)strtoul(colon + 1, NULL, 10);
    AUTO_FREE char *file = xstrndup(path, (size_t)(colon - path));
    return headers_resolve(names, unit, file);
}

char *headers_prepend(char *chain, const struct name *header) {
    bool is_long = !header->is_library && strlen(header->spelling) > LONGEST_STEP;
    return reconcat(chain, is_long ? path_last(header->spelling) : header->spelling,
                    chain[0] ? " > " : "", chain, NULL);
}

const struct name *headers_main_requester(const struct name *name, uint64_t *asked_ns) {
    struct map requesters = MAP_OF(struct row);
    struct row best = {.name = ""};
    for (const struct cost_node *node = name->first_node; node; node = node->next) {
        const struct cost_node *own = node->parent;
        for (int level = 0; own && (own->what->is_library || own->what->kind != COST_HEADER) &&
                            level < DEEPEST_INCLUDE;
             level++)
            own = own->parent;
        struct row *requester = row_get(&requesters, own ? own->what->row.name : "");
        requester->subject = own ? own->what : NULL;
        requester->count += node->repeats ? 0 : node->work + node->count;
        requester->total_ns += node->repeats ? 0 : node->total_ns;
    }
    VECTOR_FOR_EACH (item, &requesters.values) {
        const struct row *requester = *item;
        if (requester->count != best.count ? requester->count > best.count
                                           : strcmp(requester->name, best.name) < 0)
            best = *requester;
    }
    *asked_ns = best.total_ns;
    map_free(&requesters);
    return best.subject;
}

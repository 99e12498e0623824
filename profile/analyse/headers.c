#include "profile/analyse/headers.h"

#include "profile/util/paths.h"
#include "profile/util/utf8.h"
#include "profile/util/words.h"

#include <sys/stat.h>

/* In a chain, a longer path is shown without its folders. */
#define LONGEST_STEP 32

/* Where the file is on this machine, its links can be followed too. */
static char *canonical_path(const char *folder, const char *path) {
    AUTO_FREE char *joined = path[0] == '/' ? xstrdup(path) : concat(folder, "/", path, NULL);
    char *real = path[0] == '/' || folder[0] ? realpath(joined, NULL) : NULL;
    if (real && utf8_is_text(real, strlen(real)))
        return real;
    free(real);
    return path_resolve(folder, path);
}

static const char *canonical_folder(struct names *names, const char *directory, const char *path) {
    AUTO_FREE char *key = concat(directory, "\n", path, NULL);
    const char **folder = map_get(&names->folders, key);
    AUTO_FREE char *found = *folder ? NULL : canonical_path(directory, path);
    return found ? *folder = arena_copy(&names->folders.arena, found) : *folder;
}

/* CMake passes a project's own folders with -isystem too. Those lie around its sources. */
static bool is_near_source(const struct names *names, const struct unit *unit, const char *folder) {
    AUTO_FREE char *up = concat(unit->name, "/../../..", NULL);
    AUTO_FREE char *project = path_resolve(unit->directory, up);
    bool is_deep = project[0] && strchr(project + 1, '/');
    return (is_deep && path_below(project, folder) != folder) ||
           path_below(names->build->directory, folder) != folder;
}

/* The path's part below the system folder that holds it, or NULL. */
static const char *below_system_folder(struct names *names, const struct unit *unit,
                                       const char *path) {
    const char *shortest = NULL;
    const struct unit_strings *arguments = &unit->arguments;
    for (size_t i = 0; i + 1 < arguments->count; i++) {
        const char *option = arguments->items[i];
        if (option[0] != '-' || option[1] != 'i' || !has_suffix(option, "-isystem"))
            continue;
        const char *folder = canonical_folder(names, unit->directory, arguments->items[i + 1]);
        const char *below = path_below(folder, path);
        if (below != path && below > shortest &&
            (strcmp(option, "-isystem") != 0 || !is_near_source(names, unit, folder)))
            shortest = below;
    }
    for (size_t i = 0; i < unit->system_folders.count; i++) {
        const char *below = path_below(
            canonical_folder(names, unit->directory, unit->system_folders.items[i]), path);
        shortest = below != path && below > shortest ? below : shortest;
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

/* realpath would ask about each folder again for each of its headers. */
static char *canonical_file(struct names *names, const char *directory, const char *path) {
    const char *last = path_last(path);
    struct stat status;
    if (path[0] != '/' || last == path + 1 || lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return canonical_path(directory, path);
    AUTO_FREE char *folder = xstrndup(path, (size_t)(last - path));
    return path_resolve(canonical_folder(names, "", folder), last);
}

static struct name *find_header(struct names *names, const struct unit *unit, const char *path) {
    AUTO_FREE char *canonical = canonical_file(names, unit->directory, path);
    uint32_t known = names->count;
    struct name *header =
        names_get(names, COST_HEADER, path_below(names->build->directory, canonical));
    if (header->index < known)
        return header;
    const char *below = below_system_folder(names, unit, canonical);
    below = below ? below : below_usual_folder(canonical);
    header->is_library = below != NULL;
    if (below)
        header->spelling = say(&names->paths.arena, "<%s>", below);
    return header;
}

struct name *headers_resolve(struct names *names, const struct unit *unit, const char *path) {
    AUTO_FREE char *key = path[0] == '/' ? NULL : concat(unit->directory, "\n", path, NULL);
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

const struct name *headers_main_asker(const struct name *name, uint64_t *asked_ns) {
    struct map askers = MAP_OF(struct row);
    struct row best = {.name = ""};
    for (const struct cost_node *node = name->first_node; node; node = node->next) {
        const struct cost_node *own = node->parent;
        for (int level = 0; own && (own->what->is_library || own->what->kind != COST_HEADER) &&
                            level < DEEPEST_INCLUDE;
             level++)
            own = own->parent;
        struct row *asker = row_get(&askers, own ? own->what->row.name : "");
        asker->subject = own ? own->what : NULL;
        asker->count += node->repeats ? 0 : node->work + node->count;
        asker->total_ns += node->repeats ? 0 : node->total_ns;
    }
    VECTOR_FOR_EACH (item, &askers.values) {
        const struct row *asker = *item;
        if (asker->count != best.count ? asker->count > best.count
                                       : strcmp(asker->name, best.name) < 0)
            best = *asker;
    }
    *asked_ns = best.total_ns;
    map_free(&askers);
    return best.subject;
}

#include "profile/render/repository.h"

#include "profile/query/report.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

#include <ctype.h>
#include <unistd.h>

/* NULL if it is unset or empty. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

const char *repository_path(struct arena *arena, const json_t *verdict, const json_t *cause) {
    const char *file = text_at(cause, "file");
    AUTO_FREE char *path = path_resolve(text_at(json_object_get(verdict, "new"), "folder"), file);
    AUTO_FREE char *here = getcwd(NULL, 0);
    /* The checkout may be a subfolder of the workspace. */
    const char *tops[] = {here && files_exist(here, ".git") ? here : NULL,
                          variable("GITHUB_WORKSPACE"), variable("CI_PROJECT_DIR"), here};
    for (size_t i = 0; file[0] && i < COUNT_OF(tops); i++) {
        if (tops[i] && strcmp(tops[i], "/") != 0 && path_is_below(tops[i], path))
            return arena_copy(arena, path_below(tops[i], path));
    }
    /* It was built elsewhere, most likely from the repository's top. */
    return file[0] && file[0] != '/' ? file : NULL;
}

/* `kept` is what may stand for itself, besides letters and digits. */
static const char *percent_encoded(struct arena *arena, const char *text, const char *kept) {
    char *encoded = arena_allocate(arena, 3 * strlen(text) + 1);
    for (char *end = encoded; *text; text++) {
        bool is_kept = isalnum((unsigned char)*text) || strchr(kept, *text);
        end += snprintf(end, sizeof "%00", is_kept ? "%c" : "%%%02X", (unsigned char)*text);
    }
    return encoded;
}

const char *repository_link(struct arena *arena, const json_t *verdict, const json_t *cause) {
    const char *path = repository_path(arena, verdict, cause);
    const char *github[] = {variable("GITHUB_SERVER_URL"), variable("GITHUB_REPOSITORY"),
                            variable("GITHUB_SHA")};
    const char *gitlab[] = {variable("CI_PROJECT_URL"), variable("CI_COMMIT_SHA")};
    const char *tree = github[0] && github[1] && github[2]
                           ? say(arena, "%s/%s/blob/%s/", github[0], github[1], github[2])
                       : gitlab[0] && gitlab[1] ? say(arena, "%s/-/blob/%s/", gitlab[0], gitlab[1])
                                                : "";
    return path ? say(arena, "%s%s#L%llu", percent_encoded(arena, tree, "/._-~:"),
                      percent_encoded(arena, path, "/._-~"),
                      (unsigned long long)count_at(cause, "line"))
                : NULL;
}

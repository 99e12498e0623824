#include "hooks/rustc/dep_info.h"

#include "hooks/old_outputs.h"
#include "preload/includes.h"
#include "preload/log_file.h"

#include "hooks/cargo_state.h"
#include "preload/patterns.h"
#include "preload/settings.h"
#include "preload/thread.h"
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *path;
static bool lists_sources;

/* Cargo puts a hash of the command after the crate's name and a dash. */
static void note_other_hash(const struct annotation *annotation) {
    char *name = basename(path);
    char *folder = strndup(path, (size_t)(name - path));
    DIR *listing = folder && strchr(name, '-') ? opendir(folder) : NULL;
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) &&
           (strlen(entry->d_name) != strlen(name) ||
            strncmp(entry->d_name, name, strcspn(name, "-") + 1) != 0 ||
            strcmp(entry->d_name + strlen(name) - strlen(".d"), ".d") != 0))
        continue;
    char *other;
    if (entry && asprintf(&other, "%s%s", folder, entry->d_name) >= 0) {
        old_outputs_note(annotation, FILE_OTHER_HASH, other);
        free(other);
    }
    if (listing)
        closedir(listing);
    free(folder);
}

/* Each is a line `# env-dep:NAME=VALUE`, without the value if it was not set. */
static void note_variables(const struct annotation *annotation) {
    const struct text opening = TEXT("\n# env-dep:");
    struct text list = cargo_state_read(path);
    const char *end = list.data + list.size;
    for (const char *at = list.data;
         list.size && (at = memmem(at, (size_t)(end - at), opening.data, opening.size));) {
        const char *name = at + opening.size;
        const char *feed = memchr(name, '\n', (size_t)(end - name));
        at = feed ? feed : end;
        const char *equals = memchr(name, '=', (size_t)(at - name));
        cargo_state_compare_variable(
            annotation, path, (struct text){name, (size_t)((equals ? equals : at) - name)},
            equals ? (struct text){equals + 1, (size_t)(at - equals - 1)} : (struct text){0});
    }
    file_unmap(list);
}

/* The caller frees it. */
static char *find_json(const char *folder) {
    DIR *listing = opendir(folder);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) && !MATCHES(entry->d_name, "*.json"))
        continue;
    char *found = NULL;
    if (entry && asprintf(&found, "%s/%s", folder, entry->d_name) < 0)
        found = NULL;
    if (listing)
        closedir(listing);
    return found;
}

/* A dynamic library's file has no hash. Its folder is the one in which cargo has emptied the last
 * build's hash, as it does for each unit that it is about to build. */
static bool find_unhashed(char folder[PATH_MAX], const struct crate *crate, const char *package) {
    char all[PATH_MAX / 2];
    snprintf(all, sizeof all, "%s/../.fingerprint", crate->folder);
    DIR *listing = opendir(all);
    bool is_found = false;
    for (const struct dirent *entry; listing && !is_found && (entry = readdir(listing));) {
        char hash[2 * NAME_MAX];
        struct stat status;
        snprintf(hash, sizeof hash, "%s/lib-%s", entry->d_name, crate->own_name);
        is_found = strncmp(entry->d_name, package, strlen(package)) == 0 &&
                   file_status(dirfd(listing), hash, &status) == 0 && !status.st_size;
        snprintf(folder, PATH_MAX, "%s/%s", all, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return is_found;
}

/* Cargo makes it before it starts rustc. Outputs are in `deps`, `examples` or `build/UNIT`; or in
 * newer layouts, beside it. */
static bool find_fingerprint(char folder[PATH_MAX], const struct crate *crate) {
    const char *package = settings_find(environ, "CARGO_PKG_NAME");
    if (!package)
        return false;
    snprintf(folder, PATH_MAX, "%s/../fingerprint", crate->folder);
    if (old_outputs_time(folder))
        return true;
    if (!crate->hash)
        return find_unhashed(folder, crate, package);
    snprintf(folder, PATH_MAX, "%s/..%s/.fingerprint/%s%s", crate->folder,
             strcmp(crate->kind, CRATE_BUILD_SCRIPT) == 0 ? "/.." : "", package, crate->hash);
    return old_outputs_time(folder) != 0;
}

/* A crate's holds no variable. */
static void note_fingerprint(const struct annotation *annotation, const struct crate *crate) {
    char folder[PATH_MAX];
    if (!find_fingerprint(folder, crate))
        return;
    char *file = find_json(folder);
    struct text json = file ? cargo_state_read(file) : (struct text){0};
    cargo_state_note(annotation, FILE_FINGERPRINT, folder, json);
    file_unmap(json);
    free(file);
}

void rustc_dep_info_before(const struct crate *crate) {
    struct annotation annotation = {log_file_open(), session_image(), session_arguments(), NULL};
    path = crate->dep_info;
    lists_sources = !crate->is_dependency;
    if (annotation.log < 0)
        return;
    if (old_outputs_note(&annotation, FILE_OUTPUT, path))
        note_variables(&annotation);
    else
        note_other_hash(&annotation);
    note_fingerprint(&annotation, crate);
    file_close(annotation.log);
}

/* After the rules, each source has a line of its own that ends in a colon, with `\ ` for a space.
 */
void rustc_dep_info_after(void) {
    FILE *file = path && lists_sources ? fopen(path, "re") : NULL;
    struct thread *thread = file ? thread_current() : NULL;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; thread && (size = getdelim(&line, &capacity, '\n', file)) > 0;) {
        if (size < 3 || line[0] == '#' || strcmp(line + size - 2, ":\n") != 0)
            continue;
        char *end = line;
        for (const char *at = line; at < line + size - 2; at++)
            *end++ = *(at += at[0] == '\\' && at[1] == ' ');
        include_add_input(thread, (struct text){line, (size_t)(end - line)});
    }
    free(line);
    if (file)
        fclose(file);
}

#include "hooks/rustc/dep_info.h"

#include "hooks/old_outputs.h"
#include "preload/includes.h"
#include "preload/log_file.h"

#include "preload/thread.h"
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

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

void rustc_dep_info_before(const struct crate *crate) {
    struct annotation annotation = {log_file_open(), session_image(), session_arguments(), NULL};
    path = crate->dep_info;
    lists_sources = !crate->is_dependency;
    if (annotation.log < 0)
        return;
    if (!old_outputs_note(&annotation, FILE_OUTPUT, path))
        note_other_hash(&annotation);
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

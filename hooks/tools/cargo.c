/* Unless a build script says otherwise, cargo runs it again when any file of its package changes.
 * Where git tracks the package, the recording's .gitignore exempts its files. Elsewhere, cargo
 * passes over only a folder that seems to be another package. */
#include "hooks/hosts.h"
#include "hooks/old_outputs.h"
#include "preload/files.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool hide_recording(void) {
    if (strcmp(program_invocation_short_name, "cargo") != 0)
        return false;
    int folder = session_join() < 0 ? -1 : file_open(settings()->directory, O_PATH | O_DIRECTORY);
    if (folder >= 0) {
        if (file_is_own_folder(folder))
            syscall(SYS_mkdirat, folder, CARGO_MARKER, 0777);
        file_close(folder);
    }
    return true;
}

/* Cargo keeps what a script last printed beside its OUT_DIR. */
static void note_watched_files(const struct annotation *annotation) {
    static const char watch[] = "rerun-if-changed=";
    const char *name = annotation->arguments[0] ? basename(annotation->arguments[0]) : "";
    const char *folder = name[0] == 'b' && MATCHES(name, "build[-_]script[-_]*")
                             ? settings_find(environ, "OUT_DIR")
                             : NULL;
    char path[PATH_MAX];
    if (!folder || strlen(folder) + sizeof "/../run/stdout" > sizeof path)
        return;
    stpcpy(stpcpy(path, folder), "/../run/stdout");
    if (!old_outputs_time(path))
        stpcpy(stpcpy(path, folder), "/../output");
    int fd = old_outputs_note(annotation, FILE_OUTPUT, path)
                 ? file_open(path, O_RDONLY | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return;
    struct text text = file_map(fd);
    file_close(fd);
    const char *end = text.data + text.size;
    if (!text.size || !memmem(text.data, text.size, ":rerun-if-", strlen(":rerun-if-")))
        old_outputs_note(annotation, FILE_WATCHES_ALL, ".");
    for (const char *at = text.data;
         text.size && (at = memmem(at, (size_t)(end - at), watch, strlen(watch)));) {
        at += strlen(watch);
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        size_t size = (size_t)((feed ? feed : end) - at);
        *(char *)mempcpy(path, at, size < sizeof path ? size : 0) = '\0';
        if (path[0])
            old_outputs_note(annotation, FILE_WATCHED, path);
    }
    file_unmap(text);
}

const struct host cargo_host = {.attach = hide_recording, .annotate = note_watched_files};

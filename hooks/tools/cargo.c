/* Unless a build script says otherwise, cargo runs it again when any file of its package changes.
 * Where git tracks the package, the recording's .gitignore exempts its files. Elsewhere, cargo
 * passes over only a folder that seems to be another package. */
#include "hooks/cargo_state.h"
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

/* The end of the JSON string whose text begins at `at`. */
static const char *string_end(const char *at, const char *end) {
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

/* Cargo goes by its own environment, which differs from the script's in these. */
static bool is_set_for_scripts(struct text variable) {
    char name[NAME_MAX + 1];
    *(char *)mempcpy(name, variable.data, variable.size < sizeof name ? variable.size : 0) = '\0';
    return MATCHES(name, "CARGO", "CARGO_CFG_*", "CARGO_FEATURE_*", "CARGO_PKG_*",
                   "CARGO_MANIFEST_*", "CARGO_MAKEFLAGS", "CARGO_ENCODED_RUSTFLAGS", "DEP_*",
                   "OUT_DIR", "TARGET", "HOST", "NUM_JOBS", "OPT_LEVEL", "DEBUG", "PROFILE",
                   "RUSTC", "RUSTC_*WRAPPER", "RUSTC_LINKER", "RUSTDOC", "RUSTFLAGS",
                   "LD_LIBRARY_PATH");
}

/* Each is `{"RerunIfEnvChanged":{"var":"NAME","val":"VALUE"}}`, or has null for its value. */
static void compare_variables(const struct annotation *annotation, const char *output,
                              struct text json) {
    const struct text opening = TEXT("{\"RerunIfEnvChanged\":{\"var\":\"");
    const struct text between = TEXT("\",\"val\":\"");
    const char *end = json.data + json.size;
    for (const char *at = json.data;
         json.size && (at = memmem(at, (size_t)(end - at), opening.data, opening.size));) {
        struct text name = {at + opening.size, 0};
        at = string_end(name.data, end);
        name.size = (size_t)(at - name.data);
        struct text value = {0};
        if ((size_t)(end - at) > between.size && memcmp(at, between.data, between.size) == 0) {
            value.data = at + between.size;
            value.size = (size_t)(string_end(value.data, end) - value.data);
        }
        if (!is_set_for_scripts(name))
            cargo_state_compare_variable(annotation, output, name, value);
    }
}

/* OUT_DIR is `build/UNIT/out`. The run's fingerprint is in `.fingerprint/UNIT`, or in newer layouts
 * beside OUT_DIR. It is named after the script's target, as the script is. */
static void note_watched_variables(const struct annotation *annotation, const char *output,
                                   const char *folder) {
    char path[PATH_MAX];
    char name[NAME_MAX + 1];
    const char *script = basename(annotation->arguments[0]);
    const char *unit_end = strrchr(folder, '/');
    const char *unit = unit_end ? memrchr(folder, '/', (size_t)(unit_end - folder)) : NULL;
    if (!unit || 2 * strlen(folder) + 2 * sizeof name > sizeof path ||
        strlen(script) > NAME_MAX / 2)
        return;
    stpcpy(
        stpcpy(stpcpy(name, "/run-build-script-build-script-"), script + strlen("build-script-")),
        ".json");
    stpcpy(stpcpy(stpcpy(path, folder), "/../fingerprint"), name);
    if (!old_outputs_time(path))
        stpcpy(mempcpy(stpcpy(stpcpy(path, folder), "/../../../.fingerprint"), unit,
                       (size_t)(unit_end - unit)),
               name);
    struct text json = cargo_state_read(path);
    compare_variables(annotation, output, json);
    file_unmap(json);
}

static void note_watched_files(const struct annotation *annotation, struct text printed) {
    static const char watch[] = "rerun-if-changed=";
    const char *end = printed.data + printed.size;
    if (!printed.size || !memmem(printed.data, printed.size, ":rerun-if-", strlen(":rerun-if-")))
        old_outputs_note(annotation, FILE_WATCHES_ALL, ".");
    for (const char *at = printed.data;
         printed.size && (at = memmem(at, (size_t)(end - at), watch, strlen(watch)));) {
        char path[PATH_MAX];
        at += strlen(watch);
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        size_t size = (size_t)((feed ? feed : end) - at);
        *(char *)mempcpy(path, at, size < sizeof path ? size : 0) = '\0';
        if (path[0])
            old_outputs_note(annotation, FILE_WATCHED, path);
    }
}

/* Cargo keeps what a script last printed beside its OUT_DIR. */
static void note_last_run(const struct annotation *annotation) {
    const char *name = annotation->arguments[0] ? basename(annotation->arguments[0]) : "";
    const char *folder = name[0] == 'b' && MATCHES(name, "build[-_]script[-_]*")
                             ? settings_find(environ, "OUT_DIR")
                             : NULL;
    if (!folder || strlen(folder) >= PATH_MAX)
        return;
    char path[strlen(folder) + sizeof "/../run/stdout"];
    stpcpy(stpcpy(path, folder), "/../run/stdout");
    if (!old_outputs_time(path))
        stpcpy(stpcpy(path, folder), "/../output");
    if (!old_outputs_note(annotation, FILE_OUTPUT, path))
        return;
    struct text printed = cargo_state_read(path);
    note_watched_files(annotation, printed);
    file_unmap(printed);
    note_watched_variables(annotation, path, folder);
}

const struct host cargo_host = {.attach = hide_recording, .annotate = note_last_run};

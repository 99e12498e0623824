#include "hooks/old_outputs.h"

#include "include/digest.h"
#include "include/tool_names.h"
#include "preload/log_file.h"
#include "preload/patterns.h"
#include "preload/settings.h"

#include <limits.h>

uint64_t old_outputs_time(const char *path) {
    struct stat status;
    return file_status(AT_FDCWD, path, &status) == 0 ? ns_of(status.st_mtim) | 1 : 0;
}

uint64_t old_outputs_note(const struct annotation *annotation, enum file_fact fact,
                          const char *path) {
    struct stat status = {0};
    uint64_t time_ns = file_status(AT_FDCWD, path, &status) == 0 ? ns_of(status.st_mtim) | 1 : 0;
    /* Such as /dev/null. */
    if (time_ns && fact == FILE_OUTPUT && !S_ISREG(status.st_mode))
        return 0;
    uint64_t size = (uint64_t)status.st_size;
    char text[FILE_FACT_SIZE] = {(char)fact};
    log_file_put_id(log_file_put_id(log_file_put_id(text + 1, time_ns), size),
                    time_ns && fact == FILE_OUTPUT ? digest_of(path, size) : 0);
    session_annotate(annotation, LOG_FILE, path, (struct text){text, sizeof text});
    return time_ns;
}

static bool is_source(const char *word) {
    return word[0] != '-' && MATCHES(word, SOURCE_NAMES);
}

/* Its driver has looked already, and its own files are temporary. */
static bool is_step(const struct annotation *annotation) {
    char *const *arguments = annotation->arguments;
    const char *name = basename(arguments[0]);
    return strncmp(arguments[1], "-cc1", strlen("-cc1")) == 0 ||
           MATCHES(name, GCC_COMPILER_NAMES, "collect2") ||
           (MATCHES(name, ASSEMBLER_NAMES, LINKER_NAMES) && settings_find(environ, "COLLECT_GCC"));
}

static void note_newest(const struct annotation *annotation, enum file_fact fact,
                        const char *const *paths, const char *output, bool only_sources) {
    const char *newest = NULL;
    uint64_t newest_ns = 0;
    for (const char *const *at = paths; *at; at++) {
        /* The compiler writes its list of dependencies. */
        bool is_input = **at != '-' && strcmp(*at, output) != 0 &&
                        (only_sources ? is_source(*at) : !MATCHES(*at, "*.d"));
        uint64_t time_ns =
            is_input && (fact == FILE_RULES || strchr(*at, '.')) ? old_outputs_time(*at) : 0;
        newest = time_ns > newest_ns ? *at : newest;
        newest_ns = time_ns > newest_ns ? time_ns : newest_ns;
    }
    if (newest)
        old_outputs_note(annotation, fact, newest);
}

static void note_output(const struct annotation *annotation, const char *output,
                        const char *const *inputs, bool compiles) {
    bool is_old = old_outputs_note(annotation, FILE_OUTPUT, output) != 0;
    if (is_old || compiles)
        note_newest(annotation, FILE_INPUT, inputs, output, compiles);
    if (is_old)
        note_newest(annotation, FILE_RULES,
                    LIST("build.ninja", "Makefile", "GNUmakefile", "makefile"), "", false);
}

void old_outputs_annotate(const struct annotation *annotation) {
    char *const *arguments = annotation->arguments;
    const char *output = NULL;
    bool compiles = false;
    if (!arguments[0] || !arguments[1])
        return;
    for (char *const *at = arguments + 1; *at; at++) {
        output = strcmp(*at, "-o") == 0 && at[1] ? at[1] : output;
        compiles |= strcmp(*at, "-c") == 0;
    }
    const char *name = basename(arguments[0]);
    size_t size = strlen(name);
    if (size >= 2 && strstr(name, "ar") && MATCHES(name, ARCHIVER_NAMES) && arguments[2] &&
        MATCHES(arguments[1], ARCHIVER_WRITES))
        output = arguments[2];
    /* The word after a shell's `-c` is a script. */
    if ((!output && (!compiles || (size >= 2 && strcmp(name + size - 2, "sh") == 0))) ||
        is_step(annotation))
        return;
    if (output)
        note_output(annotation, output, (const char *const *)arguments + 1, compiles);
    for (char *const *at = arguments + 1; !output && *at; at++) {
        char object[NAME_MAX + sizeof ".o"];
        const char *source = basename(*at);
        if (is_source(*at) && strlen(source) < NAME_MAX && strrchr(source, '.')) {
            stpcpy(mempcpy(object, source, (size_t)(strrchr(source, '.') - source)), ".o");
            note_output(annotation, object, LIST(*at), true);
        }
    }
}

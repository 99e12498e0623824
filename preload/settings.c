#include "preload/settings.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_GRANULARITY_US 500

static struct settings current;
static bool loaded;
static char directory[PATH_MAX];
static char library[PATH_MAX];

static const char *make_absolute(char result[PATH_MAX], const char *path) {
    size_t prefix = 0;
    if (path[0] != '/') {
        if (!getcwd(result, PATH_MAX))
            return NULL;
        prefix = strlen(result);
        result[prefix++] = '/';
    }
    size_t size = strlen(path) + 1;
    if (prefix + size > PATH_MAX)
        return NULL;
    memcpy(result + prefix, path, size);
    return result;
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void load_granularity(void) {
    current.granularity_ns = (uint64_t)DEFAULT_GRANULARITY_US * 1000;
    const char *digits = variable("CCPROF_GRANULARITY", NULL);
    if (!digits)
        return;
    char *end;
    unsigned long long microseconds = strtoull(digits, &end, 10);
    if (*end || microseconds > UINT32_MAX)
        current.granularity_ignored = true;
    else
        current.granularity_ns = microseconds * 1000;
}

/* Relative paths must be fixed before the host changes its folder. */
__attribute__((constructor(102))) static void load(void) {
    if (loaded)
        return;
    KEEP_ERRNO;
    load_granularity();
    current.trace = strcmp(variable("CCPROF_TRACE", "1"), "0") != 0;
    current.debug = strcmp(variable("CCPROF_DEBUG", "0"), "0") != 0;
    current.directory = make_absolute(directory, variable("CCPROF_DIR", "ccprof-out"));
    Dl_info self;
    if (dladdr(&current, &self))
        current.library = make_absolute(library, self.dli_fname);
    loaded = true;
}

const struct settings *settings(void) {
    load();
    return &current;
}

void debug(const char *format, ...) {
    if (!settings()->debug)
        return;
    KEEP_ERRNO;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "ccprof: %s\n", message);
}

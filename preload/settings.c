#include "preload/settings.h"

#include "include/job_protocol.h"
#include "include/sample_format.h"
#include "include/unit_format.h"
#include "preload/libc.h"
#include "preload/symbols.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_GRANULARITY_US 500

static struct settings current;
static bool loaded;
/* The paths and variables are packed together, so that a short process touches one page of them. */
LARGE static char paths[(4 + SETTINGS_PASSED_ON) * PATH_MAX];
static size_t paths_used;

static const char *keep_path(const char *folder, const char *path) {
    size_t folder_size = strlen(folder);
    if (folder_size + 1 + strlen(path) >= PATH_MAX)
        return NULL;
    char *kept = paths + paths_used;
    char *end = folder_size ? stpcpy(stpcpy(kept, folder), "/") : kept;
    paths_used = (size_t)(stpcpy(end, path) + 1 - paths);
    return kept;
}

static const char *make_absolute(const char *path) {
    if (path[0] == '/')
        return keep_path("", path);
    return current.first_folder[0] ? keep_path(current.first_folder, path) : NULL;
}

const char *settings_find(char *const *environment, const char *name) {
    for (; environment && *environment; environment++) {
        size_t size = 0;
        while (name[size] && name[size] == (*environment)[size])
            size++;
        if (!name[size] && (*environment)[size] == '=')
            return *environment + size + 1;
    }
    return NULL;
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = settings_find(environ, name);
    return value && *value ? value : otherwise;
}

/* Reads a variable, and keeps it for children. */
static const char *passed_variable(const char *name, const char *otherwise) {
    static size_t count;
    struct passed_setting *setting = &current.passed_on[count++];
    const char *value = variable(name, NULL);
    setting->name = name;
    setting->variable = value ? keep_path("", value - strlen(name) - 1) : NULL;
    return value ? value : otherwise;
}

static void load_paths(void) {
    long size = syscall(SYS_getcwd, paths, PATH_MAX);
    current.first_folder = size > 0 && paths[0] == '/' ? paths : "";
    paths_used = size > 0 ? (size_t)size : 0;
    current.given_directory = keep_path("", variable("CCPROF_DIR", DEFAULT_PROFILE));
    if (current.given_directory)
        current.directory = make_absolute(current.given_directory);
    current.program = own_program_path();
    struct loaded_file self;
    if (symbols_library_at(&current, &self))
        current.library = make_absolute(self.path);
}

static void load_granularity(void) {
    current.granularity_ns = (uint64_t)DEFAULT_GRANULARITY_US * 1000;
    const char *digits = passed_variable("CCPROF_GRANULARITY", NULL);
    if (!digits)
        return;
    uint64_t microseconds = take_number(&digits);
    if (*digits || microseconds > UINT32_MAX)
        current.granularity_ignored = true;
    else
        current.granularity_ns = microseconds * 1000;
}

/* Relative paths must be fixed before the host changes its folder. */
__attribute__((constructor(102))) static void load(void) {
    if (loaded || !libc_can_follow_processes())
        return;
    KEEP_ERRNO;
    load_paths();
    load_granularity();
    current.trace = strcmp(passed_variable("CCPROF_TRACE", "1"), "0") != 0;
    current.debug = strcmp(passed_variable("CCPROF_DEBUG", "0"), "0") != 0;
    const char *rate = passed_variable("CCPROF_SAMPLE", NULL);
    uint64_t sample_hz = rate ? take_number(&rate) : 0;
    current.sample_hz = sample_hz < MOST_SAMPLE_HZ ? (unsigned)sample_hz : MOST_SAMPLE_HZ;
    const char *counting = passed_variable("CCPROF_COUNT", "0");
    current.counting = strcmp(counting, "atomic") == 0 ? COUNTING_ATOMIC
                       : strcmp(counting, "1") == 0    ? COUNTING_PLAIN
                                                       : COUNTING_OFF;
    current.ir_sizes = strcmp(passed_variable("CCPROF_IR_SIZES", "0"), "0") != 0;
    current.shows_values = strcmp(passed_variable("CCPROF_SHOW_VALUES", "0"), "0") != 0;
    current.job = passed_variable(JOB_VARIABLE, "")[0];
    const char *probes = passed_variable("CCPROF_PROBE", NULL);
    current.probes_ignored = probes && strlen(probes) > LONGEST_PROBES;
    if (probes && !current.probes_ignored)
        current.probes = strchr(current.passed_on[SETTINGS_PASSED_ON - 1].variable, '=') + 1;
    loaded = true;
}

const struct settings *settings(void) {
    load();
    return &current;
}

void settings_enter_job(void) {
    char *value = (char *)settings_find(environ, JOB_VARIABLE);
    if (value)
        *value = current.job = JOB_IS_AROUND;
    for (size_t i = 0; i < SETTINGS_PASSED_ON; i++) {
        const struct passed_setting *setting = &current.passed_on[i];
        if (setting->variable && strcmp(setting->name, JOB_VARIABLE) == 0)
            strchr(setting->variable, '=')[1] = JOB_IS_AROUND;
    }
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

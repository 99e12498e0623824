#include "preload/launch.h"

#include "preload/executable.h"
#include "preload/log_file.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
#define DIRECTORY "CCPROF_DIR"
/* The copy is made on a stack that may be small. A larger environment is passed on as it is. */
#define LARGEST_COPY (32 << 10)

/* MemorySanitizer takes our stack for uninitialised, and would report our calls to libc. */
extern void __msan_init(void) __attribute__((weak));

struct environment {
    char **variables;
    size_t count;
};

static bool has_name(const char *variable, const char *name) {
    size_t size = strlen(name);
    return strncmp(variable, name, size) == 0 && variable[size] == '=';
}

/* Replaces every `name` with `variable`, which may be NULL, in the place of the first. */
static void put(struct environment *environment, const char *name, char *variable) {
    size_t kept = 0;
    for (size_t i = 0; i < environment->count; i++) {
        if (!has_name(environment->variables[i], name)) {
            environment->variables[kept++] = environment->variables[i];
        } else if (variable) {
            environment->variables[kept++] = variable;
            variable = NULL;
        }
    }
    if (variable)
        environment->variables[kept++] = variable;
    environment->variables[environment->count = kept] = NULL;
}

static bool is_our_library(const char *entry, size_t size) {
    const char *ours = basename(settings()->library);
    const char *slash = memrchr(entry, '/', size);
    const char *name = slash ? slash + 1 : entry;
    return text_equal((struct text){name, size - (size_t)(name - entry)}, text_of(ours));
}

/* The build's own preloads stay, and stay first. Returns NULL if the list would be empty. */
static char *make_preload(char *variable, const char *list, bool with_ours) {
    char *first = stpcpy(variable, PRELOAD "=");
    char *end = first;
    for (list += strspn(list, " :"); *list; list += strspn(list, " :")) {
        size_t size = strcspn(list, " :");
        if (!is_our_library(list, size))
            end = stpcpy(mempcpy(end, list, size), ":");
        list += size;
    }
    if (with_ours)
        end = stpcpy(stpcpy(end, settings()->library), ":");
    end[-1] = '\0';
    return end == first ? NULL : variable;
}

static bool can_preload(const struct launch *request, enum blind_spot blind_spot) {
    /* ldd would list us. */
    char *const *arguments = request->arguments;
    bool lists_libraries = blind_spot == BLIND_STATIC && arguments && arguments[0] &&
                           arguments[1] && strcmp(arguments[1], "--list") == 0 &&
                           strstr(request->path, "ld");
    return (blind_spot == BLIND_NONE || blind_spot == BLIND_STATIC) && !lists_libraries &&
           !settings_find(request->environment, "LD_TRACE_LOADED_OBJECTS");
}

/* After a chroot or a change of user it may be out of reach, and the loader would say so. */
static bool can_read_library(bool is_our_build) {
    int error = file_check_access(settings()->library, R_OK);
    if (error && is_our_build)
        log_file_note_loss(LOST_LIBRARY, -error);
    return !error;
}

static bool names_another_folder(char *const *environment) {
    const char *folder = settings_find(environment, DIRECTORY);
    return folder && strcmp(folder, settings()->directory) != 0 &&
           strcmp(folder, settings()->given_directory) != 0;
}

static void pass_on_settings(struct environment *environment) {
    for (size_t i = 0; i < SETTINGS_PASSED_ON; i++) {
        const struct passed_setting *setting = &settings()->passed_on[i];
        if (setting->variable && !settings_find(environment->variables, setting->name))
            put(environment, setting->name, (char *)setting->variable);
    }
}

/* A program that cannot load us has its start logged from here. */
static int run_logged(const struct launch *request, char *const *environment, uint64_t image,
                      enum blind_spot blind_spot) {
    if (blind_spot == BLIND_NONE)
        return request->run(request, environment);
    uint64_t epoch_ns = session_epoch_ns();
    if (!request->child)
        session_log_blind_start(image, epoch_ns, (pid_t)syscall(SYS_getpid), blind_spot, request);
    int error = request->run(request, environment);
    if (!request->child)
        session_log_cancel(image);
    else if (!error)
        session_log_blind_start(image, epoch_ns, *request->child, blind_spot, request);
    return error;
}

static int run_with_copy(const struct launch *request, size_t count, const char *preloads) {
    char *variables[count + SETTINGS_PASSED_ON + 4];
    char preload[sizeof PRELOAD "=::" + strlen(preloads) + strlen(settings()->library)];
    char directory[sizeof DIRECTORY "=" + strlen(settings()->directory)];
    char parent[sizeof PARENT_VARIABLE "=" + PARENT_DIGITS] = PARENT_VARIABLE "=";
    struct environment environment = {variables, count};
    for (size_t i = 0; i < count; i++)
        variables[i] = request->environment[i];
    variables[count] = NULL;

    enum blind_spot blind_spot = executable_inspect(executable_open(request));

    const char *given_parent = settings_find(variables, PARENT_VARIABLE);
    bool in_other_build = given_parent && !session_is_ours(given_parent);
    bool starts_own_build = !in_other_build && names_another_folder(variables);
    int join_error = in_other_build || starts_own_build ? -EBUSY : session_join();
    bool is_followed = join_error == 0;
    /* Without a descriptor for the library, the loader would complain. */
    bool preloaded = join_error != -EMFILE && can_preload(request, blind_spot) &&
                     can_read_library(join_error != -EBUSY);
    /* Even for a program that is not followed, a relative path to us must be made to work. */
    bool has_ours = !in_other_build && strstr(preloads, basename(settings()->library));
    if (is_followed || has_ours || !preloaded)
        put(&environment, PRELOAD, make_preload(preload, preloads, preloaded));
    if (!is_followed) {
        if (starts_own_build)
            put(&environment, PARENT_VARIABLE, NULL);
        return request->run(request, variables);
    }

    uint64_t image = blind_spot == BLIND_NONE ? session_image() : session_new_id();
    session_describe(parent + strlen(parent), image);
    put(&environment, PARENT_VARIABLE, parent);
    stpcpy(stpcpy(directory, DIRECTORY "="), settings()->directory);
    put(&environment, DIRECTORY, directory);
    pass_on_settings(&environment);
    return run_logged(request, variables, image, blind_spot);
}

int launch(const struct launch *request) {
    KEEP_ERRNO;
    const char *library = settings()->library;
    size_t count = 0;
    while (request->environment && request->environment[count])
        count++;
    if (__msan_init || !request->path || !settings()->directory || !library ||
        strpbrk(library, " :"))
        return request->run(request, request->environment);

    const char *preloads = settings_find(request->environment, PRELOAD);
    preloads = preloads ? preloads : "";
    if (count * sizeof(char *) + strlen(preloads) > LARGEST_COPY)
        return request->run(request, request->environment);
    int error = run_with_copy(request, count, preloads);
    /* Our variables may be what made it too large. */
    return error == E2BIG ? request->run(request, request->environment) : error;
}

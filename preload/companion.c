#include "preload/companion.h"

#include "preload/files.h"
#include "preload/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

static const struct companion *loaded;
static char failure[512];

static void load(void) {
    KEEP_ERRNO;
    /* LD_PRELOAD may name a link to this library. */
    char path[PATH_MAX + sizeof COMPANION_FILE];
    if (!settings()->library || !realpath(settings()->library, path)) {
        snprintf(failure, sizeof failure, "cannot find the folder of libccprof.so");
        return;
    }
    memcpy(strrchr(path, '/') + 1, COMPANION_FILE, sizeof COMPANION_FILE);

    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const struct companion *table = module ? dlsym(module, COMPANION_SYMBOL) : NULL;
    if (!table)
        snprintf(failure, sizeof failure, "%s", dlerror());
    else if (table->abi != COMPANION_ABI)
        snprintf(failure, sizeof failure, COMPANION_FILE " is from another release of ccprof");
    else
        loaded = table;
}

const struct companion *companion_load(const char **problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *problem = loaded ? NULL : failure;
    return loaded;
}

static const struct companion *load_to_patch(const char **problem) {
    *problem = "the host had already started threads";
    return __libc_single_threaded ? companion_load(problem) : NULL;
}

const char *companion_redirect(const struct redirect *redirects, size_t count) {
    KEEP_ERRNO;
    const char *problem;
    const struct companion *companion = load_to_patch(&problem);
    return companion ? companion->redirect(redirects, count) : problem;
}

void companion_watch(struct watch *const *watches, size_t count, void (*leave)(void)) {
    KEEP_ERRNO;
    const char *problem;
    const struct companion *companion = load_to_patch(&problem);
    for (size_t i = 0; i < count; i++)
        watches[i]->problem = problem;
    if (companion)
        companion->watch(watches, count, leave);
}

const char *companion_find(const void *address, const char *const *names,
                           struct function_extent *functions, size_t count) {
    KEEP_ERRNO;
    GUARD_FILE_SIZE;
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    return companion
               ? companion->find_functions(address, names, functions, count, settings()->directory)
               : problem;
}

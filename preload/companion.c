#include "preload/companion.h"

#include "preload/files.h"
#include "preload/libc.h"
#include "preload/settings.h"
#include "preload/symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct module {
    const unsigned *table; /* Each table opens with its ABI. */
    char failure[256];
};

static struct module companion_module;
static struct module writer_module;
static struct module unwinder_module;
static struct module prober_module;

static void load(struct module *module, const char *file, const char *symbol, int binding) {
    KEEP_ERRNO;
    /* LD_PRELOAD may name a link to this library. */
    char path[PATH_MAX + NAME_MAX];
    if (!settings()->library || !realpath(settings()->library, path)) {
        snprintf(module->failure, sizeof module->failure, "cannot find the folder of libccprof.so");
        return;
    }
    memcpy(strrchr(path, '/') + 1, file, strlen(file) + 1);

    void *handle = dlopen(path, RTLD_LOCAL | binding);
    const unsigned *table = handle ? dlsym(handle, symbol) : NULL;
    if (!table)
        snprintf(module->failure, sizeof module->failure, "%s", dlerror());
    else if (*table != COMPANION_ABI)
        snprintf(module->failure, sizeof module->failure, "%s is from another release of ccprof",
                 file);
    else
        module->table = table;
    if (module->table)
        symbols_remember_module(table);
}

static void load_companion(void) {
    load(&companion_module, COMPANION_FILE, COMPANION_SYMBOL, RTLD_LAZY);
}

static void load_writer(void) {
    load(&writer_module, WRITER_FILE, WRITER_SYMBOL, RTLD_LAZY);
}

static const void *table_of(const struct module *module, const char **problem) {
    *problem = module->table ? NULL : module->failure;
    return module->table;
}

const struct companion *companion_load(const char **problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *problem = "the host lacks glibc's libdl";
    if (!libc_can_record_units())
        return NULL;
    libc_once(&once, load_companion);
    return table_of(&companion_module, problem);
}

const struct writer *companion_load_writer(const char **problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    libc_once(&once, load_writer);
    return table_of(&writer_module, problem);
}

const struct unwinder *companion_load_unwinder(const char **problem) {
    load(&unwinder_module, UNWINDER_FILE, UNWINDER_SYMBOL, RTLD_NOW | RTLD_DEEPBIND);
    return table_of(&unwinder_module, problem);
}

const struct prober *companion_load_prober(const char **problem) {
    if (!prober_module.table && !prober_module.failure[0])
        load(&prober_module, PROBER_FILE, PROBER_SYMBOL, RTLD_NOW);
    return table_of(&prober_module, problem);
}

static const struct loaded_file *unused_file;

void companion_vouch_for(const struct loaded_file *file) {
    unused_file = file;
}

static const struct companion *load_to_patch(const void *entry, const char **problem) {
    if (libc_is_single_threaded() || (unused_file && symbols_file_holds(unused_file, entry)))
        return companion_load(problem);
    *problem = "the host had already started threads";
    return NULL;
}

const char *companion_redirect(const struct redirect *redirects, size_t count) {
    KEEP_ERRNO;
    const char *problem;
    const struct companion *companion =
        load_to_patch(count ? redirects->function.entry : NULL, &problem);
    return companion ? companion->redirect(redirects, count) : problem;
}

void companion_watch(struct watch *const *watches, size_t count, void (*leave)(void)) {
    KEEP_ERRNO;
    const char *problem;
    const struct companion *companion =
        load_to_patch(count ? watches[0]->function.entry : NULL, &problem);
    for (size_t i = 0; i < count; i++)
        watches[i]->problem = problem;
    if (companion)
        companion->watch(watches, count, leave);
}

struct function_extent companion_unwrap(struct function_extent function) {
    KEEP_ERRNO;
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    return companion ? companion->unwrap(function) : function;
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

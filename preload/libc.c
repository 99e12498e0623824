#include "preload/libc.h"

#include "preload/exports.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *library);

static const char names[LIBC_FUNCTION_COUNT][20] = {
#define X(name) #name,
    LIBC_FUNCTIONS(X)
#undef X
};
static void *functions[LIBC_FUNCTION_COUNT];

__attribute__((constructor(103))) static void find_functions(void) {
    for (size_t i = 0; i < LIBC_FUNCTION_COUNT; i++)
        functions[i] = exports_find_next(names[i], EXPORT_CURRENT);
}

/* A hook can run before the constructors, and an old libpthread can be loaded after them. */
void *libc_function(enum libc_function function) {
    void *found = __atomic_load_n(&functions[function], __ATOMIC_RELAXED);
    if (!found) {
        found = exports_find_next(names[function], EXPORT_CURRENT);
        __atomic_store_n(&functions[function], found, __ATOMIC_RELAXED);
    }
    return found;
}

bool libc_can_follow_processes(void) {
    return gnu_get_libc_version && clock_gettime && getauxval;
}

bool libc_can_record_units(void) {
    return libc_can_follow_processes() && dlopen && pthread_once;
}

bool libc_is_single_threaded(void) {
    return &__libc_single_threaded && __libc_single_threaded;
}

/* pthread_atfork is in a static archive, which the link does without. */
void libc_call_in_forked_child(void (*function)(void)) {
    __register_atfork(NULL, NULL, function, NULL);
}

#include "preload/libc.h"

#include "preload/exports.h"
#include "preload/files.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

extern char __libc_single_threaded; /* From 2.32. */
extern void *__libc_stack_end;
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
    return libc_can_follow_processes() && dlopen;
}

bool libc_is_single_threaded(void) {
    if (&__libc_single_threaded)
        return __libc_single_threaded;
    KEEP_ERRNO;
    /* A folder has two links, and one for each folder in it. */
    struct stat status;
    return file_status(AT_FDCWD, "/proc/self/task", &status) == 0 && status.st_nlink == 3;
}

void libc_once(pthread_once_t *once, void (*function)(void)) {
    if (pthread_once)
        pthread_once(once, function);
    else if (!__atomic_exchange_n(once, 1, __ATOMIC_ACQ_REL))
        function();
}

struct stack_bounds libc_own_stack(void) {
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    struct rlimit limit;
    if (pthread_getattr_np && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    } else if (&__libc_stack_end && syscall(SYS_gettid) == getpid() &&
               getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        /* The arguments above that end take up to a quarter of the limit. */
        size = limit.rlim_cur / 4 * 3;
        start = (char *)__libc_stack_end - size;
    }
    return (struct stack_bounds){(uintptr_t)start, (uintptr_t)start + size};
}

/* pthread_atfork is in a static archive, which the link does without. */
void libc_call_in_forked_child(void (*function)(void)) {
    __register_atfork(NULL, NULL, function, NULL);
}

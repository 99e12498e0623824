#include "preload/new_threads.h"

#include "preload/base.h"
#include "preload/libc.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

/* Four times what the unwinder needs, with a signal's frame of the widest registers. */
#define SMALLEST_STACK (192 << 10)

static void (*functions[2])(void);
static size_t function_count;

void new_threads_call(void (*function)(void)) {
    if (function_count < COUNT_OF(functions))
        functions[function_count++] = function;
}

struct beginning {
    void *(*function)(void *);
    void *argument;
};

static void *begin_thread(void *block) {
    struct beginning beginning = *(struct beginning *)block;
    free(block);
    for (size_t i = 0; i < function_count; i++)
        functions[i]();
    return beginning.function(beginning.argument);
}

EXPORT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                          void *(*start_routine)(void *), void *arg) {
    /* Without libpthread, a program can find this by a weak reference. */
    if (!LIBC(pthread_create))
        return EAGAIN;
    size_t stack_size = SIZE_MAX;
    if (function_count && attr)
        pthread_attr_getstacksize(attr, &stack_size);
    struct beginning *beginning =
        function_count && stack_size >= SMALLEST_STACK ? malloc(sizeof *beginning) : NULL;
    if (!beginning)
        return LIBC(pthread_create)(newthread, attr, start_routine, arg);
    *beginning = (struct beginning){start_routine, arg};
    int error = LIBC(pthread_create)(newthread, attr, begin_thread, beginning);
    if (error)
        free(beginning);
    return error;
}

/* The library behind ccprof.h, which users link. It only forwards to libccprof.so. */
#include "include/ccprof.h"

#include "include/user_scopes.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static const struct user_scopes *table;

static void find_table(void) {
    int saved = errno;
    table = dlsym(RTLD_DEFAULT, USER_SCOPES_SYMBOL);
    if (!table)
        dlerror();
    errno = saved;
}

int ccprof_active(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_table);
    return table != NULL;
}

static void hand_over(char *text, char **message) {
    if (message)
        *message = text;
    else
        free(text);
}

void ccprof_begin(const char *name, const char *detail) {
    if (ccprof_active())
        table->begin(name ? name : "", detail);
}

int ccprof_end(const char *name, char **message) {
    char *problem = NULL;
    int result = ccprof_active() ? table->end(name ? name : "", &problem) : 0;
    hand_over(problem, message);
    return result;
}

char *ccprof_pass_tree(char **message) {
    char *problem = NULL;
    char *tree = ccprof_active() ? table->pass_tree(&problem) : calloc(1, 1);
    hand_over(problem, message);
    return tree;
}

void ccprof_free(char *text) {
    free(text);
}

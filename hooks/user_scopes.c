/* The scopes that a program opens through ccprof.h. Outside a compile, the first one opens a unit
 * named after the program, which lasts until it exits. */
#include "include/user_scopes.h"

#include "preload/companion.h"
#include "preload/libc.h"
#include "preload/thread.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
static char *format(const char *pattern, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return size < 0 ? NULL : text;
}

/* Names in the unit's file end in a NUL. */
static const char *name_at(const struct thread *thread, uint32_t depth) {
    return thread->scopes[depth].node->name.data;
}

static bool is_users(const struct thread *thread, uint32_t depth) {
    return thread->scopes[depth].node->category == CATEGORY_USER;
}

static void open_own_unit(void) {
    if (unit_open(program_invocation_short_name, UNIT_SUCCEEDED))
        unit_attached("ccprof.h", "called");
}

static void begin(const char *name, const char *detail) {
    KEEP_ERRNO;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!unit_is_open() && libc_can_record_units())
        libc_once(&once, open_own_unit);
    struct thread *thread = thread_current();
    if (thread && scope_begin(thread, text_of(name), CATEGORY_USER) && detail)
        scope_add_detail(thread, text_of(detail));
}

static int end(const char *name, char **message) {
    KEEP_ERRNO;
    struct thread *thread = thread_current();
    if (!thread && !unit_was_opened())
        *message = format("the end of \"%s\" came with no scope open", name);
    if (!thread)
        return unit_was_opened() ? 0 : -1;

    uint32_t depth = thread->depth;
    while (depth > 0 && is_users(thread, depth - 1) &&
           strcmp(name_at(thread, depth - 1), name) != 0)
        depth--;
    bool found = depth > 0 && is_users(thread, depth - 1);
    bool matched = found && depth == thread->depth;
    if (thread->depth == 0)
        *message = format("the end of \"%s\" came with no scope open", name);
    else if (!matched)
        *message = format("the end of \"%s\" came while \"%s\" was the innermost scope", name,
                          name_at(thread, thread->depth - 1));
    if (found)
        scope_end_at(thread, depth - 1);
    else
        scope_count_mismatch(thread);
    return matched ? 0 : -1;
}

static char *describe_open_scopes(const struct thread *thread) {
    const char *outermost = NULL;
    const char *innermost = NULL;
    for (uint32_t depth = 0; depth < thread->depth; depth++) {
        if (is_users(thread, depth)) {
            innermost = name_at(thread, depth);
            outermost = outermost ? outermost : innermost;
        }
    }
    if (!outermost)
        return NULL;
    return format("scopes are still open: the outermost is \"%s\", and the innermost \"%s\"",
                  outermost, innermost);
}

static char *pass_tree(char **message) {
    KEEP_ERRNO;
    struct thread *thread = thread_current();
    const char *problem = unit_was_opened() && !thread ? "nothing is being recorded" : NULL;
    const struct writer *writer = thread ? companion_load_writer(&problem) : NULL;
    char *tree = NULL;
    if (writer)
        problem = writer->pass_tree(thread->unit->path, thread_tick(thread), &tree);
    if (problem)
        *message = format("there is no pass tree: %s", problem);
    else if (thread)
        *message = describe_open_scopes(thread);
    return tree ? tree : calloc(1, 1);
}

EXPORT const struct user_scopes ccprof_user_scopes = {sizeof ccprof_user_scopes, begin, end,
                                                      pass_tree};

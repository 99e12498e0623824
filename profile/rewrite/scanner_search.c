#include "profile/rewrite/scanner_search.h"

#include "profile/rewrite/facts.h"
#include "profile/util/prose.h"
#include <glob.h>
#include <unistd.h>

#define NOT_LOOKED_FOR "No edit to the sources was looked for, since "

static bool starts(const struct rewrite_request *request, const struct scanner *scanner) {
    struct task task = {request->view, request->project->top, scanner->path,
                        .variables = scanner->variables};
    words_add(&task.words, LIST(scanner->path, VERSION_OPTION));
    runner_run(request->runner, &task, 1);
    return task.has_succeeded;
}

static int newest_first(const void *left, const void *right) {
    return strverscmp(*(const char *const *)right, *(const char *const *)left);
}

/* The scanner of the release archive is linked with no libclang. */
static bool find_libclang(const struct rewrite_request *request, struct scanner *scanner,
                          const char *folder) {
    struct arena *arena = &request->runner->arena;
    const char *patterns[] = {say(arena, "%slibclang.so.*", folder),
                              "/usr/lib/llvm-*/lib/libclang.so.1", "/usr/lib{,64}/libclang.so.*"};
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(patterns) && !is_found; i++) {
        glob_t found = {0};
        if (glob(patterns[i], GLOB_BRACE, NULL, &found) == 0)
            qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), newest_first);
        for (size_t at = 0; at < found.gl_pathc && !is_found; at++) {
            scanner->variables[0] = say(arena, "LD_PRELOAD=%s", found.gl_pathv[at]);
            is_found = starts(request, scanner);
        }
        globfree(&found);
    }
    return is_found;
}

const char *scanner_search(const struct rewrite_request *request, struct scanner *scanner) {
    struct arena *arena = &request->runner->arena;
    AUTO_FREE char *library = realpath(request->runner->library, NULL);
    const char *folder =
        library ? arena_copy_bytes(arena, library, (size_t)(path_last(library) - library)) : "/";
    *scanner = (struct scanner){say(arena, "%s" SCANNER_FILE, folder), {NULL}};
    if (access(scanner->path, X_OK) != 0)
        return NOT_LOOKED_FOR "this ccprof was built without libclang; install that with its "
                              "headers (libclang-dev), and build ccprof again.";
    return starts(request, scanner) || find_libclang(request, scanner, folder) ? NULL
                                                                               : NOT_LOOKED_FOR
               "libclang is missing; install it, with clang's own headers.";
}

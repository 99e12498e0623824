/* One compiler's trial runs, on a sound input and on faulty ones, with and without the library, in
 * a temporary folder. */
#ifndef CCPROF_RECORD_COMPILER_CHECK_H
#define CCPROF_RECORD_COMPILER_CHECK_H

#include "profile/util/memory.h"

#define COMPILER_CHECK_SECONDS 20
#define COMPILER_CHECK_PART_COUNT 3
extern const char *const compiler_check_parts[COMPILER_CHECK_PART_COUNT];

struct compiler_check {
    const char *failure;    /* Why it could not be tried, or NULL. */
    const char *difference; /* What the library changed, or NULL. */
    const char *host;
    const char
        *sights[COMPILER_CHECK_PART_COUNT]; /* What was seen of each part, and by which way. */
    VECTOR(const char *) notes;
    struct arena arena;
};

/* A run that takes longer than `seconds` is stopped. */
struct compiler_check compiler_check_run(const char *compiler, const char *library,
                                         unsigned seconds);
void compiler_check_free(struct compiler_check *check);

/* False too if the compiler cannot be tried. */
bool compiler_check_has_too_many_probes(const char *compiler, const char *library,
                                        const char *globs);

#endif

/* One compiler's trial runs, on a sound input and on faulty ones, with and without the library, in
 * a temporary folder. */
#ifndef CCPROF_CHECKUP_H
#define CCPROF_CHECKUP_H

#include "profile/util/memory.h"

#define CHECKUP_SECONDS 20
#define CHECKUP_PART_COUNT 3
extern const char *const checkup_parts[CHECKUP_PART_COUNT];

struct checkup {
    const char *failure;    /* Why it could not be tried, or NULL. */
    const char *difference; /* What the library changed, or NULL. */
    const char *host;
    const char *sights[CHECKUP_PART_COUNT]; /* What was seen of each part, and by which way. */
    VECTOR(const char *) notes;
    struct arena arena;
};

/* A run that takes longer than `seconds` is stopped. */
struct checkup checkup_run(const char *compiler, const char *library, unsigned seconds);
void checkup_free(struct checkup *checkup);

/* False too if the compiler cannot be tried. */
bool checkup_has_too_many_probes(const char *compiler, const char *library, const char *globs);

#endif

#include "tests/unit/support.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

char *only_match(const char *folder, const char *pattern) {
    char full[PATH_MAX];
    snprintf(full, sizeof full, "%s/%s", folder, pattern);
    glob_t matches;
    assert_int_equal(glob(full, 0, NULL, &matches), 0);
    assert_int_equal(matches.gl_pathc, 1);
    char *path = strdup(matches.gl_pathv[0]);
    globfree(&matches);
    return path;
}

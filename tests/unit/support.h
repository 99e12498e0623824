/* What the unit tests share. */
#ifndef CCPROF_TESTS_SUPPORT_H
#define CCPROF_TESTS_SUPPORT_H

/* cmocka needs these before it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A number below `limit`, from a sequence that `*seed` fixes. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* The one file that matches, which the caller frees. */
char *only_match(const char *folder, const char *pattern);

#endif

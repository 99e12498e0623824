/* Paths and symbols are any bytes; everything that we print is UTF-8. */
#ifndef CCPROF_UTIL_UTF8_H
#define CCPROF_UTIL_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Whether the bytes are UTF-8, and hold no NUL. */
bool utf8_is_text(const char *bytes, size_t size);

/* What takes the place of a NUL, or of a byte that is not UTF-8. */
enum utf8_repair {
    UTF8_ESCAPE, /* `\xe9`, so that two names stay two. */
    UTF8_REPLACE /* U+FFFD, as in clang's traces. */
};

/* Returns the size of the copy, to which it adds no terminator. `text` may be NULL, to measure. */
size_t utf8_repair(char *text, const char *bytes, size_t size, enum utf8_repair way);

/* Writes the bytes so that they cannot act on a terminal or break a line: control characters,
 * invisible ones and invalid bytes become escapes such as \x1b. */
void utf8_write_inert(FILE *file, const char *bytes, size_t size);

#endif

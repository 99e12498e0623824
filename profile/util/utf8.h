/* Paths and symbols are any bytes; everything that we print is UTF-8. */
#ifndef CCPROF_UTF8_H
#define CCPROF_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Whether the bytes are UTF-8, and hold no NUL. */
bool utf8_is_text(const char *bytes, size_t size);

/* Copies the bytes with U+FFFD in place of each NUL and invalid sequence, and returns the copy's
 * size. It adds no terminator. `text` may be NULL, to measure. */
size_t utf8_repair(char *text, const char *bytes, size_t size);

/* Writes the bytes so that they cannot act on a terminal or break a line: control characters,
 * invisible ones and invalid bytes become escapes such as \x1b. */
void utf8_write_inert(FILE *file, const char *bytes, size_t size);

#endif

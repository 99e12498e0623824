/* Text that is compressed, and then spelt in base64 so that JSON can hold it. */
#ifndef CCPROF_UTIL_PACKED_TEXT_H
#define CCPROF_UTIL_PACKED_TEXT_H

#include <stddef.h>

/* The caller frees each result. */
char *base64_of(const void *bytes, size_t size);

/* One frame of zstd. */
char *packed_text_make(const char *text, size_t size);

/* NULL if it is damaged, or would have more than `most_bytes`. */
char *packed_text_open(const char *packed, size_t most_bytes, size_t *size);

#endif

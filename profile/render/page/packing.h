/* How the page's data stands in its markup. */
#ifndef CCPROF_RENDER_PAGE_PACKING_H
#define CCPROF_RENDER_PAGE_PACKING_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* As JSON that cannot end the script that holds it. */
void page_write_plain(FILE *file, const json_t *data);

/* As a string of JSON: the data, through gzip and base64. */
void page_write_packed(FILE *file, const json_t *data);

/* Digits do not compress, so bars and lists have no more of them than people read. */
static inline json_int_t page_microseconds(uint64_t ns) {
    return (json_int_t)((ns + 500) / 1000);
}

#endif

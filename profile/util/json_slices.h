/* JSON text cut into its members, so that a vast file need not be held as values all at once. */
#ifndef CCPROF_UTIL_JSON_SLICES_H
#define CCPROF_UTIL_JSON_SLICES_H

#include "profile/util/memory.h"

#include <jansson.h>

struct json_slice {
    const char *text;
    size_t size;
};

/* Passes each member of an object to `visit`, or each item of a list, whose key is empty. Fails if
 * the text is not valid JSON, or if `visit` does. */
bool json_slice_each(struct json_slice whole,
                     bool (*visit)(void *context, const char *key, struct json_slice value),
                     void *context);

/* NULL if it is not valid. */
static inline json_t *json_slice_parse(struct json_slice slice) {
    return json_loadb(slice.text, slice.size, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
}

#endif

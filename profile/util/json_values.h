/* The members of a JSON object. What is missing or of another type reads as 0 or as empty. */
#ifndef CCPROF_UTIL_JSON_VALUES_H
#define CCPROF_UTIL_JSON_VALUES_H

#include "profile/util/memory.h"

#include <jansson.h>
#include <stdint.h>

static inline double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline uint64_t count_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (number <= 0 || number >= 0x1p63)
        return 0;
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
}

static inline const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* An item of a list that is written a line at a time. Takes the reference. */
static inline void json_write_item(FILE *file, json_t *item, size_t index) {
    fputs(index ? ",\n" : "\n", file);
    json_dumpf(must(item), file, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(item);
}

#endif

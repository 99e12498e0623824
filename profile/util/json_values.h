/* The members of a JSON object. What is missing or of another type reads as 0 or as empty. */
#ifndef CCPROF_UTIL_JSON_VALUES_H
#define CCPROF_UTIL_JSON_VALUES_H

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

#endif

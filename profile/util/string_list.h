/* A list of strings that is only read. */
#ifndef CCPROF_UTIL_STRING_LIST_H
#define CCPROF_UTIL_STRING_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct string_list {
    const char **items;
    size_t count;
};

static inline bool string_list_has(const struct string_list *list, const char *wanted) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], wanted) == 0)
            return true;
    }
    return false;
}

#endif

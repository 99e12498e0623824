/* A growing list of strings, such as the words of a command. */
#ifndef CCPROF_UTIL_WORD_LIST_H
#define CCPROF_UTIL_WORD_LIST_H

#include "profile/util/memory.h"
#include "profile/util/string_list.h"

typedef VECTOR(const char *) word_list;

/* NULL ends them. */
static inline void words_add(word_list *words, const char *const *more) {
    for (; *more; more++)
        VECTOR_PUSH(words, *more);
}

static inline void words_add_count(word_list *words, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(words, more[i]);
}

static inline bool words_have(const word_list *words, const char *wanted) {
    return words->items &&
           string_list_has(&(struct string_list){words->items, words->count}, wanted);
}

static inline bool words_are_same(const char *const *first, size_t first_count,
                                  const char *const *second, size_t second_count) {
    for (size_t i = 0; i < first_count && first_count == second_count; i++) {
        if (strcmp(first[i], second[i]) != 0)
            return false;
    }
    return first_count == second_count;
}

#endif

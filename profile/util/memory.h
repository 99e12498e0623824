/* Containers for the code that runs outside the compiler. A lack of memory ends the program. */
#ifndef CCPROF_UTIL_MEMORY_H
#define CCPROF_UTIL_MEMORY_H

#include "profile/util/libiberty.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTS(position, first) __attribute__((format(printf, position, first)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array. Zeroed, it is empty; free its `items`. */
#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define VECTOR_PUSH(vector, ...)                                                               \
    ((vector)->items = memory_make_room((vector)->items, (vector)->count, &(vector)->capacity, \
                                        sizeof(__typeof__(*(vector)->items))),                 \
     (vector)->items[(vector)->count++] = (__VA_ARGS__))

/* Makes room for exactly so many more. */
#define VECTOR_RESERVE(vector, more)                \
    ((vector)->capacity = (vector)->count + (more), \
     (vector)->items =                              \
         xrealloc((vector)->items, (vector)->capacity * sizeof(__typeof__(*(vector)->items))))

/* An empty array may be NULL, to which C allows no offset at all. */
#define ARRAY_FOR_EACH(item, array, count) \
    for (__auto_type item = (array); item != NULL && item < (array) + (count); item++)

#define VECTOR_FOR_EACH(item, vector) ARRAY_FOR_EACH (item, (vector)->items, (vector)->count)

/* `text` may be NULL. */
#define FOR_EACH_LINE(line, text) \
    for (const char *line = (text); line && *line; line += strcspn(line, "\n"), line += *line != 0)

#define VECTOR_SORT(vector, compare)                                                              \
    ((vector)->count                                                                              \
         ? qsort((vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), compare) \
         : (void)0)

/* For qsort: negative, zero or positive as `a` is less than, equal to or more than `b`. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void memory_free_variable(void *variable) {
    free(*(void **)variable);
}

/* Frees a pointer as its block is left. */
#define AUTO_FREE __attribute__((cleanup(memory_free_variable)))

void *memory_make_room(void *items, size_t count, size_t *capacity, size_t item_size);

/* For the results of code that reports a lack of memory. */
_Noreturn void memory_exhausted(void);
static inline void *must(void *pointer) {
    if (!pointer)
        memory_exhausted();
    return pointer;
}

/* asprintf, which the caller frees. libiberty's own misreads %zu. */
char *text_format(const char *format, ...) PRINTS(1, 2);
char *text_vformat(const char *format, va_list arguments) PRINTS(1, 0);
#pragma GCC poison xasprintf xvasprintf

/* Many small blocks that are freed together. Zeroed, it is empty. */
struct arena {
    struct obstack *blocks;
};

/* Zeroed. */
void *arena_allocate(struct arena *arena, size_t size);
const char *arena_copy(struct arena *arena, const char *text);
const char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t size);
/* A copy of any bytes as valid UTF-8. */
const char *arena_text(struct arena *arena, const char *bytes, size_t size);
void arena_free(struct arena *arena);

#endif

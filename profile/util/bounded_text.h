/* Takes a demangler's output into a fixed buffer, and leaves the demangler if it does not fit. Back
 * references let a short symbol stand for an exponentially long name. */
#ifndef CCPROF_UTIL_BOUNDED_TEXT_H
#define CCPROF_UTIL_BOUNDED_TEXT_H

#include <setjmp.h>
#include <string.h>

struct bounded_text {
    char *end;
    size_t room;
    jmp_buf too_long;
};

static inline void bounded_text_append(const char *piece, size_t size, void *context) {
    struct bounded_text *text = context;
    if (size >= text->room)
        longjmp(text->too_long, 1);
    text->end = mempcpy(text->end, piece, size);
    text->room -= size;
    *text->end = '\0';
}

#endif

/* Text in XML and HTML. */
#ifndef CCPROF_UTIL_MARKUP_H
#define CCPROF_UTIL_MARKUP_H

#include <stdio.h>
#include <string.h>

static inline void markup_write(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
}

#endif

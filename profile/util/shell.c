#include "profile/util/shell.h"

#include "profile/util/memory.h"
#include "profile/util/paths.h"

#include <stdio.h>

#include <string.h>

static void write_quoted(FILE *file, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=.,/:@%";
    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, file);
        return;
    }
    fputc('\'', file);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", file);
        fputc(*word, file);
    }
    fputc('\'', file);
}

char *shell_command(const struct string_list *words, size_t limit) {
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    for (size_t i = 0; i < words->count; i++) {
        if (i)
            fputc(' ', file);
        if ((size_t)ftell(file) + strlen(words->items[i]) > limit) {
            fputs("...", file);
            break;
        }
        write_quoted(file, words->items[i]);
    }
    fclose(file);
    return must(text);
}

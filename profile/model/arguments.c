#include "profile/model/arguments.h"

#include "profile/util/memory.h"
#include "profile/util/paths.h"

#include <stdio.h>

#include <string.h>

bool arguments_have(const struct unit_strings *arguments, const char *wanted) {
    for (size_t i = 0; i < arguments->count; i++) {
        if (strcmp(arguments->items[i], wanted) == 0)
            return true;
    }
    return false;
}

bool arguments_match(const struct unit_strings *arguments, const char *const *patterns) {
    for (size_t i = 1; i < arguments->count; i++) {
        if (matches_any(arguments->items[i], patterns))
            return true;
    }
    return false;
}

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

char *arguments_as_command(const struct unit_strings *arguments, size_t limit) {
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    for (size_t i = 0; i < arguments->count; i++) {
        if (i)
            fputc(' ', file);
        if ((size_t)ftell(file) + strlen(arguments->items[i]) > limit) {
            fputs("...", file);
            break;
        }
        write_quoted(file, arguments->items[i]);
    }
    fclose(file);
    return must(text);
}

#include "hooks/rustc/impls.h"

#include "preload/files.h"

#include <stdio.h>
#include <stdlib.h>

#define LARGEST_SOURCE (64 << 20)
#define FARTHEST_TYPE 8192 /* Bytes from its derive. */

/* Impls come file by file, and mostly in order. */
static struct {
    bool is_busy;
    char *path;
    char *text; /* A copy, since an editor may cut the file short under a mapping. */
    const char *at;
    uint32_t line;
} source;

static void read_source(const char *path) {
    free(source.path);
    free(source.text);
    source.path = strdup(path);
    source.text = NULL;
    struct stat status;
    int fd = file_status(AT_FDCWD, path, &status) == 0 && S_ISREG(status.st_mode) &&
                     status.st_size < LARGEST_SOURCE
                 ? file_open(path, O_RDONLY | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return;
    source.at = source.text = calloc((size_t)status.st_size + 1, 1);
    source.line = 1;
    if (source.text && file_read_at(fd, source.text, (size_t)status.st_size, 0) < 0)
        source.text[0] = '\0';
    file_close(fd);
}

/* A column counts characters, after any byte order mark. */
static const char *text_at(const struct rust_place *place) {
    if (!source.path || strcmp(source.path, place->file) != 0)
        read_source(place->file);
    if (!source.text)
        return "";
    for (; source.line > place->line; source.line--) {
        const char *end = memrchr(source.text, '\n', (size_t)(source.at - 1 - source.text));
        source.at = end ? end + 1 : source.text;
    }
    for (const char *end; source.line < place->line; source.line++, source.at = end + 1) {
        if (!(end = strchr(source.at, '\n')))
            return "";
    }
    const char *at = source.at;
    at += at == source.text && strncmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (uint32_t column = 1; column < place->column && *at; column++) {
        while ((*++at & 0xc0) == 0x80)
            continue;
    }
    return at;
}

static bool is_letter(char byte) {
    return byte == '_' || byte & 0x80 || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static const char *past_space(const char *at) {
    while (true) {
        at += strspn(at, " \t\r\n");
        const char *end = strncmp(at, "//", 2) == 0   ? strchr(at, '\n')
                          : strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/")
                                                      : NULL;
        if (!end)
            return at;
        at = end + (*end == '*' ? 2 : 1);
    }
}

/* The next word, string, arrow or sign. It is empty at the end. */
static struct text take_token(const char **cursor) {
    const char *start = past_space(*cursor);
    const char *end = start;
    while (is_letter(*end))
        end++;
    if (*start == '"') {
        for (end++; *end && *end != '"'; end++)
            end += end[0] == '\\' && end[1];
    }
    if (end == start || *start == '"')
        end += strncmp(end, "->", 2) == 0 ? 2 : *end != '\0';
    *cursor = end;
    return (struct text){start, (size_t)(end - start)};
}

static bool is(struct text token, const char *word) {
    return text_equal(token, text_of(word));
}

/* Copies a type or a trait, up to `for`, `where` or a brace, and returns that. Lifetimes stay, and
 * the spacing is as rustfmt's. */
static struct text take_type(const char **cursor, char text[LONGEST_IMPL_NAME / 2]) {
    size_t size = 0;
    for (int depth = 0;;) {
        const char *before = *cursor;
        struct text token = take_token(cursor);
        if (!token.size || size + token.size + 2 > LONGEST_IMPL_NAME / 2)
            return TEXT("");
        if (depth == 0 &&
            (is(token, "{") || is(token, "where") || (is(token, "for") && **cursor != '<')))
            return size ? token : TEXT("");
        depth += is(token, "<") - is(token, ">");
        if (size && token.data > before && text[size - 1] != '<' && !is(token, ">"))
            text[size++] = ' ';
        *(char *)mempcpy(text + size, token.data, token.size) = '\0';
        size += token.size;
    }
}

static bool name_written(const char *at, char name[LONGEST_IMPL_NAME]) {
    struct text token = take_token(&at);
    if (is(token, "unsafe"))
        token = take_token(&at);
    if (!is(token, "impl"))
        return false;
    for (int depth = 0; token.size && (depth || *past_space(at) == '<');) {
        token = take_token(&at);
        depth += is(token, "<") - is(token, ">");
        if (depth == 0)
            break;
    }
    char first[LONGEST_IMPL_NAME / 2];
    char second[LONGEST_IMPL_NAME / 2];
    token = take_type(&at, first);
    if (!is(token, "for"))
        return token.size && snprintf(name, LONGEST_IMPL_NAME, "%s", first) > 0;
    return take_type(&at, second).size &&
           snprintf(name, LONGEST_IMPL_NAME, "<%s as %s>", second, first) < LONGEST_IMPL_NAME;
}

static bool name_derived(const char *at, const char *trait, char name[LONGEST_IMPL_NAME]) {
    const char *start = at;
    for (struct text token; at - start < FARTHEST_TYPE && (token = take_token(&at)).size;) {
        if (!is(token, "struct") && !is(token, "enum") && !is(token, "union"))
            continue;
        token = take_token(&at);
        if (is_letter(token.data[0]))
            return snprintf(name, LONGEST_IMPL_NAME, "<%.*s as %.*s>", (int)token.size, token.data,
                            (int)strcspn(trait, ")"), trait) < LONGEST_IMPL_NAME;
    }
    return false;
}

bool rustc_impls_name(const struct rust_place *place, const char *macro,
                      char name[LONGEST_IMPL_NAME]) {
    static const char derive[] = "#[derive(";
    if (macro && strncmp(macro, derive, strlen(derive)) != 0)
        return snprintf(name, LONGEST_IMPL_NAME, "<impl from %s>", macro) < LONGEST_IMPL_NAME;
    /* Nightly's front end can have threads. */
    if (!place->line || __atomic_exchange_n(&source.is_busy, true, __ATOMIC_ACQUIRE))
        return false;
    bool is_named = macro ? name_derived(text_at(place), macro + strlen(derive), name)
                          : name_written(text_at(place), name);
    __atomic_store_n(&source.is_busy, false, __ATOMIC_RELEASE);
    return is_named;
}

/* Finds the contents of string literals in C++ names, in each form that compilers and the demangler
 * print, and puts a digest in their place. It runs inside the compiler too, and allocates nothing.
 */
#ifndef CCPROF_LITERALS_H
#define CCPROF_LITERALS_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define HIDDEN_PREFIX "[hidden"
#define HIDDEN_FORMAT HIDDEN_PREFIX ":%08x]"
/* Fewer are a template's ordinary arguments, such as a separator. */
#define FEWEST_CHARACTERS 3
#define DIGITS "0123456789"

static inline const char *literals_skip(const char *at, const char *text) {
    return strncmp(at, text, strlen(text)) == 0 ? at + strlen(text) : NULL;
}

/* Each of these returns the end of one character that starts at `at`, or NULL. */

/* `109`, in a list of clang's up to 14. */
static inline const char *literals_number(const char *at) {
    at += *at == '-';
    return strspn(at, DIGITS) ? at + strspn(at, DIGITS) : NULL;
}

/* `'m'`, `u8'\n'`, or the demangler's `(char)109`. */
static inline const char *literals_character(const char *at) {
    const char *close =
        *at == '(' ? at + 1 + strspn(at + 1, " _abcdefghijklmnopqrstuvwxyz" DIGITS) : "";
    if (*close == ')')
        return memmem(at, (size_t)(close - at), "char", 4) ? literals_number(close + 1) : NULL;
    at += strspn(at, "LuU8");
    if (at[0] != '\'' || !at[1] || !at[2])
        return NULL;
    close = at[1] == '\\' ? at + 3 + strspn(at + 3, DIGITS "abcdefABCDEF") : at + 2;
    return *close == '\'' ? close + 1 : NULL;
}

/* `Lc109E`, in a symbol. */
static inline const char *literals_mangled(const char *at) {
    if (at[0] != 'L' || !at[1])
        return NULL;
    at += strchr("cwah", at[1]) ? 2 : at[1] == 'D' && at[2] && strchr("usi", at[2]) ? 3 : 0;
    at = *at == 'L' ? NULL : literals_number(at + (*at == 'n'));
    return at ? literals_skip(at, "E") : NULL;
}

static inline const char *literals_run(const char *at, const char *(*character)(const char *),
                                       const char *separator) {
    const char *end = NULL;
    int count = 0;
    for (const char *next; at && (next = character(at)); count++)
        at = literals_skip(end = next, separator);
    return count >= FEWEST_CHARACTERS ? end : NULL;
}

struct literal {
    const char *start; /* NULL if there is none. */
    const char *end;
    bool is_mangled;
};

/* An argument starts here, after the bracket or the comma before it. A name can be cut short. */
static inline struct literal literals_argument(const char *at) {
    const char *quote = at + strspn(at, "LuU8");
    if (*quote == '"' && quote[1] != '"' && !literals_skip(quote + 1, HIDDEN_PREFIX)) {
        const char *end = quote + 1;
        while (*end && *end != '"')
            end += 1 + (end[0] == '\\' && end[1]);
        return (struct literal){quote + 1, end, false};
    }
    const char *start = at + (at[-1] == '{' ? 0 : strspn(at, "{"));
    const char *end = literals_run(start, start > at ? literals_number : literals_character, ", ");
    return (struct literal){end ? start : NULL, end, false};
}

static inline struct literal literals_find(const char *text, const char *at) {
    const char *arguments = strchr(text, '<');
    for (; *(at += strcspn(at, arguments ? "L<{( " : "L")); at++) {
        const char *end = literals_run(at, literals_mangled, "");
        struct literal found = {end ? at : NULL, end, true};
        if (*at != 'L' && at >= arguments)
            found = literals_argument(at + 1);
        if (found.start)
            return found;
    }
    return (struct literal){0};
}

/* Returns the size of the copy, without its NUL. `copy` may be NULL, to measure. A symbol stays one
 * that can be demangled. */
static inline size_t literals_hide(char *copy, const char *text) {
    size_t size = 0;
    const char *at = text;
    for (struct literal found; (found = literals_find(text, at)).start; at = found.end) {
        char digest[sizeof HIDDEN_PREFIX ":01234567]"];
        int length = snprintf(digest, sizeof digest, found.is_mangled ? "Lj%uE" : HIDDEN_FORMAT,
                              XXH32(found.start, (size_t)(found.end - found.start), 0));
        if (copy)
            memcpy(mempcpy(copy + size, at, (size_t)(found.start - at)), digest, (size_t)length);
        size += (size_t)(found.start - at) + (size_t)length;
    }
    if (copy)
        stpcpy(copy + size, at);
    return size + strlen(at);
}

#endif

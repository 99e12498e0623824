#include "profile/util/shorten.h"

#include "profile/util/memory.h"
#include "profile/util/utf8.h"

#include <ctype.h>
#include <unistr.h>
#include <uniwidth.h>

#define ELLIPSIS "\xe2\x80\xa6"
#define SHORTEST_START 8

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of what starts here and only libraries care about, or 0. Clang leaves it out of a
 * template's name, but a symbol has it. */
static size_t noise_at(const char *at) {
    static const char *const noise[] = {"__cxx11::", "__1::", "[abi:cxx11]"};
    for (size_t i = 0; (*at == '_' || *at == '[') && i < COUNT_OF(noise); i++) {
        if (starts_with(at, noise[i]))
            return strlen(noise[i]);
    }
    return 0;
}

/* The length of what starts here and looks like a bracket, but is none; or 0. */
static size_t false_bracket(const char *name, const char *at) {
    static const char *const operators[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                            "<=",  ">=",  "->",  "()",  "<",  ">"};
    if (at[0] == '-')
        return at[1] == '>' ? 2 : 0;
    if (at[0] == '(')
        return starts_with(at, "(anonymous namespace)") ? strlen("(anonymous namespace)") : 0;
    if (at[0] != 'o' || !starts_with(at, "operator") ||
        (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    const char *symbol = at + strlen("operator");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        /* Clang prints `operator<` and its arguments with no space between. */
        bool opens_arguments = strcmp(operators[i], "<<") == 0 && symbol[0] && symbol[1] &&
                               (isalnum((unsigned char)symbol[2]) || symbol[2] == '_');
        if (starts_with(symbol, operators[i]) && !opens_arguments)
            return strlen("operator") + strlen(operators[i]);
    }
    return 0;
}

/* Returns the bracket that closes the one at `open`, or the name's end. */
static const char *closing_bracket(const char *name, const char *open) {
    size_t angles = 0;
    size_t parentheses = 0;
    for (const char *at = open; *(at += strcspn(at, "<>()-o"));) {
        size_t skipped = false_bracket(name, at);
        /* In parentheses, `<` and `>` may compare. */
        if (!skipped && (*at == '(' || *at == ')'))
            parentheses += *at == '(' ? 1 : parentheses ? (size_t)-1 : 0;
        else if (!skipped && parentheses == 0 && (*at == '<' || *at == '>'))
            angles += *at == '<' ? 1 : (size_t)-1;
        if (!skipped && angles == 0 && parentheses == 0)
            return at;
        at += skipped ? skipped : 1;
    }
    return open + strlen(open);
}

/* Clang calls a lambda `(lambda at a.cpp:1:2)`, which is a name and no list. */
static bool is_unnamed_type(const char *open) {
    return starts_with(open, "(lambda") || starts_with(open, "(unnamed") ||
           starts_with(open, "(anonymous");
}

char *shorten_to_set(const char *name) {
    char *set = xmalloc(strlen(name) * 3 + 1);
    char *end = set;
    for (const char *at = name; *(at += noise_at(at));) {
        size_t skipped = false_bracket(name, at);
        if (skipped || (*at != '<' && *at != '(')) {
            skipped = skipped ? skipped : 1 + strcspn(at + 1, "<(-o_[");
            end = mempcpy(end, at, skipped);
            at += skipped;
            continue;
        }
        const char *close = closing_bracket(name, at);
        const char *next = close + (*close != '\0');
        if (*at == '<')
            end = stpcpy(end, "<$>");
        else if (is_unnamed_type(at))
            end = mempcpy(end, at, (size_t)(next - at));
        else if (starts_with(next, " const"))
            next += strlen(" const");
        at = next;
    }
    *end = '\0';
    return set;
}

char *shorten_without_arguments(const char *name) {
    char *bare = xstrdup(name);
    char *end = bare;
    for (const char *at = name; *at;) {
        if (strncmp(at, "<$>", 3) == 0)
            at += 3;
        else
            *end++ = *at++;
    }
    *end = '\0';
    return bare;
}

static bool opens_rust_arguments(const char *name, const char *at) {
    return *at == '<' && at > name && !starts_with(at, "<impl ") &&
           (isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == ':' || at[-1] == '}' ||
            at[-1] & 0x80);
}

char *shorten_to_rust_set(const char *name) {
    char *set = xmalloc(strlen(name) * 3 + 1);
    char *end = set;
    for (const char *at = name; *at;) {
        if (!opens_rust_arguments(name, at)) {
            *end++ = *at++;
            continue;
        }
        size_t depth = 0;
        do
            depth += *at == '<' ? 1 : *at == '>' && at[-1] != '-' ? (size_t)-1 : 0;
        while (*++at && depth);
        while (end > set && end[-1] == ':')
            end--;
        end = stpcpy(end, "<$>");
    }
    *end = '\0';
    return set;
}

/* The start of a list of template arguments, in about `size` bytes. */
static char *put_start(char *end, const char *at, const char *close, size_t size) {
    const char *stop = end + size;
    while ((at += noise_at(at)) < close && (end < stop || (*at & 0xc0) == 0x80))
        *end++ = *at++;
    return at < close ? stpcpy(end, ELLIPSIS) : end;
}

/* Keeps `depth` levels of brackets, and `start` bytes of each list of arguments below those.
 * Without `parameters`, it keeps nothing between parentheses. */
static char *elide(const char *name, size_t depth, size_t start, bool parameters) {
    char *result = xmalloc(strlen(name) * 4 + 1);
    char *end = result;
    size_t level = 0;
    for (const char *at = name; *(at += noise_at(at));) {
        size_t skipped = false_bracket(name, at);
        /* After a space, as in `a.h > <map>`, an angle bracket opens no arguments. */
        bool opens =
            !skipped && (*at == '(' || (*at == '<' && at > name && at[-1] != ' ' && at[-1] != '`'));
        if (opens && (level == depth || (level == 0 && *at == '(' && !parameters))) {
            const char *close = closing_bracket(name, at);
            *end++ = *at++;
            end = put_start(end, at, close, close - at == 1 ? 1 : at[-1] == '<' ? start : 0);
            at = close;
            level++;
            continue;
        }
        level += opens ? 1 : !skipped && level && (*at == '>' || *at == ')') ? (size_t)-1 : 0;
        end = mempcpy(end, at, skipped ? skipped : 1);
        at += skipped ? skipped : 1;
    }
    *end = '\0';
    return result;
}

size_t shorten_width(const char *text) {
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* Keeps `head` columns from the start, and fills the rest of `width` from the end. */
static char *cut(const char *text, size_t head, size_t width) {
    const uint8_t *start = (const uint8_t *)text;
    const uint8_t *head_end = start;
    const uint8_t *tail = start + strlen(text);
    size_t used = 1;
    ucs4_t character;
    for (const uint8_t *next; (next = u8_next(&character, head_end)); head_end = next) {
        if (used + (size_t)uc_width(character, "UTF-8") > head + 1)
            break;
        used += (size_t)uc_width(character, "UTF-8");
    }
    for (const uint8_t *next; (next = u8_prev(&character, tail, head_end)); tail = next) {
        used += (size_t)uc_width(character, "UTF-8");
        if (used > width)
            break;
    }
    /* A path is cut between its folders. */
    if (head == 0 && strchr((const char *)tail, '/'))
        tail = (const uint8_t *)strchr((const char *)tail, '/');
    return text_format("%.*s" ELLIPSIS "%s", (int)(head_end - start), text, (const char *)tail);
}

char *shorten_to_fit(const char *name, size_t width) {
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    utf8_write_inert(file, name, strlen(name));
    fclose(file);
    bool is_path = strchr(name, '/') && !strpbrk(name, "<(");
    static const struct {
        size_t depth;
        bool parameters;
    } steps[] = {{4, true}, {3, true}, {2, true}, {2, false}, {1, false}, {0, false}};
    for (size_t i = 0; !is_path && i < COUNT_OF(steps) && shorten_width(text) > width; i++) {
        char *shorter = elide(text, steps[i].depth, 0, steps[i].parameters);
        /* Any room that is left goes to the start of the arguments, which tells instances apart. */
        size_t lists = 0;
        for (const char *at = shorter; (at = strstr(at, "<" ELLIPSIS)); at++)
            lists++;
        if (steps[i].depth == 0 && lists &&
            shorten_width(shorter) + lists * SHORTEST_START <= width) {
            size_t start = (width - shorten_width(shorter)) / lists;
            free(shorter);
            shorter = elide(text, 0, start, false);
        }
        free(text);
        text = shorter;
    }
    if (shorten_width(text) <= width)
        return text;
    char *fitted = cut(text, is_path ? 0 : width / 2, width);
    free(text);
    return fitted;
}

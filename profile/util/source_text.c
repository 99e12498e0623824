#include "profile/util/source_text.h"

#include <ctype.h>
#include <string.h>

bool source_is_letter(char byte) {
    return byte == '_' || byte == '$' || byte & 0x80 || isalnum((unsigned char)byte);
}

bool source_has_word(const char *text, const char *word) {
    for (const char *at = text; at && word[0] && (at = strstr(at, word)); at++) {
        if ((at == text || !source_is_letter(at[-1])) && !source_is_letter(at[strlen(word)]))
            return true;
    }
    return false;
}

static const char *line_comment_end(const char *at, enum dialect dialect) {
    const char *end = strchrnul(at, '\n');
    while (dialect == DIALECT_C && *end && end[end[-1] == '\r' ? -2 : -1] == '\\')
        end = strchrnul(end + 1, '\n');
    return end;
}

static const char *block_comment_end(const char *at, enum dialect dialect) {
    int depth = 1;
    for (at += 2; *at && depth;) {
        int step = at[0] == '*' && at[1] == '/'
                       ? -1
                       : dialect == DIALECT_RUST && at[0] == '/' && at[1] == '*';
        depth += step;
        at += step ? 2 : 1;
    }
    return at;
}

static const char *quoted_end(const char *at, bool spans_lines) {
    char quote = *at++;
    for (; *at && *at != quote && (spans_lines || *at != '\n'); at++)
        at += *at != '\\' || !at[1] ? 0 : at[1] == '\r' && at[2] ? 2 : 1;
    return at + (*at == quote);
}

/* `R"mark(…)mark"` and `r#"…"#`. `at` follows the letter. */
static const char *raw_end(const char *at, enum dialect dialect) {
    const char *mark = at + (dialect == DIALECT_C);
    size_t size = strcspn(mark, dialect == DIALECT_C ? "(" : "\"");
    for (const char *end = mark + size;
         *end && (end = strchr(end + 1, dialect == DIALECT_C ? ')' : '"'));) {
        if (strncmp(end + 1, mark, size) == 0 && (dialect == DIALECT_RUST || end[1 + size] == '"'))
            return end + 1 + size + (dialect == DIALECT_C);
    }
    return mark + strlen(mark);
}

static const char *word_end(const char *at, enum dialect dialect) {
    const char *end = at;
    bool has_separators = dialect == DIALECT_C && isdigit((unsigned char)*at);
    while (source_is_letter(*end) || (has_separators && *end == '\'' && source_is_letter(end[1])))
        end++;
    bool is_raw = dialect == DIALECT_C ? *end == '"' && end[-1] == 'R' &&
                                             strspn(at, "uUL8") == (size_t)(end - at - 1)
                                       : end[strspn(end, "#")] == '"' && end[-1] == 'r' &&
                                             strspn(at, "bc") == (size_t)(end - at - 1);
    return is_raw ? raw_end(end, dialect) : end;
}

const char *source_token_end(const char *at, enum dialect dialect) {
    if (source_is_comment(at))
        return at[1] == '/' ? line_comment_end(at, dialect) : block_comment_end(at, dialect);
    if (source_is_letter(*at))
        return word_end(at, dialect);
    bool is_lifetime = dialect == DIALECT_RUST && *at == '\'' && source_is_letter(at[1]) &&
                       *word_end(at + 1, dialect) != '\'';
    if ((*at == '"' || *at == '\'') && !is_lifetime)
        return quoted_end(at, dialect == DIALECT_RUST);
    return at + (*at != '\0');
}

/* The comments and literals of C, C++ and Rust, for code that looks at the text between them. */
#ifndef CCPROF_UTIL_SOURCE_TEXT_H
#define CCPROF_UTIL_SOURCE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

enum dialect {
    DIALECT_C,
    DIALECT_RUST
};

/* The end of the comment, literal, word or single character that begins there. */
const char *source_token_end(const char *at, enum dialect dialect);

static inline bool source_is_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

bool source_is_letter(char byte);

/* Whether the text has the word, other than as part of a longer one. `text` may be NULL. */
bool source_has_word(const char *text, const char *word);

#endif

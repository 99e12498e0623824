/* Questions about a command line. */
#ifndef CCPROF_ARGUMENTS_H
#define CCPROF_ARGUMENTS_H

#include "profile/model/unit.h"

bool arguments_have(const struct unit_strings *arguments, const char *wanted);

/* Whether any but the program's name matches one of the NULL-ended shell patterns. */
bool arguments_match(const struct unit_strings *arguments, const char *const *patterns);

/* Quoted for a shell, and cut after about `limit` bytes. The caller frees it. */
char *arguments_as_command(const struct unit_strings *arguments, size_t limit);

/* One word, quoted for a shell if it needs that. The caller frees it. */
static inline char *arguments_quote(const char *word) {
    return arguments_as_command(&(struct unit_strings){&word, 1}, SIZE_MAX);
}

#endif

/* Words as a shell must be given them. */
#ifndef CCPROF_UTIL_SHELL_H
#define CCPROF_UTIL_SHELL_H

#include "profile/util/string_list.h"
#include <stdint.h>

/* Cut after about `limit` bytes. The caller frees it. */
char *shell_command(const struct string_list *words, size_t limit);

/* One word, quoted if it needs that. The caller frees it. */
static inline char *shell_quote(const char *word) {
    return shell_command(&(struct string_list){&word, 1}, SIZE_MAX);
}

#endif

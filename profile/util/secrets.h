/* What is made from a recording is made for sharing, so it leaves out all that may be a secret: the
 * contents of string literals, the values of macros, and the arguments of programs that are no
 * build tools. A digest stands for the first two, and so tells that one has changed. Hiding a text
 * twice gives what hiding it once does.
 *
 * This also runs inside the compiler: each result is the caller's to free, and NULL without memory.
 */
#ifndef CCPROF_UTIL_SECRETS_H
#define CCPROF_UTIL_SECRETS_H

#include <stdbool.h>

#define HIDDEN_ARGUMENTS "[hidden]"

/* --show-values. Each function then gives a plain copy. */
extern bool secrets_are_shown;

bool secrets_are_in_name(const char *name);
char *secrets_hide_in_name(const char *name);

/* All after the first `=` of `NAME=VALUE`. */
char *secrets_hide_value(const char *definition);

/* A compiler's flag, with its value if it has one: `-DKEY=1`, or `--cfg key="1"`. */
char *secrets_hide_in_flag(const char *flag);

/* Flags with line feeds between them, or else spaces. */
char *secrets_hide_in_flags(const char *flags, char separator);

/* The same, even if they are to be shown: a flag is equal to its hidden form in this one. */
char *secrets_flags_key(const char *flags);

#endif

/* The manual's page on each rule and each kind of fix. docs/rules.md is built in, so that the
 * command and the report's page show its very text. */
#ifndef CCPROF_RULES_MANUAL_H
#define CCPROF_RULES_MANUAL_H

#include "profile/util/word_list.h"

/* The page's Markdown without its heading, which the caller frees; or NULL if there is none. */
char *manual_page(const char *name);

/* In the manual's order. They live in the arena; free the items. */
word_list manual_names(struct arena *arena);

#endif

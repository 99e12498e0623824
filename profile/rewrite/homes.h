/* The header that a file should include for a declaration, and how to spell it there. */
#ifndef CCPROF_REWRITE_HOMES_H
#define CCPROF_REWRITE_HOMES_H

#include "profile/rewrite/codebase.h"

void homes_mark_standard(struct codebase *self);

/* The provider itself, or the public header nearest to it, among those that the user reaches if it
 * reaches the provider. NULL if there is none. */
struct file *homes_find(struct codebase *self, const struct file *user, const uint8_t *reaches,
                        struct file *provider);

/* Whether a file that names what is in it should keep it even if this library happens to bring the
 * declaration in another way. */
bool homes_is_strict(const struct file *home);

/* Whether it only declares what other headers define. */
bool homes_is_forward_header(const struct file *file);

/* With its quotes or brackets, so that each unit finds it; or NULL. */
const char *homes_spell(struct codebase *self, const struct file *user, const struct file *header);

#endif

/* Has one source make an instance of a template, which the header declares `extern`. */
#ifndef CCPROF_REWRITE_INSTANCES_H
#define CCPROF_REWRITE_INSTANCES_H

#include "profile/rewrite/codebase.h"

/* For instances_find. */
struct map instances_by_name(const struct codebase *self);

/* The instance that a profile's function is, or is a member of; or NULL. */
struct instance *instances_find(const struct map *by_name, const char *function);

/* Sets its header, and returns the source that is to make it; or NULL if there is no such pair. */
struct file *instances_place(struct codebase *self, struct instance *instance);

/* With `std::string` for what that stands for. */
const char *instances_spell(struct arena *arena, const char *name);

void instances_write(struct codebase *self, const struct cut *cut, edit_list *edits);

#endif

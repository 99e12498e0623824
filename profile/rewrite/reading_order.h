/* Goes through a unit's files as the preprocessor would, with the cuts that are on. */
#ifndef CCPROF_REWRITE_READING_ORDER_H
#define CCPROF_REWRITE_READING_ORDER_H

#include "profile/rewrite/codebase.h"

/* Gives each unit its load and its leanings. Call it once, before any cut. */
void reading_order_begin(struct codebase *self);

/* Adds to `unmet` the leanings that no longer hold. `goal` may be NULL. */
struct unit_load reading_order_follow(const struct codebase *self, const struct code_unit *unit,
                                      const struct file *goal, need_list *unmet);

#endif

/* Goes through a unit's files as the preprocessor would, with the cuts that are on. */
#ifndef CCPROF_REWRITE_READING_ORDER_H
#define CCPROF_REWRITE_READING_ORDER_H

#include "profile/rewrite/codebase.h"

/* Gives each unit its load and its leanings. Call it once, before any cut. */
void reading_order_begin(struct codebase *self);

/* Adds to `unmet` the leanings that no longer hold. With a cut that is on, it also adds the unit's
 * share to the savings of that one's lines. */
struct unit_load reading_order_follow(const struct codebase *self, const struct code_unit *unit,
                                      const struct cut *cut, need_list *unmet);

/* A unit's share of what the average edit saves. */
double reading_order_edit_saving(const struct codebase *self, struct unit_load before,
                                 struct unit_load after);

#endif

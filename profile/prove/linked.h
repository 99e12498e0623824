/* Compares two linked files, for what only the linker decides. */
#ifndef CCPROF_PROVE_LINKED_H
#define CCPROF_PROVE_LINKED_H

#include "profile/prove/examination.h"

/* Whether all that they load into memory is the same. */
bool linked_are_identical(const char *base, const char *new);

/* Each adds a difference if it finds one. The second is for two links of the same objects. */
void linked_compare_order(struct examination *examination, const struct step_pair *links);
void linked_compare_contents(struct examination *examination, const struct step_pair *links);

#endif

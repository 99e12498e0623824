/* The few biggest costs of a build, each in a sentence, with a next step. A finding claims its
 * rows, so that no other says the same again. */
#ifndef CCPROF_RULES_FINDINGS_H
#define CCPROF_RULES_FINDINGS_H

#include "profile/rules/rule.h"

/* Fills `rows` with findings that live in the arena: unfinished units first, and then as
 * ranking.h has it. */
void findings_make(table *rows, struct arena *arena, const struct analysis *analysis,
                   const struct schedule *schedule);

#endif

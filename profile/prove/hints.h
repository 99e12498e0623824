/* What a compile without the optimiser cannot show: pragmas, attributes and qualifiers that only
 * speak to that. They are looked for in the preprocessed text of the user's files. */
#ifndef CCPROF_PROVE_HINTS_H
#define CCPROF_PROVE_HINTS_H

#include "profile/prove/examination.h"

/* Call it once the open steps are the same at the level of the front end. `changed` has the files
 * that the change edits. */
void hints_compare(struct examination *examination, const word_list *changed);

#endif

/* The names of instantiations, and of the templates that they are of. */
#ifndef CCPROF_ATTRIBUTE_TEMPLATES_H
#define CCPROF_ATTRIBUTE_TEMPLATES_H

#include "profile/model/costs.h"

/* Says what a row that has its time is of. `file` is where the template is defined, or empty. */
void templates_name(struct names *names, const struct cost_table *costs, struct cost *row,
                    const char *text, const char *file, uint32_t line);

#endif

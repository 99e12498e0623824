/* The names of instantiations, and of the templates that they are of. */
#ifndef CCPROF_ANALYSE_TEMPLATES_H
#define CCPROF_ANALYSE_TEMPLATES_H

#include "profile/model/costs.h"

/* `file` is where the template is defined, or empty. */
struct name *templates_name(struct names *names, const struct cost_table *costs, const char *text,
                            const char *file, uint32_t line);

#endif

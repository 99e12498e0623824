/* What the hooks of all C++ compilers agree on, so that their templates can be compared. */
#ifndef CCPROF_TEMPLATES_H
#define CCPROF_TEMPLATES_H

#include "preload/base.h"

/* Whether an outermost instantiation is kept however fast it is. Thousands of small ones can slow a
 * build, and they have their names already. */
static inline bool template_is_always_listed(struct text name) {
    return name.size < 5 || (memcmp(name.data, "std::", 5) != 0 && memcmp(name.data, "__", 2) != 0);
}

#endif

/* Whether a source may have the one definition of something that a header declares. */
#ifndef CCPROF_REWRITE_LINKING_H
#define CCPROF_REWRITE_LINKING_H

#include "profile/rewrite/codebase.h"

/* The source must be editable and surely include the header, and in each recording all that reads
 * the header must be linked with it. `is_exported` says whether a shared library would show the
 * symbol. */
bool linking_serves(struct codebase *self, const struct file *source, struct file *header,
                    bool is_exported);

#endif

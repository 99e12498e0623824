/* Makes a cut in the graph, and gives each file that leaned on it what that needs. */
#ifndef CCPROF_REWRITE_CASCADE_H
#define CCPROF_REWRITE_CASCADE_H

#include "profile/rewrite/codebase.h"

enum means {
    MAY_DECLARE = 1, /* A class, in place of an include. */
    MAY_OUTLINE = 2,
    MAY_BREAK_UNBUILT = 4, /* To tell what a cut would save if those did not need it. */
    MAY_BE_ROUGH = 8, /* It passes over the units that only read their files in another order. */
};

/* Whether the line's own file can do without it, by those means. */
bool cascade_may_remove(struct codebase *self, const struct inclusion *line, unsigned means);

/* Set the cut's removed lines, its bodies to move or its instance, and zero the rest. Returns
 * false, with its failure, if a need cannot be met. Either way, undo it or accept it. */
bool cascade_apply(struct codebase *self, struct cut *cut, unsigned means);

/* Only the latest cut can be undone. It keeps the cut's removed lines and its figures. */
void cascade_undo(struct cut *cut);
void cascade_accept(struct codebase *self, const struct cut *cut);

/* The files that it edits. Free the items. */
file_list cascade_files(const struct cut *cut);

/* Whether the files that an accepted cut concerns have all that they need, with the cuts that are
 * on now; and what it saves with those. */
bool cascade_holds(struct codebase *self, struct cut *cut, double *saving_ns);

#endif

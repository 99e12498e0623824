/* Files as names: one for all spellings of a path, which knows whether it is the user's. */
#ifndef CCPROF_ATTRIBUTE_HEADERS_H
#define CCPROF_ATTRIBUTE_HEADERS_H

#include "profile/model/cost_tree.h"

/* Call it before any of the unit's files gets a name. */
void headers_add_real_paths(struct names *names, const struct unit *unit);

/* The header that `unit` calls `path`. Its row counts nothing until a unit includes it. */
struct name *headers_resolve(struct names *names, const struct unit *unit, const char *path);

/* The file and the line of a detail that is a location or a range, or NULL. */
struct name *headers_locate(struct names *names, const struct unit *unit, const char *detail,
                            uint32_t *line);

/* Puts a header before a chain of them, such as `a.h > <map>`, which it frees. */
char *headers_prepend(char *chain, const struct name *header);

/* The user's file through which most of a name's cost comes, and that cost. NULL stands for the
 * source files. It goes by counts, so that all recordings of a build agree. */
const struct name *headers_main_requester(const struct name *name, uint64_t *asked_ns);

#endif

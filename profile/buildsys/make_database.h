/* What `make -p` prints: the rules and the variables as make has read them. */
#ifndef CCPROF_BUILDSYS_MAKE_DATABASE_H
#define CCPROF_BUILDSYS_MAKE_DATABASE_H

#include "profile/util/map.h"

struct make_database {
    struct map recipes;   /* Of const char *, by target, unexpanded. */
    struct map variables; /* Likewise, of those that are expanded where they are used. */
    struct map rules;     /* Its keys are the targets of rules with one colon. */
};

struct make_database make_database_read(struct arena *arena, const char *text);
void make_database_free(struct make_database *database);

/* Whether expanding the text reads that variable. */
bool make_database_uses(const struct make_database *database, const char *text,
                        const char *variable);

/* The part of a target's recipe that runs the compiler, without the words that name its input and
 * its outputs; or NULL. */
const char *make_database_compiler(const struct make_database *database, struct arena *arena,
                                   const char *target);

#endif

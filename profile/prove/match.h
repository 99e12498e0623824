/* Compares definitions of the two sides exactly: their bytes, and their references by what those
 * lead to. Nothing is passed over for being usually harmless. */
#ifndef CCPROF_PROVE_MATCH_H
#define CCPROF_PROVE_MATCH_H

#include "profile/compare/pairing.h"
#include "profile/prove/difference.h"

/* Finds a name's definition in that side's link, if one of the build's objects has it. It sets
 * `*is_pending` if that object has yet to be made. */
typedef const struct object_symbol *definition_finder(void *context, enum side side,
                                                      const char *name, bool *is_pending);

struct match {
    /* With NULL, two references to a global are the same if its name is. Otherwise they lead to
     * each object's own copy, which it may have inlined, or else to the one that this finds. */
    definition_finder *find;
    void *context;
    difference_list differences;
    bool has_moved;         /* Some definition is in another unit on the other side. */
    struct map moved_names; /* Those of them that only one side has as globals. */

    struct map seen;
    struct map twins[2];
    VECTOR(struct atom_pair) pending;
};

struct match match_begin(definition_finder *find, void *context);
void match_free(struct match *match);

/* Each adds to `differences`. */
void match_definitions(struct match *match, const struct object_symbol *base,
                       const struct object_symbol *new);
void match_atoms(struct match *match, struct atom *base, struct atom *new);
void match_references(struct match *match, struct atom *const atoms[2],
                      const struct reference *const references[2]);

/* Whether a link could take one for the other. */
bool match_objects(struct object *base, struct object *new);

#endif

/* What a link or an archive is made of: its objects in order, and which of them defines each name.
 * It goes by the real objects, as the linker does. */
#ifndef CCPROF_PROVE_PRODUCT_H
#define CCPROF_PROVE_PRODUCT_H

#include "profile/prove/examination.h"

struct member {
    struct step *step; /* NULL unless the build makes it. */
    struct object *object;
};

struct link_name {
    const struct object_symbol *definition; /* The one that wins, or NULL. */
    const struct object_symbol *in_library; /* In a shared library that the build makes, or NULL. */
    bool is_used;                           /* Some member refers to it, and lacks it; */
    bool is_needed;                         /* and not weakly. */
    bool is_in_unlinked_member;
};

struct product {
    const struct step *step; /* NULL for objects that no step takes. */
    VECTOR(struct member) members;
    struct map names;
    bool is_whole; /* Every object that it needs could be read. */
};

struct product product_of_step(struct examination *examination, enum side side,
                               const struct step *step);
struct product product_of_objects(struct examination *examination, const step_list *steps);
void product_free(struct product *product);

/* Never NULL. */
const struct link_name *product_name(const struct product *product, const char *name);

/* Whether code that we do not see may use any definition of it. */
bool product_is_library(const struct product *product);

#endif

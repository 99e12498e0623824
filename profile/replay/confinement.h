/* Keeps a command from writing anywhere but in the scratch folder. Where the kernel gives it a
 * mount namespace, it also sees a copy of the user's folders at their real paths. */
#ifndef CCPROF_REPLAY_CONFINEMENT_H
#define CCPROF_REPLAY_CONFINEMENT_H

#include "profile/util/word_list.h"

struct confinement {
    const char *scratch;
    bool is_mounted;
    int namespaces[2]; /* Of users and of mounts, if it is. */
};

/* `store` has each of the `roots` under its whole path. */
struct confinement confinement_make(const char *scratch, const char *store, const word_list *roots);
void confinement_free(struct confinement *confinement);

/* Whether a command's writes are kept in, by mounts or by Landlock. */
bool confinement_holds(const struct confinement *confinement);

/* For a child that is about to run its program. Returns 0 or an errno. */
int confinement_enter(const struct confinement *confinement);

#endif

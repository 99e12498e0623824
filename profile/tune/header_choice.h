/* Predicts which headers are worth precompiling for some compiles, and which of those gain. */
#ifndef CCPROF_TUNE_HEADER_CHOICE_H
#define CCPROF_TUNE_HEADER_CHOICE_H

#include "profile/tune/tune.h"

/* What the choices for one build share. */
struct header_facts {
    struct tune *tune;
    struct map included;  /* For each file, those that it includes in any unit. */
    struct map *changing; /* The paths that the project's history often changes; found on demand. */
};

struct header_choice {
    const struct source *owner; /* Whose flags would make it. */
    word_list headers;
    compile_list users;
    bool has_own_headers;
    double making_ns;
    double predicted_ns;
};

void header_facts_init(struct header_facts *facts, struct tune *tune);
void header_facts_free(struct header_facts *facts);

/* `compiles` has the owner's. Without `with_own`, only libraries' headers are taken. */
struct header_choice header_choice_make(struct header_facts *facts, const compile_list *compiles,
                                        const struct source *owner, bool with_own);
void header_choice_free(struct header_choice *choice);

#endif

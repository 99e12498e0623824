/* What each template instantiation costs, alone and in sets that share a template. Only listed
 * instantiations are known by name; a shorter one counts in the self time of the one around it. */
#ifndef CCPROF_TEMPLATES_H
#define CCPROF_TEMPLATES_H

#include "profile/analyse/headers.h"
#include "profile/model/path_tree.h"

struct template_set {
    struct row row;
    uint64_t instances;
    const struct header *file; /* Where it is defined, or NULL if the compiler did not say. */
    uint32_t line;
    bool is_library;

    /* The time that a change to this set would save. A library's templates are charged to the
     * user's template that asked for them, or else to the outermost of them; and those that a
     * system header asks for itself, to nobody, since that is the header's cost. */
    uint64_t blamed_ns;
    uint64_t blamed_own_ns; /* The part of that which is the set's self time. */
    /* The user's header that was being parsed in most of that time, if any, and for how much. */
    const struct header *asker;
    uint64_t asker_ns;

    unsigned open; /* While a unit is walked. */
};

struct template_row {
    struct row row;
    struct template_set *set;
    unsigned open;
};

struct templates {
    struct headers *headers;
    struct map rows;
    struct map sets;
    struct map askers;
    struct path_tree *tree; /* If not NULL, receives the sets as they nest. */
};

void templates_init(struct templates *templates, struct headers *headers);
void templates_free(struct templates *templates);
void templates_add_unit(struct templates *templates, const struct build_unit *summary,
                        const struct unit *unit);

/* `file` is where the set is defined, or NULL if that is not known. */
bool templates_is_library(const char *set, const struct header *file);

/* `file:line`, or NULL. For free. */
char *template_set_place(const struct template_set *set);

#endif

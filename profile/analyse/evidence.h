/* Who pays for one subject, and how: a second reading of the units, with it in mind. */
#ifndef CCPROF_EVIDENCE_H
#define CCPROF_EVIDENCE_H

#include "profile/analyse/subject.h"

/* Each map is of struct row. */
struct evidence {
    struct analysis *analysis;
    const struct subject *subject;

    struct map header_units;
    struct map template_units;
    struct map stacks;  /* What led to the template, outermost first, one step to a line. */
    struct map callees; /* The sets that it instantiates itself. */
    struct map function_units;
    size_t function_unit_count; /* Units can share a source, and so a row. */
    struct map passes;          /* Of the listed runs only. */
    char *function_place;       /* Where a function of the name was parsed, or NULL. */
    struct map item_units;
    struct map item_phases; /* Of the listed runs only. */
    struct map scope_units;
    struct map scope_details; /* Of the listed runs only. */
    struct map sampled;       /* The compiler's own functions. */
    struct analysis crate;    /* Of the units by that name alone. */
};

void evidence_gather(struct evidence *evidence, struct build *build, struct analysis *analysis,
                     const struct subject *subject);
void evidence_free(struct evidence *evidence);

#endif

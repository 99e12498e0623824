/* The time that C++'s constants take to evaluate, by the function that each calls. For the one
 * thread of a front end. */
#ifndef CCPROF_EVALUATIONS_H
#define CCPROF_EVALUATIONS_H

#include "preload/spans.h"

/* Finding the function of a shorter one would cost as much as it did. */
#define SHORTEST_EVALUATION_NS 10000

struct evaluation {
    const void *function;
    uint64_t location; /* Of the function, which all instances of a template share. */
    struct source_place (*place_of)(struct thread *thread, const void *function);
    struct moment start;
    struct moment end;
};

void evaluations_add(struct thread *thread, const struct evaluation *evaluation);

/* Forgets the last compile. */
void evaluations_reset(void);

#endif

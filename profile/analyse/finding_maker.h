/* What findings are put together from. */
#ifndef CCPROF_FINDING_MAKER_H
#define CCPROF_FINDING_MAKER_H

#include "profile/analyse/findings.h"
#include "profile/util/quantities.h"
#include "profile/util/words.h"

/* In a tiny build, less than this is only the compiler warming up. */
#define SHORTEST_FINDING_NS 20000000

struct maker {
    struct build *build;
    struct arena *arena; /* The build's. */
    table *rows;
    uint64_t unit_ns; /* The time of all compiles and links. */
};

struct finding *add_finding(struct maker *maker, const char *kind, const char *name, uint64_t ns);

bool reaches(uint64_t part, uint64_t whole, unsigned percent);
/* Whether a time reaches that share of all compiles and links. */
bool matters(const struct maker *maker, uint64_t ns, unsigned percent);

/* A time, and its share. */
const char *cost(struct maker *maker, uint64_t ns);
/* `one` is named if the count is 1. It may be NULL. */
const char *in_units(struct maker *maker, uint64_t count, const struct build_unit *one);

/* The findings that are particular to a language. */
void findings_in_cxx(struct maker *maker, const struct analysis *analysis);
void findings_in_rust(struct maker *maker, const struct analysis *analysis);

#endif

/* Everything that reports say of the inside of a build's units, gathered one unit at a time, so
 * that memory follows the number of distinct names. */
#ifndef CCPROF_ANALYSIS_H
#define CCPROF_ANALYSIS_H

#include "profile/analyse/functions.h"
#include "profile/analyse/templates.h"

#define PASS_MANAGERS_ROW "(pass managers)"

struct analysis {
    struct headers headers;
    struct templates templates;
    struct functions functions;
    struct map passes; /* Of struct row, as are the rest. */
    struct map phases; /* The front end's scopes, by name. */
    struct map items;  /* Rust's functions and types; clang names none. */
    struct map codegen_units;
    struct map crates; /* By name alone, for look-up. */
    struct map crate_titles;
    struct map constants; /* Evaluations outside any template, by what they evaluate. */
};

/* The analysis must then stay where it is. */
void analysis_init(struct analysis *analysis, const struct build *build);
void analysis_free(struct analysis *analysis);

/* A visitor. */
void analysis_add_unit(void *analysis, const struct build_unit *summary, const struct unit *unit);

/* Whether a pass only runs others. */
bool analysis_is_pass_manager(const char *name);

#endif

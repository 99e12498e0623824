/* What several rules say and ask of one kind of subject. */
#ifndef CCPROF_RULES_DESCRIPTIONS_H
#define CCPROF_RULES_DESCRIPTIONS_H

#include "profile/rules/draft.h"

#define MANY_INSTANCES 10
#define LARGE_FUNCTION 1000 /* IR instructions. */

/* Writes the summary of a header, a place, a template, a constant, a function or a source, and
 * points at its line. */
void describe(const struct draft *draft);

bool name_is_unfinished(const struct name *name);
bool unit_has_precompiled(const struct build_unit *unit);
bool unit_is_optimised(const struct build_unit *unit);

/* What the advice to precompile must add for the unit's compiler and language; or nothing. */
const char *describe_precompiling(const struct build_unit *unit);

/* How a header arrives. */
struct arrival {
    struct include_cut cut;
    bool has_line; /* Most of it comes only through that of the cut. */
    bool is_own;   /* Its cost is mostly the user's own contents. */
};

struct arrival describe_arrival(const struct draft *draft);

/* For a header that no one line brings in. */
void describe_payer(const struct draft *draft);

/* The function that its constants spend the most on. */
struct payment describe_evaluated(const struct draft *draft, const struct name *place);

const char *describe_cure_for_proofs(const struct shared_cost *trait);

/* Whether much of a place's cost is in templates. */
bool describe_has_templates(const struct draft *draft);

/* `, which makes 5,000 tokens in a use`; or nothing if they are few. */
const char *describe_tokens(const struct draft *draft, const struct name *macro);

/* Adds a sentence on a function's pass, if one stands out. */
void describe_pass(const struct draft *draft);

/* The self time of the matching phases in it. */
uint64_t describe_time_in(const struct draft *draft, const char *const *phases);

/* Items with commas between them, which it frees, as one short name. */
const char *describe_list(const struct draft *draft, char *items);

/* Points at where a package of the user's lists that dependency. */
void describe_manifest_line(const struct draft *draft, const struct package *direct);

/* Of the wall time, for a change of schedule to be worth a finding. */
#define LEAST_SCHEDULE_PERCENT 20
#define FEWEST_SCHEDULED_UNITS 3
/* Of the build, for what one file rebuilds. */
#define LEAST_REBUILD_PERCENT 10

/* What the forecast says the build would take, to the finding's saving. */
const char *describe_forecast(const struct draft *draft, uint64_t to_ns);

/* Opens a finding on a cause of rebuilds; or returns one with no finding, if the cause is slight.
 */
struct draft describe_open_root(struct survey *survey, const struct rule *rule,
                                const struct rebuild_root *root);

/* `3 units (1.2 s)`; and a sentence, or nothing, on those that came out the same. */
const char *describe_units(const struct draft *draft, uint64_t count);
const char *describe_same_outputs(const struct draft *draft, const struct rebuild_root *root);

/* Advises on a file whose edits reach many units. `cost` may be NULL. */
void describe_spread(const struct draft *draft, const struct rebuild_cost *cost);

/* Whether most of a unit, or of its rest, is in the back end. */
bool describe_is_back_end(const struct draft *draft);

#endif

/* The state of a search for fixes. Candidates are chosen by replaying compiles, and none is proved
 * until the build's own tool has built with it. Costs are CPU time at the speed of the recording.
 * All of it lasts until the program ends. */
#ifndef CCPROF_TUNE_TUNING_H
#define CCPROF_TUNE_TUNING_H

#include "profile/buildsys/build_system.h"
#include "profile/prove/sameness.h"
#include "profile/replay/project.h"
#include "profile/replay/real_build.h"
#include "profile/tune/objection.h"
#include "profile/tune/typical_edits.h"
#include "profile/tune/usage.h"
#include "profile/util/prose.h"
#include <jansson.h>

/* Of the build: less is not worth a patch, unless that has no price. */
#define SLIGHTEST_FIX 0.02

enum fix_kind {
    FIX_INCLUDE,
    FIX_FORWARD,
    FIX_OUTLINE,
    FIX_EXTERN,
    FIX_LINKER,
    FIX_PCH,
    FIX_UNITY,
    FIX_DEPENDENCY,
    FIX_FEATURE,
    FIX_PROFILE,
    FIX_TRADE,
    FIX_KIND_COUNT
};

enum fix_status {
    FIX_VERIFIED,
    FIX_REJECTED,
    FIX_UNTRIED,
    FIX_CHOSEN, /* It waits for the real build. */
};

extern const char *const fix_kind_names[FIX_KIND_COUNT];

/* What a build costs, beside its CPU time. */
struct price {
    double edit_ns; /* The average edit. */
    double wall_ns; /* If only the cores and the longest step limited it. */
    double peak_rss_bytes;
};

typedef VECTOR(struct candidate *) candidate_list;

struct candidate {
    enum fix_kind kind;
    enum fix_status status;
    const char *name;
    const char *subject; /* Of its commit. */
    const char *reason;  /* Why it has that status; or what it does, and gives up. */
    const char *shown;   /* A compiler's errors, or how the code differs; or NULL. */
    const char *patch;   /* Its commit's file in the result's folder, once that is written. */
    double predicted_ns;
    double measured_ns;
    double margin_ns;
    struct price prices[2]; /* With the fixes before it, and then with it too. */
    enum sameness program;
    bool is_trade; /* It gives something up, and so is handed over by itself. */
    bool narrows_installed_header;
    const char *command;         /* That applies a trade; or NULL. */
    edit_list edits;             /* To sources. */
    struct build_change *change; /* To the build's files; or NULL. */
    candidate_list needs;
    step_list steps; /* The recorded ones that it changes. */
};

/* One recording of the project. */
struct configuration {
    struct recorded recorded;
    /* That, or for cargo's edits a build of a copy, whose paths `clean_view` may have spelt. */
    struct recorded *clean;
    struct view *clean_view;
    struct project project;
    struct build_files files;
    struct build_side snapshot;
    struct build_side workshop;
    /* For replay: the base has all that is chosen so far, and the new side what is being tried. */
    struct build_side sides[2];
    uint64_t state; /* A hash of the base. */
};

/* What the real build has shown, for all that is proved. */
struct gain {
    double share; /* Of the build's CPU time. */
    double margin;
    double edit_ns[2];
    bool has_history;
    enum sameness program;
};

struct tuning {
    struct runner *runner;
    VECTOR(struct configuration *) configurations; /* The figures are the first one's. */
    bool is_wanted[FIX_KIND_COUNT];
    bool is_for_edits;
    command_list checks;
    double budget_ns;
    double budget_builds; /* It grows to so many clean builds; 0 if the user has set it. */
    json_t *trials;       /* Their results, by their hashes, from earlier runs too. */

    struct usage usage;
    const char *targets_problem; /* Why the build's files cannot be changed, or NULL. */
    double extra_proof_ns;       /* What confirming takes beyond its builds. */
    bool is_short_of_budget;
    bool is_confirmed; /* Nothing need be kept for that any more. */
    candidate_list candidates;
    bool has_proved;
    struct gain gain;
    typical_edit_list edits; /* Those that were timed on cargo, with all that is proved. */
    struct arena arena;
};

static inline struct configuration *tuning_first(const struct tuning *tuning) {
    return tuning->configurations.items[0];
}

/* Of all recorded steps. */
static inline double tuning_build_ns(const struct tuning *tuning) {
    return plan_cpu_ns(&tuning_first(tuning)->clean->plan);
}

/* With the build tool's own time. */
static inline double tuning_whole_ns(const struct tuning *tuning) {
    return (double)tuning_first(tuning)->clean->build.cpu_ns;
}

static inline bool tuning_times_edits(const struct tuning *tuning) {
    return tuning->is_for_edits && tuning_first(tuning)->files.system == &cargo_system;
}

/* Adds one, as untried. */
struct candidate *candidate_open(struct tuning *tuning, enum fix_kind kind, const char *name,
                                 double predicted_ns);

/* Rejects those that need it too. */
void candidate_reject(struct tuning *tuning, struct candidate *candidate,
                      struct objection objection);

/* Gives those that were measured together their parts of the margin and the price of the whole. */
void candidates_share_price(const candidate_list *candidates, const struct candidate *whole);

/* Whether the budget has that much left, beyond what confirming will take. */
bool tuning_affords(const struct tuning *tuning, double cost_ns);

/* If so, it announces the trial; and if not, it gives the candidate that as its reason. */
bool candidate_begin(struct tuning *tuning, struct candidate *candidate, double cost_ns);

/* What the real builds of all that is chosen would take. */
double tuning_reserve_ns(const struct tuning *tuning);

/* Without trades. Free the items. */
candidate_list tuning_with_status(const struct tuning *tuning, enum fix_status status);

/* All that is proved, but for another value of the trade's setting; and then the trade. Free the
 * items. */
candidate_list tuning_with_trade(const struct tuning *tuning, struct candidate *trade);

/* Of each of two plans. */
void tuning_price(struct configuration *configuration, const struct plan *const plans[2],
                  struct price prices[2]);

#endif

/* A rule selects costs, checks its evidence, and makes a finding with a fix. It states only what
 * the recording shows. Each is a file in catalogue/, and a row in rule_list.c. */
#ifndef CCPROF_RULES_RULE_H
#define CCPROF_RULES_RULE_H

#include "profile/graph/analysis.h"
#include "profile/graph/schedule.h"
#include "profile/rules/fix.h"

/* In a tiny build, less than this is only the compiler warming up. */
#define SHORTEST_FINDING_NS 20000000

struct finding {
    struct row row;
    const struct rule *rule;
    const char *kind;
    const char *summary; /* Names in it stand between backquotes. */
    struct fix fix;
    uint64_t whole_ns;  /* What its share is of. */
    uint64_t shared_ns; /* The part of it that the findings before it have too. */
    const char *file;   /* The user's line to edit, or NULL. */
    uint32_t line;
    uint64_t line_ns;        /* What that line pays, if it is only a part; or 0. */
    const struct name *name; /* NULL unless it is about one. */
    const char *headers;     /* All that it would precompile, one to a line; or NULL. */
    bool is_rest;            /* It is what the others leave of a unit. */
    /* If it is about a shared cost: the names that largely pay for that, whose rows it has. */
    const struct name **payers;
    size_t payer_count;
};

struct share {
    const struct name *name; /* Or NULL. */
    uint64_t ns;
};

/* What a name's time is made of. */
struct composition {
    struct share blamed; /* The largest of the others that are blamed for parts of it. */
    struct share largest[COST_KIND_COUNT];
    uint64_t self_ns[COST_KIND_COUNT];
    uint64_t remedies_ns[MOST_REMEDIES];
};

/* What the rules have to go by, and what they have found. */
struct survey {
    const struct build *build;
    const struct analysis *analysis;
    const struct schedule *schedule;
    uint64_t units_ns; /* Of all compiles and links. */
    struct arena *arena;
    table found;
};

/* A finding while it is written. */
struct draft {
    const struct survey *survey;
    struct arena *arena;
    struct finding *finding;
    /* The rest is only for a finding about a name. */
    const struct name *name;
    const struct composition *parts;
    const struct build_unit *unit; /* One that has a part in it. */
    const char *quoted;
    const char *cost;  /* `1.2 s (30%)` */
    const char *where; /* `in 3 units` */
    const char *why;   /* The command that says more. */
};

enum rank {
    RANK_LAST = -1, /* It is no cost of this build. */
    RANK_BY_STAKE,  /* Its saving; or, if that is not known, its cost. */
    RANK_FIRST,
};

#define ABOUT(kind) (1U << (kind))

struct rule {
    const char *name;
    const char *kind; /* Of its findings; NULL for that of their names. */
    /* Either it is asked about each costly name of some kinds, until one rule has an answer; */
    uint32_t subjects;
    bool (*explain)(const struct draft *draft);
    /* or it looks by itself. */
    void (*find)(struct survey *survey, const struct rule *rule);
    /* If its finding has no name: whether it has the node, with all below. NULL if it has none. */
    bool (*claims)(const struct cost_node *node);
    bool cuts_across;     /* It has no rows, and other findings may have some of its time. */
    bool names_no_cause;  /* It can only say where the time is. */
    bool is_last_resort;  /* It is shown only if the others leave nearly all of the build. */
    bool saves_wall_time; /* And its advice says how much. */
    enum rank rank;
    const char *remedy; /* Its advice where nothing more is known, without a full stop; or NULL. */
};

/* In the order in which they are asked. It ends with NULL. */
extern const struct rule *const rules[];

/* `diff` borrows their remedies. */
extern const struct rule costly_constant_rule, costly_function_rule, costly_macro_rule,
    costly_template_rule, rust_item_rule;

static inline bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

/* Whether a cost is enough for a finding. */
static inline bool stands_out(uint64_t ns, uint64_t whole_ns, unsigned percent) {
    return ns >= SHORTEST_FINDING_NS && reaches(ns, whole_ns, percent);
}

static inline bool finding_is_own_crate(const struct finding *finding) {
    return finding->name && finding->name->kind == COST_CRATE && !finding->name->is_library;
}

static inline bool finding_names_cause(const struct finding *finding) {
    return !finding->rule->names_no_cause && !finding_is_own_crate(finding);
}

static inline uint64_t back_end_time(const struct composition *parts) {
    return parts->self_ns[COST_FUNCTION_SET] + parts->self_ns[COST_PASS];
}

#endif

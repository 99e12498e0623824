/* The cost table: a unit's time, cut once into rows that add up to it. Every answer selects rows
 * and sums them. Times leave out the waits for a core. */
#ifndef CCPROF_MODEL_COSTS_H
#define CCPROF_MODEL_COSTS_H

#include "profile/model/build.h"
#include "profile/model/hashed_names.h"
#include "profile/model/raisers.h"
#include "profile/model/shared_costs.h"
#include "profile/model/table.h"

enum cost_kind {
    COST_UNIT, /* Its own rows are what no finer one accounts for, as are those of the next two. */
    COST_FRONT_END,
    COST_BACK_END,
    COST_HEADER,
    COST_PRECOMPILED, /* What a precompiled header leaves for each unit to do. */
    COST_PLACE,       /* A declaration, with all that it asked for. */
    COST_MACRO,
    COST_TEMPLATE,
    COST_CONSTANT,
    COST_FUNCTION,
    COST_ITEM,
    COST_WAITING,
    /* These have no rows of their own, but those of their members. */
    COST_CRATE,
    COST_TEMPLATE_SET,
    COST_FUNCTION_SET,
    COST_INCLUDE, /* A line, whose rows are those of the header. */
    /* The compiler's own functions. Their time is in the other rows too. */
    COST_SAMPLED,
    COST_PROBE,
    /* These are totalled from the steps. */
    COST_PHASE,
    COST_PASS,
    COST_STAGE, /* It only holds phases or passes, as `Backend` does. */
    COST_CODEGEN_UNIT,
    COST_KIND_COUNT
};

/* What time is spent on. There is one of each in a build. */
struct name {
    struct row row;       /* Its totals. Self time leaves out the others of its kind inside it. */
    struct name *set;     /* Itself, if it is in none. */
    const char *spelling; /* As people say it, such as `<regex>`. */
    const struct name *file; /* Where it is defined, or NULL. */
    uint32_t line;
    uint32_t instances;       /* Of a set, a function, or a generic place of Rust's. */
    uint64_t ir_instructions; /* The most that reached the code generator; in a set, the sum. */
    enum cost_kind kind : 8;
    enum category category : 8; /* Of a step. */
    bool is_library;
    bool has_many_homes; /* Functions in several files have this name, as `main` does. */
    uint32_t index;
    uint32_t deepest; /* Of a set of templates: how many of its instances were ever open at once. */
    struct cost_node *first_node;
    uint64_t most_in_unit_ns; /* Of a set, or a name that is in none. */
};

/* The names of some kinds begin a larger struct. */
struct header {
    struct name name;
    uint64_t repeated_ns; /* In its visits after the first in each unit. */
};

struct include_line {
    struct name name;
    uint64_t saving_ns;     /* Without it. */
    uint32_t needing_units; /* In which code uses what it alone brings. */
};

struct declaration {
    struct name name;
    enum declaration_kind declares;
    bool is_unnamed;   /* It goes by its line. */
    uint32_t use_line; /* Of its costliest deferred instantiation, */
    uint64_t use_ns;   /* and what that costs. */
};

struct macro {
    struct name name;
    uint64_t tokens; /* That it made. */
    bool is_procedural;
};

struct item {
    struct name name;
    const char *path; /* rustc's own name for it, which a baseline goes by. */
};

struct sampled_function {
    struct name name;
    uint32_t own_samples; /* Those in which it was the innermost. */
    const char *tool;
};

#define NAME_AS(type, pointer) ((struct type *)(pointer))

/* A figure for each name, which one pass over the costs keeps for itself. Zeroed, all are 0; free
 * its items. */
typedef VECTOR(uint64_t) name_figures;

static inline uint64_t *name_figure(name_figures *figures, const struct name *name) {
    while (figures->count <= name->index)
        VECTOR_PUSH(figures, 0);
    return &figures->items[name->index];
}

struct symbol {
    struct name *function;
    uint32_t ir_instructions; /* The most in any unit. */
    bool is_compiled;         /* LLVM asks some analyses about a function that is only declared. */
};

struct names {
    const struct build *build;
    struct map of[COST_KIND_COUNT];
    struct map paths;      /* Headers, as compilers spell them. */
    struct map real_paths; /* As units have recorded them. */
    struct map symbols;
    struct shared_view shared[SHARED_KIND_COUNT];
    uint32_t count;
    uint64_t rows_summed;
    name_figures open_until; /* The end of each name's outermost row, among those. */
    uint64_t summed_ns;
    uint64_t unnamed_ns; /* In no header, place, template, function or the like. */
    bool is_summed;      /* Any more tables are those of units that are read again. */

    bool has_limit; /* On the functions and the instantiations that it names. */
    bool are_full;  /* New ones are hashed names, unless they are costly. */
    struct hashed_names hashed;
    struct map stand_ins; /* For the hashed names of each set. No section lists them. */
    struct map outlines;  /* Their numbers, by the outlines of symbols. */
    uint64_t unlisted[COST_KIND_COUNT];
};

struct cost {
    struct name *what;
    uint32_t requester; /* The row that caused it, which comes earlier; or NO_INDEX. */
    uint32_t end;       /* The rows that it caused follow it, up to here. */
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t count;
    uint64_t work;         /* The scopes in it and in all that it caused. */
    uint32_t first_size;   /* A macro's tokens; or IR instructions, before the optimiser */
    uint32_t last_size;    /* and after it. */
    bool is_always_listed; /* A faster machine would have this row too. */
    bool repeats;          /* Its set is open further out. */
    uint32_t line;         /* Of the use or the `#include` that asked for it; or 0. */
    /* The header that was being read, which need not be the requester's, or NULL. */
    struct name *reading;
    struct hashed_name *hashed; /* If `what` stands in for it; or NULL. */
};
typedef VECTOR(struct cost) cost_list;

/* A unit has a table for each step that was seen from inside, and one for the rest of its time. */
struct cost_table {
    const struct build_unit *unit;
    const struct unit *inside; /* NULL for the rest. */
    cost_list rows;
    /* A compiler says which pass worked on which function only for long runs. So the same time is
     * cut by phase and pass here, in rows that have no requesters. */
    cost_list steps;
    raiser_list raisers;
};

struct cost_visitor {
    void (*visit)(void *context, const struct cost_table *costs);
    void *context;
};

void names_init(struct names *names, const struct build *build);
void names_free(struct names *names);
struct name *names_get(struct names *names, enum cost_kind kind, const char *text);
struct name *names_get_unit(struct names *names, const struct build_unit *unit);

/* What stands on a line. `text` names it, if nothing has yet. */
struct name *names_get_at(struct names *names, enum cost_kind kind, const struct name *file,
                          uint32_t line, const char *text);

/* Call it before the unit gets its names. */
void names_make_room(struct names *names, const struct unit *inside);
/* Whether the hashed name earns a name with this much more time. */
bool names_admit(const struct names *names, const struct hashed_name *hashed, uint64_t more_ns);
/* Gives a new name what it had as a hashed name. */
void names_promote(struct names *names, struct name *name, const struct hashed_name *hashed);
/* The number of the name that stands in for the set's hashed names. */
uint32_t names_stand_in_for(struct names *names, enum cost_kind kind, struct name *set);

static inline struct name *names_stand_in(const struct names *names,
                                          const struct hashed_name *hashed) {
    return names->stand_ins.values.items[hashed->stand_in - 1];
}

/* For where no file says whose a set of templates or functions is. */
bool names_is_library_set(const struct names *names, const struct compiler *compiler,
                          const char *set);

const char *cost_kind_name(enum cost_kind kind);

/* `file:line`, or NULL. The caller frees it. */
char *name_place(const struct name *name);

/* Takes rows that have their requesters and total times. Puts each before those that it caused,
 * makes each fit in its requester, and sets `end` and `self_ns`. */
void costs_nest(cost_list *rows);

/* Adds the table to the totals of its names, and sets `repeats`. */
void costs_sum(struct names *names, struct cost_table *costs);

static inline uint32_t costs_add(struct cost_table *costs, struct cost row) {
    VECTOR_PUSH(&costs->rows, row);
    return (uint32_t)costs->rows.count - 1;
}

/* The innermost declaration of the user's that asked for the row, or NULL. */
const struct cost *costs_place_above(const struct cost_table *costs, const struct cost *row);

static inline bool cost_is_step(enum cost_kind kind) {
    return kind >= COST_PHASE;
}

static inline bool cost_is_compiler_function(enum cost_kind kind) {
    return kind == COST_SAMPLED || kind == COST_PROBE;
}

/* Whether it is a template of the user's that works through its arguments by recursion. */
static inline bool name_is_recursive(const struct name *name) {
    return name->set->deepest >= 8 && !name->set->is_library;
}

static inline bool cost_is_of(const struct cost *cost, const struct name *name) {
    return cost->what == name || cost->what->set == name;
}

#endif

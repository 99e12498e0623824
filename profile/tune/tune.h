/* A recorded build as commands that can be run again, and the fixes that have been tried on it. All
 * of it lasts until the program ends. Costs are CPU time, at the speed of the recording. */
#ifndef CCPROF_TUNE_TUNE_H
#define CCPROF_TUNE_TUNE_H

#include "profile/graph/analysis.h"
#include "profile/tune/assembly.h"
#include "profile/tune/runner.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

/* What a source spends on a header, or on an instance or a function that others may have too. */
struct spending {
    const struct name *what;
    double ns;
};

/* An `#include` in a file of the user's. */
struct inclusion {
    const struct name *includer;
    uint32_t line;
    const struct name *header;
};

/* The sources whose objects go to one place: a target of CMake or Meson, or else an archive or a
 * link. */
struct target {
    const char *name;
    const struct process *consumer; /* The first archiver or linker to take one of them, or NULL. */
    bool is_archived; /* A link may then take some of its objects, and leave others. */
    bool is_meson;
    struct precompiled *precompiled;
};

struct source {
    const struct build_unit *unit;
    const char *folder;
    const char *program;
    const char *spelt; /* As in its command. */
    const char *path;
    const char *object; /* Likewise as spelt. */
    word_list
        flags; /* From the compiler's name on, without those that name the input or an output. */

    bool is_clang;
    bool has_language; /* It is C or C++. */
    bool is_cxx;
    struct target *target;
    VECTOR(struct spending) spendings;
    double warnings_ns; /* In the analyses behind them. */
    VECTOR(struct inclusion) inclusions;
    const char *left_out;      /* Why it cannot be replayed, or NULL. */
    struct fingerprint *plain; /* As it was recorded; NULL until that is needed. */
    struct compile *compile;   /* That has it, with all that is accepted. */
};
typedef VECTOR(struct source *) source_list;

/* A change to one line, which is counted as the file was. */
struct edit {
    const char *path;
    uint32_t line;
    const char *insertion; /* A line to go after it, or NULL to remove it. */
};
typedef VECTOR(struct edit) line_edit_list;

struct precompiled {
    unsigned number;
    const struct source *owner; /* Whose flags make it. */
    word_list headers;          /* `<vector>`, or a path. */
    const char *files[2];       /* The header to include, for real compiles and for checks. */
    double cost_ns;
};

/* One run of the compiler, on one source or on a batch of them. */
struct compile {
    source_list members;
    struct precompiled *precompiled; /* May be NULL, as may the next two. */
    const char *tree;                /* The folder that mirrors the sources, with edits. */
    const char *extra_flag;
    unsigned number; /* Of a batch. */
    double cost_ns;
    uint64_t peak_rss_bytes;
    const char *objection; /* Why its latest trial failed, or NULL. */
    bool *is_to_blame;     /* For each member. */
};
typedef VECTOR(struct compile *) compile_list;

enum fix_kind {
    FIX_LINKER,
    FIX_INCLUDE,
    FIX_UNITY,
    FIX_PCH,
    FIX_DEPENDENCY,
    FIX_PROFILE,
    FIX_TRADE,
    FIX_KIND_COUNT
};
enum fix_status {
    FIX_VERIFIED,
    FIX_REJECTED,
    FIX_UNTRIED
};
extern const char *const fix_kind_names[FIX_KIND_COUNT];

/* Each figure before the fix, and with it. */
struct price {
    double edit_ns[2]; /* Compiling again after an edit to one of its sources, on average. */
    double wall_ns[2]; /* The whole build, on the recording's cores. */
    uint64_t peak_rss_bytes[2];
};

struct tried_fix {
    enum fix_kind kind;
    const char *name;
    enum fix_status status;
    const char *reason;
    double predicted_ns;
    double measured_ns;
    double margin_ns;
    struct price price;
};

/* A link that has been proved with another linker. */
struct relink {
    const struct build_unit *unit;
    const struct process *driver;
    const char *flag;
};

struct tune {
    struct build build;
    struct analysis analysis;
    struct arena arena;
    struct replayer runner;
    bool is_only_kind;   /* No other kind of fix needs a part of the budget. */
    bool is_cargo;       /* Most of the build is crates. */
    const char *profile; /* Cargo's. */
    const char *own_program;
    void (*announce)(const char *activity);

    const char *top;          /* The project's folder. */
    const char *cmake_folder; /* Its build's, or NULL if it is not CMake's. */
    const char *build_type;   /* In CMake's cache, or NULL. */
    /* Why a fix that reaches sources outside the recording cannot be proved, or NULL. */
    const char *if_incomplete;
    source_list sources;
    struct map
        spellings; /* Each header's path as a compiler first spelt it, by its name's index. */
    struct map own_files; /* Each path of the user's that a compiler spelt. */
    struct map symbols;
    struct map change_times; /* Of the files that sources read, as they are now. */

    VECTOR(struct tried_fix *) fixes;
    line_edit_list edits;
    const char *tree;
    VECTOR(struct precompiled *) precompileds;
    VECTOR(struct relink) relinks;
    word_list settings; /* Lines of cargo's TOML. */
    unsigned batch_count;
    double saved_ns;
};

/* sources.c. A visitor of cost tables, and what follows once the build is loaded. */
void sources_add(void *tune, const struct cost_table *costs);
void sources_finish(struct tune *tune);
/* What it reads that has changed since the recording, in words; or NULL. */
const char *sources_find_change(struct tune *tune, const struct source *source);
const char *sources_path_of(struct tune *tune, const struct name *file);
bool source_reads(const struct source *source, const struct name *file);
/* The compiles as they now are, but those that are left out. Free the items. */
compile_list sources_compiles(const struct tune *tune);

/* targets.c */
void targets_find(struct tune *tune);
/* CMake's name for the target that an object is of, or NULL. */
const char *targets_cmake_name(struct tune *tune, const char *object);

/* Each tries the fixes of one kind, the best first, on top of those that are accepted. */
void try_linkers(struct tune *tune);
void try_includes(struct tune *tune);
void try_unity(struct tune *tune);
void try_precompiling(struct tune *tune);
void try_trades(struct tune *tune);
/* In place of all those. */
void try_cargo(struct tune *tune, const bool wanted[FIX_KIND_COUNT]);

#define NEW(tune, type) ((type *)arena_allocate(&(tune)->arena, sizeof(type)))
#define SAY(...) say(&tune->arena, __VA_ARGS__)
#define QUOTE(name) quote(&tune->arena, name)

#endif

/* A recorded build as steps that can be run again: each with its command, what it read, and what
 * it wrote. All paths are real and whole, and equal ones are one pointer. */
#ifndef CCPROF_REPLAY_PLAN_H
#define CCPROF_REPLAY_PLAN_H

#include "profile/graph/analysis.h"
#include "profile/model/baseline.h"
#include "profile/replay/view.h"

enum step_kind {
    STEP_COMPILE,
    STEP_ARCHIVE,
    STEP_LINK,
    STEP_CRATE, /* Or anything else that cargo runs. Only cargo can run it again. */
};

/* How an object is compiled to be compared. */
enum level {
    LEVEL_REAL,
    LEVEL_SECTIONED, /* The same code, with each function and variable in a section of its own. */
    LEVEL_FRONT_END, /* As the front end made it. */
    LEVEL_TEXT,      /* As the preprocessor gave it to that. */
    LEVEL_COUNT
};

/* These two stand among the inputs of a link, as among its arguments. */
#define WHOLE_ARCHIVES "--whole-archive"
#define NO_WHOLE_ARCHIVES "--no-whole-archive"

struct step {
    enum step_kind kind;
    const struct build_unit *unit; /* NULL for an archive. */
    const char *name;
    const char *key; /* The same in two builds for one step, and no other. */
    const char *folder;
    const char *program;          /* May be NULL. */
    struct invocation invocation; /* As the user wrote it, without any cache before it. */
    const char *farm;             /* The distcc that it went through, or NULL. */
    const char *refusal;          /* Why it cannot be run again, or NULL. */
    const char *source;
    const char *language; /* "c" or "c++"; NULL for any other, or if it is not known. */
    const char *output;
    const char *precompiled;  /* The file that it loaded, or NULL. */
    word_list reads;          /* The user's own files, its source first. */
    bool reads_unknown;       /* It was seen from outside only. */
    struct invocation linker; /* Of a link, with all that its driver has added. */
    word_list inputs;         /* Of a link or an archive: the files that it names, in order. */
    bool is_as_recorded;      /* All that it reads is, so the user's own output may serve. */
    double cpu_ns;
    uint64_t work;
    uint64_t peak_rss_bytes;
    uint64_t start_epoch_ns;
    uint64_t end_epoch_ns;
    /* What has been made of it, outside any view; each may be NULL. */
    const char *made[LEVEL_COUNT];
    double made_ns; /* What the real one took. */
    struct object *objects[LEVEL_COUNT];
};

typedef VECTOR(struct step *) step_list;

struct plan {
    step_list steps;   /* Each comes after those that it needs. */
    struct map makers; /* The step that writes each path. */
};

/* A recording, as a plan. */
struct recorded {
    struct build build;
    struct analysis analysis;
    struct baseline baseline;
    struct plan plan;
    struct cost_visitor visitor; /* Also sees each table. May be zero. */
    const char *folder;          /* As in load_options. */
    struct map spellings;        /* Each of the user's files, as a compiler first spelt it. */
    struct map steps;            /* By their units. */
};

/* Set the visitor and the folder, and zero the rest. `view` is that in which it was recorded, or
 * NULL. Returns NULL, or a message, which the caller frees. */
char *plan_load(struct recorded *recorded, const char *profile, struct view *view,
                void (*progress)(size_t, size_t));

/* The one pointer for a path, as seen from a folder. It lasts until the program ends. */
const char *plan_path(const char *folder, const char *path);

/* NULL if no step writes it. */
struct step *plan_maker(const struct plan *plan, const char *path);

/* The same for an input of `user`, but NULL if a link or an archive writes it only afterwards. So
 * following inputs always ends. */
struct step *plan_earlier_maker(const struct plan *plan, const char *path, const struct step *user);

void plan_add(struct plan *plan, struct step *step);
void plan_free(struct plan *plan);

/* The step of a unit that clang or GCC compiled. One that a build script ran is given as it would
 * run without cargo, and is no part of the plan. */
const struct step *plan_compile_of(struct recorded *recorded, const struct build_unit *unit);

/* A step like it, of which nothing has been made. */
struct step *step_copy(struct arena *arena, const struct step *step);

/* Of all its steps. */
double plan_cpu_ns(const struct plan *plan);

static inline bool step_precompiles(const struct step *step) {
    return step->kind == STEP_COMPILE && path_is_precompiled(step->output);
}

/* The crate or the build script that a STEP_CRATE is, or works for. */
static inline const struct build_unit *step_crate(const struct step *step) {
    const struct build_unit *outer =
        step->unit->crate_kind[0] ? NULL : process_outer_unit(step->unit->process);
    return outer ? outer : step->unit;
}

bool steps_have_same_command(const struct step *base, const struct step *new);

/* Whether it reads the file, itself or through its precompiled header. */
bool step_reads(const struct plan *plan, const struct step *step, const char *path);

#endif

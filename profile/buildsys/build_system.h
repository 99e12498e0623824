/* What a build's own files say of its targets, and how a change to them is written. Each build
 * system is a row in build_system.c. All of it lasts until the program ends. */
#ifndef CCPROF_BUILDSYS_BUILD_SYSTEM_H
#define CCPROF_BUILDSYS_BUILD_SYSTEM_H

#include "profile/replay/plan.h"
#include "profile/replay/runner.h"
#include "profile/util/text_edits.h"

typedef VECTOR(struct target *) target_list;

/* Compiles that one place in a build file governs. */
struct target {
    const char *name;
    const char *file;    /* The build file that a change to it edits. */
    const char *folder;  /* That which declares it. */
    const char *objects; /* The folder of its objects, if they have one to themselves. */
    step_list compiles;  /* As they were recorded, in its own order. */
    struct step *link;   /* May be NULL. */
    target_list needs;
    const char *refusal;       /* Why its compiles cannot be changed, or NULL. */
    const char *batch_refusal; /* Why they cannot be batched, or NULL. */
};

enum change_kind {
    CHANGE_PRECOMPILE,
    CHANGE_BATCH,
    CHANGE_LINKER,
    CHANGE_SETTING
};

struct unity_batch {
    unsigned number;
    word_list sources;
};

struct build_change {
    enum change_kind kind;
    target_list targets; /* The first makes a precompiled header, and the others share it. */
    const char *language;
    word_list headers; /* `<vector>`, or a whole path. */
    step_list users;   /* The recorded compiles that get the header. */
    VECTOR(struct unity_batch) batches;
    const char *linker;
    const char *table; /* These three are TOML, for cargo. */
    const char *key;
    const char *value;
};

typedef VECTOR(const struct build_change *) change_list;

/* One configured build of a project. */
struct build_files {
    const struct build_system *system;
    struct recorded *recorded;
    struct runner *runner;
    const char *top;          /* The project's folder. */
    const char *folder;       /* The build's. */
    struct view *snapshot;    /* The user's files, as they were when the run began. */
    struct view *workshop;    /* A copy of those, in which the build tool may be asked questions. */
    struct build_files *next; /* Another configuration in which the changes are proved; or NULL. */
    const char *name;         /* The project's. */
    target_list targets;
    struct map generated; /* Its keys are sources. */
};

enum batching {
    BATCHES_NONE,
    BATCHES_WHOLE_TARGETS, /* All of the sources, in order, in batches of one size. */
    BATCHES_ANY,
};

struct build_system {
    const char *name;
    /* Whether the recording is of its build. It may set the top and the folder, and runs nothing.
     */
    bool (*recognises)(struct build_files *files);
    /* Returns NULL, or why it cannot. Any of the functions from here on may be NULL. */
    const char *(*list_targets)(struct build_files *files);
    /* Where the header to precompile is, and how that includes a file of the user's; the second
     * returns NULL if it cannot. */
    const char *(*header_path)(struct build_files *files, const struct build_change *change);
    const char *(*spell_header)(struct build_files *files, const struct target *target,
                                const char *path);
    void (*write)(struct build_files *files, const change_list *changes, edit_list *edits);
    /* Adds what follows from edits to the sources, such as a lock file. */
    void (*follow)(struct build_files *files, edit_list *edits);
    /* Has the build folder take its changed files in. The projects that it builds to test the
     * toolchain are then no part of the next build. Returns NULL, or what it printed if it failed.
     */
    const char *(*reconfigure)(struct build_files *files, struct view *view);
    enum batching batching;
    bool shares_headers; /* Among targets. */
    bool picks_users;    /* A source of a target may do without its header. */
    bool lists_users;    /* It names each, so that a source that is added later has none. */
    bool keeps_to_configurations; /* Its changes act only where they were proved. */
    bool instantiates;            /* It has clang instantiate templates in a precompiled header. */
};

extern const struct build_system cargo_system, cmake_system, meson_system, make_system,
    other_system;

/* Sets the recording, the system, the top and the folder. */
void build_files_find(struct build_files *files, struct recorded *recorded);

/* The file as it is in the snapshot; or NULL. */
const char *build_files_read(struct build_files *files, const char *path);

/* Runs a command in the workshop. Returns what it printed; or NULL, with its error in `*problem`.
 */
const char *build_files_ask(struct build_files *files, const char *folder, const char *const *words,
                            const char **problem);

/* Both give the text the line endings of the file. The second puts it after an empty line. */
void build_files_insert(struct build_files *files, edit_list *edits, const char *path,
                        size_t offset, const char *text);
void build_files_append(struct build_files *files, edit_list *edits, const char *path,
                        const char *text);

/* The nearest folder above a step's output that has a file of that name; or NULL. */
const char *build_files_folder_with(const struct step *step, const char *name);

/* Gives the target the recorded compiles below its `objects`, in the order of `sources`. */
void target_take_compiles(struct target *target, const struct plan *plan, const word_list *sources);

/* `path` as seen from `folder`; both are whole. */
const char *relative_path(struct arena *arena, const char *folder, const char *path);

/* The `#include` lines of a header to precompile. */
const char *build_change_includes(struct build_files *files, const struct build_change *change);

bool build_change_has_user(const struct build_change *change, const struct step *step);

static inline bool build_change_is_cxx(const struct build_change *change) {
    return strcmp(change->language, "c++") == 0;
}

#endif

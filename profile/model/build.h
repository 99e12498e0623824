/* A whole build: its processes and a summary of each unit. The inside of a unit is large, so it is
 * shown to a visitor as it is read, and not kept. All strings are valid UTF-8, and never NULL. */
#ifndef CCPROF_MODEL_BUILD_H
#define CCPROF_MODEL_BUILD_H

#include "include/process_format.h"
#include "profile/model/machine_speed.h"
#include "profile/model/totals.h"
#include "profile/toolchain/tools.h"
#include "profile/util/map.h"

struct native_sample {
    const struct native_frame *innermost;
    uint64_t unit_start_epoch_ns; /* The rest is as in struct sample_stack. */
    uint64_t cpu_ns;
    uint32_t node;
    uint32_t detail;
};

/* The reader of a pipe ends at most this long after its writer. */
#define PIPE_DELAY_NS 50000000

/* As in LOG_FILE. */
struct file_note {
    enum file_fact fact;
    const char *path; /* Absolute. */
    uint64_t modified_epoch_ns;
    uint64_t size;
    uint64_t digest;
    const char *text;
};
typedef VECTOR(struct file_note) file_notes;

/* A file's time comes from a clock that ticks up to this much later than a process's. */
#define FILE_CLOCK_LAG_NS 12000000

struct remote_job {
    const char *source; /* NULL unless the process works for another machine. */
    const struct process *client;
};

/* From then on, a process has had this much memory of its own at its peak. */
struct memory_step {
    uint64_t epoch_ns;
    uint64_t own_bytes;
};

/* What --memory-limit did to a job. */
struct hold {
    uint64_t ns; /* From its arrival until its last run began. The process starts there. */
    uint64_t since_epoch_ns;
    uint64_t lost_cpu_ns;
    unsigned stops;
    bool is_waiting;
};

struct process {
    size_t index;
    struct process *parent; /* It comes earlier. NULL for the first process of a run. */
    struct process *first_child;
    struct process *last_child;
    struct process *previous_sibling;
    struct process *next_sibling;
    uint32_t pid;

    struct string_list command;  /* As it was started, before any exec; */
    const char *first_directory; /* and where. */

    /* After an exec, these are the last program's. */
    const char *tool;
    const char *program; /* Its real path, if that was recorded. */
    const char *directory;
    const char *workspace;   /* Bazel's, if it is part of an action; or NULL. */
    const char *output_base; /* Likewise. */
    struct string_list arguments;
    struct invocation invocation; /* It has only its words until process_parse. */
    const char *holds;            /* One of the PROGRAM_ names, or empty. */
    const char *owner;            /* As in owner.h, if it is the first of a run; or NULL. */

    enum blind_spot blind_spot;
    /* A driver's steps on one source, each of which reads what the last wrote. */
    struct process *previous_step;
    struct process *next_step;

    uint64_t start_epoch_ns;
    uint64_t end_epoch_ns;
    uint64_t start_ns; /* From the build's start, with the pauses between its runs left out. */
    uint64_t wall_ns;
    uint64_t cpu_ns;       /* Its own. */
    uint64_t total_cpu_ns; /* With its descendants'. */
    uint64_t waiting_ns;
    const char *lock; /* The file whose lock it waited for longest, or NULL; */
    uint64_t lock_ns; /* and its waits for all. */
    uint64_t peak_rss_bytes;
    uint64_t mapped_bytes;  /* The part of that which is files, or 0 if it is not known. */
    bool peak_has_children; /* Its parent gave that figure, which may be a descendant's. */
    VECTOR(struct memory_step) memory_steps; /* Empty unless it was seen from inside. */
    struct hold hold;
    bool has_ended; /* The log says how. Otherwise the status and the end are inferred. */
    enum status status;
    int exit_code;
    int signal;

    size_t depth; /* How many ancestors it has. */
    struct remote_job remote;
    file_notes files;
    uint64_t run_epoch_ns;                /* When the first process of its run began. */
    VECTOR(struct native_sample) samples; /* In order of time. */
    bool is_superseded;                   /* Its unit was built again, or is another build's. */
    unsigned unit_file_count;
    struct build_unit *unit; /* The latest that it ran, if any. */
};

typedef VECTOR(struct process *) process_list;

struct open_scope {
    const char *name;
    const char *detail;
    uint64_t duration_ns;
};

enum unit_kind {
    UNIT_COMPILE,
    UNIT_LINK,
    UNIT_RUN, /* Of a build script. */
    UNIT_KIND_COUNT
};

/* A time in which a process worked on one thread more, or one fewer, than usual. */
struct thread_span {
    uint64_t start_ns; /* From the start of the process. */
    uint64_t duration_ns;
    int threads;
};

/* Where the inside of one of a unit's steps can be read. */
struct unit_inside {
    const char *file;
    const struct process *process;
    uint64_t wall_ns; /* Without the start and the end of its process. */
    uint64_t ends_ns[COMPILER_END_COUNT];
    uint64_t ends_work[COMPILER_END_COUNT];
};

struct build_unit {
    const char *name;   /* Relative to the build's folder, if it lies in it. */
    const char *output; /* Likewise, or empty. */
    const char *title;  /* For people: a crate's has its version and its kind. */
    const char
        *crate_kind; /* Empty, as is the version, unless it is a crate or its build script. */
    const char *crate_version;
    const char *package; /* The folder of a crate's Cargo.toml, or empty. */
    bool is_dependency;  /* A crate that is not the user's. */
    uint32_t reused_codegen_units;
    uint32_t redone_codegen_units; /* Both are 0 unless it was compiled incrementally. */
    const char *tool;
    enum unit_kind kind;
    enum status status;
    struct process *process;
    VECTOR(struct unit_inside) insides; /* Empty if it has times only. */
    uint64_t wall_ns;
    uint64_t cpu_ns;
    bool is_time_trace; /* That file is clang's own. */
    bool is_harvested;
    bool has_precompiled;
    bool has_counters;
    bool is_counted;     /* Or has no use for counters. */
    uint64_t waiting_ns; /* It slept or was blocked. */
    uint64_t scoped_ns;  /* The part of its time that was seen from inside. */
    uint64_t busy_ns;    /* What it costs: its CPU time on all threads, and its waiting. */
    VECTOR(struct thread_span) thread_spans;
    uint64_t metadata_ns; /* When, from the start of its process, other crates could begin; or 0. */
    uint64_t assembler_ns; /* If a compiler's output goes through one. */
    uint64_t frontend_ns;
    uint64_t backend_ns;
    uint64_t peak_rss_bytes;
    uint64_t work;
    size_t function_count;
    VECTOR(struct open_scope) open_scopes; /* Outermost first. */
    /* Of the inputs that were seen from inside: the newest, and all that changed during its run. */
    file_notes inputs;
    const char *open_header; /* The one being parsed, or empty. */
};

/* Why a function that --probe matched has no calls, or not all. */
struct probe_outcome {
    const char *problem; /* In some unit; or NULL. */
    bool has_run;
};

/* As in struct log_memory, of the latest run. */
struct build_memory {
    uint64_t capacity_bytes;
    uint64_t limit_bytes;
    bool is_of_cgroup;
    uint32_t kills;
    uint64_t epoch_ns;
};

struct build {
    const char *path;      /* As a command must be given it; NULL for the default. */
    const char *directory; /* Where the first process ran. */
    uint64_t start_epoch_ns;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    unsigned cores; /* 0 if it is not known. */
    struct machine_speed speed;
    struct build_memory memory;
    bool is_from_time_traces;
    bool has_remote_clients;
    const char *first_loss;             /* Why the recording is incomplete, or NULL. */
    const struct process *unsuccessful; /* A recorded command that did not succeed, or NULL. */
    process_list processes;
    VECTOR(struct build_unit *) units;
    struct map warnings;   /* Read them with build_warning. */
    bool has_files;        /* Its processes have notes on them. */
    struct map file_facts; /* Those of `ccprof record`. Read them with build_file_fact. */
    struct map own_crates; /* Its keys are the names of the user's. */
    struct map rust_items; /* Read them with rust_items_find. */
    struct map probes;     /* Of struct probe_outcome, by name. */
    bool has_too_many_probes;
    struct map native_functions;
    struct map native_frames;
    struct arena arena;
};

/* Is shown the inside of each unit that has one, one at a time. */
struct unit_visitor {
    void (*visit)(void *context, const struct build_unit *summary, const struct unit *unit);
    void *context;
};

/* The outcome of reading one. */
struct read_unit {
    const char *problem;
    struct unit unit;
};

struct load_options {
    struct unit_visitor visitor;                 /* May be zero. */
    void (*progress)(size_t done, size_t total); /* May be NULL. */
    const char *only_run; /* The id of the one session to read, or NULL for all. */
    const char *folder;   /* That names start from; with NULL, that of the first process. */
    bool with_samples;
    bool has_counts;   /* The caller reads those, and they are a profile by themselves. */
    bool running_only; /* Leave out the units that have ended. */
};

void build_init(struct build *build);
void build_free(struct build *build);

/* Appends a process, as the last child of `parent` if that is not NULL. */
struct process *build_add_process(struct build *build, struct process *parent);

/* Appends a unit. Its name and output are as seen from `folder`. */
struct build_unit *build_add_unit(struct build *build, const char *folder, const char *name,
                                  const char *output);

const char *unit_kind_name(enum unit_kind kind);

static inline bool build_unit_is_crate(const struct build_unit *unit) {
    return unit->kind == UNIT_COMPILE && unit->crate_kind[0];
}

/* `path` as seen from `folder`, and relative to the build's folder if it lies in it. */
const char *build_display_path(struct build *build, const char *folder, const char *path);

/* NULL if `ccprof record` did not note that of the file. */
const struct file_note *build_file_fact(const struct build *build, enum file_fact fact,
                                        const char *path);
void build_add_file_fact(struct build *build, struct file_note note);

/* The note on the unit's output as its command began, or NULL. Notes on its inputs follow that one
 * in `(*noter)->files`. */
const struct file_note *build_old_output(const struct build *build, const struct build_unit *unit,
                                         const struct process **noter);

/* The busy time of all units, summed. */
uint64_t build_unit_time(const struct build *build);

/* How many times as long as their work the compiles took, for want of cores. At least 1. */
double build_slowdown(const struct build *build);

/* A parent comes before a child that started with it. Free the items. */
process_list build_processes_by_start(const struct build *build);

/* Puts the processes on the build's clock, and totals them. */
void build_finish(struct build *build);

/* Says what was not seen or was lost. Warnings that differ only in their `subject`, which may be
 * NULL, become one. */
void build_warn(struct build *build, const char *subject, const char *format, ...) PRINTS(3, 4);

/* "the build failed: ...", which the caller frees; or NULL if it succeeded. */
char *build_outcome(const struct build *build);

/* Warns that a file could not be read. */
void build_leave_out(struct build *build, const char *path, const char *problem);

/* The warning at `index`, below `warnings.values.count`. The caller frees it. */
char *build_warning(const struct build *build, size_t index);

/* Completes its invocation. */
void process_parse(struct process *process, struct arena *arena);

static inline enum tool_role process_role(const struct process *process) {
    return process->invocation.tool->role;
}

bool process_has_response_file(const struct process *process);

/* The name that it is listed under: a cache that poses as the compiler gets its own. */
const char *process_name(const struct process *process);

/* The process that has the command line that the user wrote for this step. */
const struct process *process_driver(const struct process *process);

/* For a link, that of the compiler that started it. */
const struct compiler *unit_compiler(const struct build_unit *unit);

/* On the build's clock. */ static inline uint64_t process_end(const struct process *process) {
    return process->start_ns + process->wall_ns;
}

/* The nearest unit among its ancestors, or NULL. */
struct build_unit *process_outer_unit(const struct process *process);

/* Walks the tree below `root`, parents first: start with `root`, and the last gives NULL. */
struct process *process_next(const struct process *root, const struct process *process);

#endif

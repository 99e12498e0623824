/* One compile, as every reader delivers it. All strings are valid UTF-8, never NULL, and belong to
 * the unit. Times count from the unit's start.
 *
 * This file, the unit file's reader and the Chrome exporter also run inside the compiler, so they
 * report a lack of memory and never exit. */
#ifndef CCPROF_MODEL_UNIT_H
#define CCPROF_MODEL_UNIT_H

#include "include/times.h"
#include "include/unit_format.h"
#include "profile/util/utf8.h"

#include "profile/toolchain/invocation.h"
#include <stdbool.h>
#include <stddef.h>

#define NO_INDEX UINT32_MAX
/* Seventy years: readers refuse longer times, so that the sum of a few cannot overflow. */
#define LONGEST_NS ((uint64_t)1 << 61)

/* Clang refuses includes that nest deeper than 200. */
#define DEEPEST_INCLUDE 256

enum status {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_KILLED,
    STATUS_RUNNING
};

struct unit_thread {
    uint32_t tid;
    const char *name;
};

/* A parent comes before its children. */
struct unit_node {
    const char *name;
    uint32_t parent;
    uint32_t thread;
    enum category category;
    uint64_t count;
    uint64_t total_ns;
    uint64_t stalled_ns;
};

/* On each thread, an event comes after all those inside it, and they come together. */
struct unit_event {
    const char *detail;
    const char *file; /* Where a template is defined, or empty. */
    uint32_t line;
    uint32_t node;
    bool open;             /* It had not ended when the recording did. */
    bool is_always_listed; /* It is listed on any machine, however fast. */
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
    uint64_t work;
};

struct interval {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
};

/* In the order in which they began: a parent comes before its children. */
struct unit_include {
    const char *path;
    uint32_t parent;
    uint32_t thread;
    bool open;
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
    uint64_t work;
    struct interval lexing; /* If that was done ahead. The times above are then the parser's. */
};

/* A function, an item or a Rust macro. One that several threads worked on appears once for each. */
struct unit_function {
    const char *name;
    uint64_t total_ns;
    uint64_t stalled_ns;
    uint32_t work;
    uint32_t ir_instructions;
    uint32_t first_ir_instructions;
    uint32_t calls;
};

struct unit_place {
    const char *name;
    const char *file;
    uint32_t line;
    enum declaration_kind kind;
};

/* These are as in unit_format.h. */
struct unit_span {
    enum span_kind kind;
    struct unit_place place;
    uint32_t use_line;
    uint32_t tokens; /* Or the number of short evaluations. */
    const char *root;
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
    uint64_t elsewhere_ns;
};

struct unit_definition {
    const char *symbol;
    const char *caller;
    struct unit_place place;
    uint64_t making_ns;
};

struct unit_description {
    const char *subject;
    const char *macro;
    struct unit_place place;
};

struct unit_input {
    const char *path;
    uint64_t modified_epoch_ns;
};

struct unit_link {
    const char *from;
    const char *to;
};

struct unit_weighted_link {
    const char *from;
    const char *to;
    uint32_t weight;
};

struct unit_directive {
    uint32_t includer; /* NO_INDEX for the source file. */
    uint32_t target;   /* Past the includes if the compile ended there. */
    uint32_t line;
};

struct unit_probe_glob {
    const char *glob;
    const char *near;
    uint32_t matches;
    uint32_t left_out;
};

struct unit_probe {
    const char *name;
    const char *problem;
};

/* A node is NO_INDEX where there is none, and a caller NULL. */
struct unit_probe_calls {
    const struct unit_probe *probe;
    const struct unit_probe *caller;
    uint32_t node;
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns;
    uint64_t overhead_ns;
};

struct unit_probe_event {
    const struct unit_probe *probe;
    uint32_t node;
    uint64_t start_ns;
    uint64_t duration_ns;
};

struct unit_ir_size {
    const char *function;
    uint32_t node;
    uint32_t before;
    uint32_t after;
};

/* As struct rise_record. In order of time on each thread. */
struct unit_rise {
    uint32_t thread;
    uint32_t node;       /* Or NO_INDEX. */
    const char *subject; /* Or empty. */
    uint64_t time_ns;
    uint64_t from_bytes;
    uint64_t to_bytes;
    uint64_t mapped_bytes;
    uint64_t faults;
};

/* A total that a clang trace gives, which takes in the events that it does not list. */
struct stated_total {
    const char *name;
    enum category category; /* CATEGORY_COUNT if it is not known. */
    uint64_t count;
    uint64_t total_ns;
    uint64_t stalled_ns;
};

struct unit {
    const char *name;
    const char *output;
    const char *tool;
    const char *directory;
    const char *host;
    const char *crate_kind; /* Empty unless the compiler is rustc. */
    const char *crate_version;
    const char *package;
    const char *reuse;
    const char *harvest; /* The compiler's own trace, if the unit has that and no more; or empty. */
    struct string_list arguments;
    struct invocation invocation; /* Of those, once it is part of a build. */
    struct string_list system_folders;
    const char *precompiled; /* The header that it loaded, or empty. */
    struct string_list hooks;
    struct string_list notes;

    enum status status;
    bool closed; /* The writer set the totals below. Otherwise they are as of its last hook. */
    bool is_cut_short; /* Recording stopped before the compile did. */
    uint32_t pid;
    uint64_t image;
    uint64_t start_epoch_ns;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t peak_rss_bytes;
    uint64_t granularity_ns;

    const char **strings; /* By their numbers in the file, for samples. */
    size_t string_count;
    struct unit_thread *threads;
    size_t thread_count;
    struct unit_node *nodes;
    size_t node_count;
    struct unit_event *events;
    size_t event_count;
    struct unit_include *includes;
    size_t include_count;
    struct unit_function *functions;
    size_t function_count;
    struct unit_function *items;
    size_t item_count;
    struct unit_function *macros;
    size_t macro_count;
    struct unit_description *descriptions;
    size_t description_count;
    struct unit_link *instances;
    size_t instance_count;
    struct unit_link *uses;
    size_t use_count;
    struct unit_weighted_link *forced_calls;
    size_t forced_calls_count;
    struct unit_weighted_link *proofs;
    size_t proof_count;
    struct unit_link *real_paths;
    size_t real_path_count;
    struct unit_input *inputs;
    size_t input_count;
    struct unit_span *spans;
    size_t span_count;
    struct unit_definition *definitions;
    size_t definition_count;
    struct unit_directive *directives;
    size_t directive_count;
    struct unit_probe_glob *probe_globs;
    size_t probe_glob_count;
    struct unit_probe *probes;
    size_t probe_count;
    struct unit_probe_calls *probe_calls;
    size_t probe_calls_count;
    struct unit_probe_event *probe_events;
    size_t probe_event_count;
    struct unit_ir_size *ir_sizes;
    size_t ir_size_count;
    struct unit_rise *rises;
    size_t rise_count;
    struct stated_total *stated_totals;
    size_t stated_total_count;

    const struct process *process;   /* The one that ran it, once it is part of a build. */
    const struct unit_inside *place; /* Likewise, what the build keeps of it. */
    struct name_total *totals;       /* From totals_keep, or NULL. */
    size_t total_count;
    enum utf8_repair repair;
    struct unit_block *blocks;
    char *spare; /* In one of those, for texts. */
    size_t spare_size;
};

#define TOO_DEEP "nested deeper than the limit of 16,384"

/* An empty unit. */
void unit_init(struct unit *unit);
void unit_free(struct unit *unit);

/* Zeroed memory that is freed with the unit, or NULL. */
void *unit_allocate(struct unit *unit, size_t count, size_t size);
/* The same, but not zeroed. */
void *unit_allocate_bytes(struct unit *unit, size_t size);

/* A copy of the bytes as valid UTF-8 that is freed with the unit, or NULL. */
const char *unit_copy_text(struct unit *unit, const char *bytes, size_t size);

/* Returns NULL, or why the unit is refused: its scopes or its includes nest too deeply. */
const char *unit_check_nesting(const struct unit *unit);

/* Says when the unit ended, or what time it is if it still runs. Open scopes and includes are
 * extended to then, and added to the totals. Call it once, before any analysis. */
void unit_settle(struct unit *unit, uint64_t wall_ns);

/* A time without the waits for a core or another thread, which only timelines show. */
#define OWN_TIME(record) time_less((record)->total_ns, (record)->stalled_ns)
#define OWN_DURATION(record) time_less((record)->duration_ns, (record)->stalled_ns)

/* GCC looks at each of its passes, also those that are turned off. */
static inline bool unit_node_has_run(const struct unit_node *node) {
    return node->count || node->total_ns;
}

static inline bool unit_is_crate(const struct unit *unit) {
    return unit->crate_kind[0] != '\0';
}

const char *status_name(enum status status);

#endif

/* What the runtime asks of the modules that are opened only when needed, and hold everything which
 * needs a library besides libc. The companion attaches hooks. The writer finishes a unit's files,
 * and a small compile can do without it. The unwinder is for sampling, and the prober for probes.
 */
#ifndef CCPROF_COMPANION_H
#define CCPROF_COMPANION_H

#include "include/loaded_file.h"
#include "include/unit_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COMPANION_FILE "libccprof-companion.so"
#define COMPANION_SYMBOL "ccprof_companion"
#define WRITER_FILE "libccprof-writer.so"
#define WRITER_SYMBOL "ccprof_writer"
#define UNWINDER_FILE "libccprof-unwinder.so"
#define UNWINDER_SYMBOL "ccprof_unwinder"
#define PROBER_FILE "libccprof-prober.so"
#define PROBER_SYMBOL "ccprof_prober"
/* Raised whenever a table changes, so that files from two releases refuse each other. */
#define COMPANION_ABI 5

struct function_extent {
    void *entry;
    size_t size; /* 0 to have it looked up among the exported functions. */
};

struct redirect {
    struct function_extent function; /* Its callers are to be diverted. */
    void *replacement;               /* Where they go. */
    void **original;                 /* Receives an address that runs the function as it was. */
};

/* Sees the calls of a function whose signature need not be known: every register reaches it as it
 * was, with up to sixteen words of arguments on the stack, and so does every result. */
struct watch {
    /* `arguments` are the integer argument registers. Returns whether to hear of the call's end. */
    bool (*enter)(struct watch *watch, const uintptr_t *arguments);
    void *original; /* Set once it is attached. */
    struct function_extent function;
    const char *problem; /* Or else why not. */
};

struct counting_choices {
    bool is_atomic;
    bool is_optimised;
    bool is_doc_test;
    bool strips_debug_information;
};

/* Those that return text return NULL on success, and otherwise the reason, which is never freed. */
struct companion {
    unsigned abi;
    /* Diverts all of these functions of one loaded file, or none. No other thread may be in
     * them. */
    const char *(*redirect)(const struct redirect *redirects, size_t count);
    /* The same, but for as many as it can. `leave` is called as a watched call returns, and also as
     * an exception passes through it. A process has one `leave`. */
    void (*watch)(struct watch *const *watches, size_t count, void (*leave)(void));
    /* If the function is small and calls one large one, that one; or else itself. Its callers may
     * have inlined it. */
    struct function_extent (*unwrap)(struct function_extent function);
    /* Finds functions, exported or not, in the loaded file that holds `address`. The names are Rust
     * paths without hashes, or else symbols: whole, or their start and a `*`, or after a `?` a
     * shell pattern that any symbol may match. One that is missing or ambiguous gets a NULL entry.
     * The search is remembered in the folder `cache`. */
    const char *(*find_functions)(const void *address, const char *const *names,
                                  struct function_extent *functions, size_t count,
                                  const char *cache);
    /* Copies the start of a section of that file, and returns how many bytes that was. */
    size_t (*read_section)(const void *address, const char *name, void *bytes, size_t size);
    /* Whether the constants of that file hold the text. */
    bool (*has_text)(const void *address, const char *text);
    /* Fails if the symbol is not Rust's, or if its name does not fit. */
    bool (*demangle_rust)(const char *symbol, char *name, size_t size);
    /* Finds the C API of the LLVM that holds `llvm_code`. Call it before the host has threads. */
    const char *(*instrument_prepare)(const void *llvm_code);
    /* Adds counters to a module that has none yet. */
    const char *(*instrument_module)(void *module, struct counting_choices choices);
};

struct writer {
    unsigned abi;
    /* Writes the Chrome trace of a closed unit file. */
    const char *(*write_trace)(const char *unit_path, const char *trace_path, bool shows_values);
    /* Replaces a closed unit file with its compressed form. */
    const char *(*pack_unit)(const char *unit_path);
    /* Makes the pass tree of an open unit, `now_ns` after its start, which the caller frees. */
    const char *(*pass_tree)(const char *unit_path, uint64_t now_ns, char **tree);
};

struct unwinder {
    unsigned abi;
    file_finder **find_file; /* Set it first. */
    /* The stack that a signal interrupted, for a function that its handler calls. That is safe once
     * the thread has called this outside one, with no context. */
    size_t (*backtrace)(void **frames, size_t capacity, const void *context, uintptr_t stack_end);
};

/* Where a thread is. Times are on the monotonic clock. */
struct probe_site {
    uint64_t unit_start_ns;
    uint64_t granularity_ns;
    uint64_t scope_start_ns;
    uint32_t node; /* 0 outside any scope. */
};

/* Whether this thread's calls count now. It may run anywhere, so it only reads memory. */
typedef bool probe_locator(struct probe_site *site);

/* Appends a record to the unit, with `text` after it unless that is NULL. Returns its number. */
typedef uint32_t record_appender(enum record_type type, const void *record, size_t size,
                                 const char *text);

struct prober {
    unsigned abi;
    /* Probes what the globs match in the files that were loaded since the last call. The process
     * must have no other thread. */
    const char *(*attach)(const char *globs, const char *cache, probe_locator *locate);
    /* Writes the records of the unit that is being recorded. */
    void (*report)(record_appender *append);
};

#endif

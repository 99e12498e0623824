/* The file that one compile leaves, shared by its writer and its reader. docs/format.md describes
 * it. Integers are little-endian, and times are nanoseconds. */
#ifndef CCPROF_UNIT_FORMAT_H
#define CCPROF_UNIT_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define RECORDING_VERSION 1
#define DEFAULT_PROFILE "ccprof-out"
#define UNIT_MAGIC "CCPRUNIT"
#define UNIT_SUFFIX ".ccunit"
#define TRACE_SUFFIX ".json"
/* Where a compiler's functions were found, for the next process of the build. Readers ignore it. */
#define SEARCH_SUFFIX ".ccfind"
/* What `ccprof record` keeps from one recording for the next. Readers ignore it. */
#define MEMO_SUFFIX ".ccmemo"
#define IGNORE_FILE ".gitignore"
#define IGNORE_ALL "*\n"
/* An empty folder by this name makes cargo leave the recording out of the package that it is in. */
#define CARGO_MARKER "Cargo.toml"
/* Ends the name of a file that is still being written, and will be renamed. */
#define PARTIAL_SUFFIX ".ccpart"

/* Of scopes, of includes and of processes. The writer stops there, and readers refuse more. */
#define DEEPEST_NESTING 16384

enum unit_state {
    UNIT_OPEN,
    UNIT_SUCCEEDED,
    UNIT_FAILED,
    UNIT_CRASHED, /* The process outlived the compile's crash, or left through exit. */
};

struct unit_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size;
    uint64_t used;  /* The bytes of whole records, this header included. */
    uint64_t image; /* The program image that ran the compile; see process_format.h. */
    uint32_t pid;
    uint32_t state;
    uint64_t start_epoch_ns; /* Every other time in the file counts from here. */
    uint64_t wall_ns;        /* This and the next two are set as the state leaves UNIT_OPEN. */
    uint64_t cpu_ns;
    uint64_t peak_rss_bytes;
    uint64_t granularity_ns;
    uint32_t stop_errno; /* Why recording stopped early, or 0. */
    uint32_t mismatches; /* Ends that did not match their begin. */
    /* If not 0, the records are one Zstandard frame of this size. `used` counts them unpacked. */
    uint64_t packed_size;
};

/* A record refers to an earlier one by its number among those of its type, from 1. 0 is none. */
enum record_type {
    RECORD_PADDING,
    RECORD_STRING,
    RECORD_PROPERTY,
    RECORD_THREAD,
    RECORD_STACK,
    RECORD_NODE,
    RECORD_EVENT,
    RECORD_INCLUDE,
    RECORD_FUNCTION,
    RECORD_ITEM,
    RECORD_SPAN,
    RECORD_DEFINITION,
    RECORD_DIRECTIVE,
    RECORD_PARSE,
    RECORD_MACRO,
    RECORD_DESCRIPTION,
    RECORD_INSTANCE,
    RECORD_USE,
    RECORD_INPUT,
    RECORD_PROBE_GLOB,
    RECORD_PROBE,
    RECORD_PROBE_CALLS,
    RECORD_PROBE_EVENT,
    RECORD_IR_SIZE,
    RECORD_REAL_PATH,
    RECORD_RISE,
    RECORD_FORCED_CALLS,
    RECORD_PROOFS,
    RECORD_TYPE_COUNT
};

/* Each record opens with a tag: its type in the low byte, and above that its size in units of
 * RECORD_ALIGNMENT. */
#define RECORD_ALIGNMENT 8
#define RECORD_MAX_SIZE (((size_t)1 << 24) * RECORD_ALIGNMENT - RECORD_ALIGNMENT)
#define RECORD_TAG(type, size) ((uint32_t)(type) | (uint32_t)((size) / RECORD_ALIGNMENT) << 8)
#define RECORD_TAG_TYPE(tag) ((tag)&0xffU)
#define RECORD_TAG_SIZE(tag) ((size_t)((tag) >> 8) * RECORD_ALIGNMENT)

/* The bytes follow, and then a NUL. */
struct string_record {
    uint32_t tag;
    uint32_t size;
};

enum property_key {
    PROPERTY_NAME,       /* The source file, or the crate. */
    PROPERTY_OUTPUT,     /* The file that the compile writes. */
    PROPERTY_TOOL,       /* The program's name. */
    PROPERTY_DIRECTORY,  /* The working folder. */
    PROPERTY_HOST,       /* The LLVM, the GCC or the rustc in use. */
    PROPERTY_ARGUMENT,   /* One for each of the compiler's arguments. */
    PROPERTY_HOOK,       /* One for each hook, with the way in which it was attached. */
    PROPERTY_NOTE,       /* One for each thing that was not seen, with the reason. */
    PROPERTY_CRATE_KIND, /* Only rustc's units have one. */
    PROPERTY_CRATE_VERSION,
    PROPERTY_HARVEST,       /* The compiler's own -ftime-trace, in place of all other records. */
    PROPERTY_SYSTEM_FOLDER, /* One for each that it searches, and its arguments do not name. */
    PROPERTY_PRECOMPILED,   /* The precompiled header that it loaded. */
    PROPERTY_PACKAGE,       /* The folder of a crate's Cargo.toml. */
    PROPERTY_REUSE, /* An incremental compile's codegen units: "REUSED REDONE SAME PERCENT". The
                       last two are of those that were redone to the same code: their number, and
                       their share of the redone bytes. */
};

#define CRATE_BUILD_SCRIPT "build script"
#define CRATE_DOCUMENTATION "documentation"
/* Front-end scopes that readers know by name. */
#define SCOPE_METADATA "generate_crate_metadata"
#define SCOPE_EXPAND_CRATE "expand_crate"
#define SCOPE_MACRO "expand_macro"
#define SCOPE_OBLIGATION "evaluate_obligation"
#define SCOPE_MAKE_IR "codegen_module"
#define SCOPE_COLLECT_INSTANCES "collect_and_partition_mono_items"
#define SCOPE_PROC_MACRO "expand_proc_macro"
#define SCOPE_KEEP_SESSION "incr_comp_finalize_session_directory"
#define SCOPE_FAT_LTO "LLVM_fatlto"
/* When GCC does this depends on the machine's memory, so it is no work. */
#define SCOPE_COLLECTING "garbage collection"
/* The only name in CATEGORY_BLOCKED. */
#define SCOPE_WAITING "(waiting)"
/* LLVM's work on one module, in hosts that have several. The detail starts with the module's name,
 * and may go on with a description after a space. */
#define SCOPE_OPTIMISE_MODULE "LLVM_module_optimize"
#define SCOPE_GENERATE_MODULE "LLVM_module_codegen"
/* Likewise GCC's work in a link: on the whole program, and on one partition. */
#define SCOPE_WHOLE_PROGRAM "WPA"
#define SCOPE_PARTITION "LTRANS"

/* The value follows, and then a NUL. */
struct property_record {
    uint32_t tag;
    uint32_t key;
    uint32_t size;
};

struct thread_record {
    uint32_t tag;
    uint32_t tid;
    uint64_t last_seen_ns; /* The latest hook call. */
    char name[16];
};

struct stack_frame {
    uint32_t node;
    uint32_t detail; /* A string; if it is 0, the detail is in the stack's text. */
    uint32_t text_offset;
    uint32_t text_size;
    uint64_t start_ns;
    uint64_t work_before; /* The stack's `work` as this scope began. */
};

/* A thread's open scopes; its last stack record counts. The frames follow, and then the text. */
struct stack_record {
    uint32_t tag;
    uint32_t thread;
    uint32_t frame_capacity;
    uint32_t text_capacity;
    uint64_t depth;
    uint64_t work; /* The scopes that the thread has begun. */
};

enum category {
    CATEGORY_COMPILER, /* The compile as a whole. */
    CATEGORY_FRONTEND,
    CATEGORY_TEMPLATE, /* An instantiation, which is front-end work. */
    CATEGORY_BACKEND,
    CATEGORY_PASS,
    CATEGORY_ANALYSIS,
    CATEGORY_USER, /* From ccprof.h. */
    CATEGORY_WAIT, /* Front-end work that also waits for other threads. */
    CATEGORY_LINK,
    CATEGORY_NATIVE,  /* A sampled function. Only readers make these. */
    CATEGORY_BLOCKED, /* The thread slept, or waited for something other than a core. */
    CATEGORY_COUNT
};

static inline bool category_is_frontend(enum category category) {
    return category == CATEGORY_FRONTEND || category == CATEGORY_TEMPLATE;
}

static inline bool category_is_backend(enum category category) {
    return category == CATEGORY_BACKEND || category == CATEGORY_PASS ||
           category == CATEGORY_ANALYSIS;
}

/* The total of all ended scopes with one path of names, on one thread. */
struct node_record {
    uint32_t tag;
    uint32_t parent;
    uint32_t name;
    uint32_t thread_and_category; /* The category is the low byte. */
    uint64_t count;
    uint64_t total_ns;
    uint64_t
        stalled_ns; /* The part of the total that went to waits for a core or another thread. */
};

/* In an event's `work`: it would have been kept however fast it was. */
#define EVENT_IS_ALWAYS_LISTED (1U << 31)

/* One scope, written as it ends. */
struct event_record {
    uint32_t tag;
    uint32_t node;
    uint32_t detail;
    uint32_t work;
    uint32_t file; /* Where a template is defined, if the compiler says. */
    uint32_t line;
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
};

#define INCLUDE_OPEN UINT64_MAX

/* One visit to a header, written as it begins. If the compiler lexes all of its input first, that
 * is the lexing, and a RECORD_PARSE has the parsing: its `parent` is the visit, and it has no path.
 */
struct include_record {
    uint32_t tag;
    uint32_t thread;
    uint32_t parent;
    uint32_t path;
    uint64_t start_ns;
    uint64_t duration_ns; /* INCLUDE_OPEN until the header ends. */
    uint64_t stalled_ns;
    uint64_t work;
};

/* All that one thread's passes and analyses spent on one function; or, as RECORD_ITEM, all that
 * rustc's front end did on one item; or, as RECORD_MACRO, on expanding one macro. */
struct function_record {
    uint32_t tag;
    uint32_t name;
    uint32_t work;
    uint32_t ir_instructions; /* As it reached the code generator; 0 if it never did. */
    uint64_t total_ns;
    uint64_t stalled_ns;
    uint32_t first_ir_instructions; /* As it reached its first pass of the optimiser. */
    uint32_t calls;                 /* Of a macro. */
};

enum declaration_kind {
    DECLARATION_OTHER,
    DECLARATION_FUNCTION,
    DECLARATION_VARIABLE,
    DECLARATION_TYPE,
    DECLARATION_TEMPLATE,
    DECLARATION_ASSERTION,
    DECLARATION_KIND_COUNT
};

/* Where a declaration or the use of a macro stands. Any of it can be 0. */
struct source_place {
    uint32_t name;
    uint32_t file;
    uint32_t line;
    uint32_t kind; /* Of a declaration. */
};

enum span_kind {
    SPAN_DECLARATION, /* Outside any but a namespace. All that one use of a macro makes is one. */
    SPAN_DEFERRED,    /* An instantiation that the declaration left for the end of the unit. */
    SPAN_MACRO,       /* From its use until the last of its tokens is read. */
    SPAN_WARNINGS,    /* The analyses of a function's body that warnings need. */
    /* Of a constant, whose place is the outermost function that it calls. One record for each
     * function has all its short evaluations, in `elsewhere_ns`. */
    SPAN_EVALUATION,
    SPAN_KIND_COUNT
};

/* A time that belongs to a place, and outlasted the granularity. It is no scope, and adds no work:
 * it can begin or end inside one. */
struct span_record {
    uint32_t tag;
    uint32_t kind;
    struct source_place place;
    /* Of what asked for a deferred instantiation; or of a macro's use that an earlier span began.
     */
    uint32_t use_line;
    union {
        uint32_t tokens; /* That a macro and those inside it made. */
        uint32_t short_evaluations;
        uint32_t root; /* The outermost template that asked for a deferred one, or 0. */
    };
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t stalled_ns;
    /* More of its time, without stalls: lexing that was done ahead, or short instantiations. A
     * record may end before this. */
    uint64_t elsewhere_ns;
};

/* A function or a large variable, as its IR is made. Only a variable has a name. */
struct definition_record {
    uint32_t tag;
    uint32_t symbol; /* Of the function, or of the one that initialises the variable; or 0. */
    uint32_t
        caller; /* The symbol of an earlier function that uses it; its own if none does; or 0. */
    uint32_t making_us; /* Without stalls; 0 if that lay in a span. */
    struct source_place place;
};

/* Where a Rust item stands, or the costliest call so far of a macro. Only an impl has a name. In
 * C++, the subject is an instance of a template, and the place an alias for it. */
struct description_record {
    uint32_t tag;
    uint32_t subject; /* The item's path, or the macro. */
    uint32_t macro;   /* The outermost that generated the item, whose call is then its place. */
    struct source_place place;
};

/* As RECORD_INSTANCE, an item and the symbol of one of its instances. As RECORD_USE, a symbol and
 * one that it refers to. As RECORD_REAL_PATH, a path with links or dots in it and where that leads:
 * it is a file's if that is a link itself, and otherwise a folder's, which ends in a slash. */
struct link_record {
    uint32_t tag;
    uint32_t from;
    uint32_t to;
};

/* As RECORD_FORCED_CALLS, how often a function calls one that must be inlined, before the
 * optimiser. A function that is in several modules has this again. As RECORD_PROOFS, the
 * microseconds that rustc spent for an item, or for small ones if that is 0, on proving bounds of a
 * trait. */
struct weighted_link_record {
    uint32_t tag;
    uint32_t from;
    uint32_t to;
    uint32_t weight;
};

/* A header, or a source of one of the user's crates. */
struct input_record {
    uint32_t tag;
    uint32_t path;
    uint64_t modified_epoch_ns;
};

/* An `#include`, also one that a guard skipped. */
struct directive_record {
    uint32_t tag;
    uint32_t includer; /* An include, or 0 for the source file. */
    uint32_t target; /* The include that it began, which comes later; or else the header's first. */
    uint32_t line;   /* 0 for the command line. */
};

#define MOST_PROBES 2000
/* Between the globs in CCPROF_PROBE. */
#define PROBE_SEPARATORS ";\n"
#define LONGEST_PROBES 4000

struct probe_glob_record {
    uint32_t tag;
    uint32_t glob;
    uint32_t matches;
    uint32_t left_out; /* Those of its matches that came after MOST_PROBES. */
    uint32_t near;     /* If it has none, the names that are most like it, one to a line. */
};

/* The host's functions of one name, which a glob matched. */
struct probe_record {
    uint32_t tag;
    uint32_t name;
    uint32_t problem; /* Why they could not be probed, or not all; or 0. */
};

/* One thread's calls of a probe from inside one other, under one scope. Times leave out the stalls
 * and the probes' own cost. */
struct probe_calls_record {
    uint32_t tag;
    uint32_t probe;
    uint32_t caller;
    uint32_t node;
    uint64_t count;
    uint64_t total_ns; /* Of those that were not inside another call of the same. */
    uint64_t self_ns;
    uint64_t overhead_ns;
};

/* A call that outlasted the granularity, and ended in the scope that it began in. */
struct probe_event_record {
    uint32_t tag;
    uint32_t probe;
    uint32_t node;
    uint64_t start_ns;
    uint64_t duration_ns;
};

/* A change in a function's size. */
struct ir_size_record {
    uint32_t tag;
    uint32_t function; /* Its symbol. */
    uint32_t node;     /* The pass; or 0 if it was found between two. */
    uint32_t before;
    uint32_t after;
};

/* A thread saw that the process's peak had risen. The peaks leave out mapped files, such as the
 * compiler's own code. Several threads can see one rise, and their faults say whose it was. */
struct rise_record {
    uint32_t tag;
    uint32_t thread;
    uint32_t node;    /* The innermost scope, or 0. */
    uint32_t subject; /* The function, item or macro that this worked on, or 0. */
    uint64_t time_ns;
    uint64_t from_bytes; /* The peak as the thread last saw it. */
    uint64_t to_bytes;
    uint64_t mapped_bytes; /* The most so far. */
    uint64_t faults;       /* The thread's page faults meanwhile. */
};

#endif

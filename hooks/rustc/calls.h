/* The functions of rustc's that the hooks call. None runs a query, so the incremental cache does
 * not see them. They rest on rustc's layouts and calling convention, which no check at run time can
 * fully confirm. */
#ifndef CCPROF_RUSTC_CALLS_H
#define CCPROF_RUSTC_CALLS_H

#include "include/companion.h"
#include "preload/scope.h"

/* The releases whose source was read, and between which the tests run. */
#define RUSTC_OLDEST_CHECKED 85
#define RUSTC_NEWEST_CHECKED 97

#define LOCAL_CRATE 0
/* The first number that is no index, and so can be an enum's tag. */
#define NICHE 0xffffff01U
#define LONGEST_RUST_NAME 4096

/* Where the compiler was built with a profile, a query's provider is inlined into its caller, and
 * its own symbol is never called. That caller is never inlined, but only .symtab has it. It is an
 * instance of a generic function up to 1.94. */
#define CALLER_MARK "__rust_begin_short_backtrace"
#define CALLER_OF(query) "rustc_query_impl::query_impl::" query "::invoke_provider_fn::" CALLER_MARK
#define OLD_CALLER_OF(query) \
    "?*" CALLER_MARK "NCNC*10query_impl*[0-9]" query "13dynamic_querys0_00*"

/* Vec and String, whose memory is from malloc. */
struct rust_vector {
    size_t capacity;
    char *data;
    size_t size;
};

/* rustc_hir::definitions::DefPath */
struct def_path {
    struct rust_vector components;
    uint64_t crate_and_spare[5];
};

/* rustc_span::Span, in one register. */
typedef uint64_t rust_span;

/* rustc_span::hygiene::ExpnData */
struct expansion {
    uint32_t parent_crate; /* A niche if the expansion has not begun. */
    uint32_t parent;
    uint64_t definition;
    uint32_t module[2];
    uint64_t kind; /* Its low byte is 0 for the crate's own text. */
    rust_span call_site;
    uint64_t rest[5]; /* One less up to 1.86. */
};

/* A result of more than two words comes through a first argument. */
struct rustc_calls {
    void (*path_of)(struct def_path *result, uintptr_t context, uint32_t index, uint32_t crate);
    void (*print_path)(struct rust_vector *result, const struct def_path *path);
    /* It would run queries for an item of the local crate. */
    void (*print_foreign)(struct rust_vector *result, uintptr_t context, uint32_t index,
                          uint32_t crate);
    rust_span (*span_of)(uintptr_t context, uint32_t index); /* 0 past the last item. */
    rust_span (*call_site_of)(rust_span span);
    void (*expansion_of)(struct expansion *result, rust_span span);
    void (*print_macro)(struct rust_vector *result, const uint64_t *kind);
    uintptr_t *(*source_map)(void);
    void (*print_span)(struct rust_vector *result, const void *source_map, rust_span span);
};

/* Any can be NULL. */
extern struct rustc_calls rustc_calls;

#define RUSTC_CALL_NAME_COUNT 10
extern const char *const rustc_call_names[RUSTC_CALL_NAME_COUNT];

/* Turns the calls on, or notes why not. `minor` is as in 1.95, or 0 if it is not known. */
void rustc_calls_start(const struct function_extent found[RUSTC_CALL_NAME_COUNT], unsigned minor);
bool rustc_calls_are_on(void);
extern unsigned rustc_minor;
/* For when a result was not as expected. */
void rustc_calls_give_up(void);

/* Frees it, unless it is unsound. Then it gives up, and fails. */
bool rust_vector_free(const struct rust_vector *vector);

/* Copies as much as fits, and frees it as above. */
bool rust_string_take(const struct rust_vector *string, char text[LONGEST_RUST_NAME]);

#endif

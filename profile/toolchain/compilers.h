/* What differs between the compilers: how they name functions, and the advice that suits
 * them. */
#ifndef CCPROF_TOOLCHAIN_COMPILERS_H
#define CCPROF_TOOLCHAIN_COMPILERS_H

#include <stdbool.h>

/* Readers give this name to the spans of SPAN_WARNINGS. */
#define WARNING_ANALYSES "analyses for warnings"
/* And this to the time of the assembler after a compiler. */
#define ASSEMBLING "Assemble"

/* What a flag saves, to the time of its steps. */
enum remedy_saving {
    SAVES_UNKNOWN, /* That work may fall to others. */
    SAVES_THAT,
    SAVES_MORE, /* Other steps get less work too. */
};

/* Work that a flag turns off. */
struct remedy {
    const char *const *steps; /* Patterns for its phases and passes. */
    unsigned least_percent;   /* Of a cost, for it to be named. */
    const char *what;
    const char *advice;
    enum remedy_saving saving;
    const char *const *flags; /* For `tune` to measure; NULL if it has a trade of its own. */
    const char *price;
};

#define MOST_REMEDIES 16

struct compiler {
    char *(*set_of)(const char *function); /* The caller frees it. */
    /* Patterns, for where no file says whose a set is. NULL if its crate says that. */
    const char *const *library_sets;
    bool counts_each_symbol; /* Symbols that share a name are instances, and not one constructor's
                                forms. */
    struct remedy remedies[MOST_REMEDIES]; /* Ends with one that has no steps. */
    const char *back_end;                  /* As in "mostly in LLVM". */
    const char *work_on_place;             /* What its front end does with a declaration. */
    /* As in "Precompile it, with …"; empty if nothing makes such a header hold its instantiations.
     */
    const char *with_instantiations;
    const char *forced_inlining; /* The attribute. */
    const char *advice_on_forced_inlining;
    const char *advice_on_generic;
    const char *advice_on_copies;
    const char *advice_on_slow_linker;
    const char *advice_on_fast_linker;
    const char *advice_on_link_time;
    const char *advice_on_repeated_lto;
    const char *advice_on_critical_path;
};

extern const struct compiler clang_compiler, gcc_compiler, rust_compiler;

/* Whether a pass only runs others. Their totals would top any list, so they share a name. */
#define PASS_MANAGERS "(pass managers)"
bool llvm_is_pass_manager(const char *name);

#endif

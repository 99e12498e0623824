/* What the command line of rustc, clippy-driver or rustdoc, and cargo's variables, say of a crate.
 */
#ifndef CCPROF_RUSTC_ARGUMENTS_H
#define CCPROF_RUSTC_ARGUMENTS_H

#include "preload/base.h"

struct rustc_arguments {
    char **items; /* With each @file replaced by its lines. */
    size_t count;
};

struct crate {
    char *own_name;
    char *name;         /* A build script goes by its package. */
    char *output;       /* Without a file's extension. */
    char *dep_info;     /* Where cargo has that written. */
    const char *folder; /* Of its outputs. */
    const char *hash;   /* What cargo adds to their names, with its dash; or NULL. */
    const char *kind;
    const char *version; /* May be NULL. */
    bool is_doc_test;
    bool is_dependency; /* Cargo caps the lints of what is not the user's. */
};

/* Nothing here is ever freed: a process compiles one crate. */
bool rustc_arguments_read(struct rustc_arguments *arguments, char *const *given);

/* The value of a -C or -Z option, which is empty if it has none; or NULL. */
const char *rustc_arguments_setting(const struct rustc_arguments *arguments, const char *name);

/* The same, for one that a short option such as -g also sets. The last one counts. */
const char *rustc_arguments_level(const struct rustc_arguments *arguments, const char *name,
                                  char letter);

bool rustc_arguments_have(const struct rustc_arguments *arguments, const char *flag);

/* Whether --emit, or its default, asks for a kind of output that starts so. */
bool rustc_arguments_emit(const struct rustc_arguments *arguments, const char *kind);

/* Fails if the process compiles nothing. */
bool rustc_arguments_crate(const struct rustc_arguments *arguments, struct crate *crate);

#endif

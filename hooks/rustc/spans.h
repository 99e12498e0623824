/* Where one of rustc's spans lies, and what the macro of an expansion is called. */
#ifndef CCPROF_RUSTC_SPANS_H
#define CCPROF_RUSTC_SPANS_H

#include "hooks/rustc/calls.h"

struct rust_place {
    char file[LONGEST_RUST_NAME];
    uint32_t line; /* 0 if it is not known. */
    uint32_t column;
};

/* Whether it is known to be in the source, and in no macro's output. */
bool rust_span_is_written(rust_span span);

void rustc_spans_start(bool is_incremental);

/* A call site can have a parent, which an item's own span never has. */
void rustc_spans_locate(rust_span span, bool is_call_site, struct rust_place *place);

/* `name!`, `#[name]` or `#[derive(Name)]`. Fails if it is no macro's. `has_path` is set if the call
 * had one, which only an attribute keeps. */
bool rustc_spans_name_macro(const struct expansion *expansion, char name[LONGEST_RUST_NAME],
                            bool *has_path);

/* `macro` and `name` may be NULL. */
void rustc_spans_describe(struct thread *thread, const struct string *subject,
                          const struct rust_place *place, const char *macro, const char *name);

#endif

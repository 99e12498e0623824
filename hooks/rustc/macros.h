/* A scope for each call of a macro of any kind: from resolving its name until what it made has been
 * parsed and put in place. */
#ifndef CCPROF_RUSTC_MACROS_H
#define CCPROF_RUSTC_MACROS_H

#include "hooks/rustc/calls.h"

#define RUSTC_MACRO_WATCH_COUNT 4
extern const char *const rustc_macro_functions[RUSTC_MACRO_WATCH_COUNT];

/* Fills `watches` with those to attach, and returns how many they are. */
size_t rustc_macros_prepare(const struct function_extent found[RUSTC_MACRO_WATCH_COUNT],
                            struct watch **watches);

/* Names the open call now, before a procedural macro runs, which may never return. */
void rustc_macros_name_open(struct thread *thread);

#endif

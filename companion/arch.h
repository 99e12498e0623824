/* All that redirects need to know about a processor. */
#ifndef CCPROF_ARCH_H
#define CCPROF_ARCH_H

#include "include/companion.h"

#include <unwind.h>

/* Room for a jump to anywhere, and for a moved prologue with its jump back. */
#define ARCH_THUNK_SIZE 128
/* How far a thunk may lie from its function. */
#ifdef __aarch64__
#define ARCH_REACH ((uintptr_t)1 << 27)
#else
#define ARCH_REACH ((uintptr_t)1 << 30)
#endif

struct arch_patch {
    uint8_t bytes[16]; /* To be written over the function's entry. */
    size_t size;
    void *original; /* In the thunk: runs the function as it was. */
};

enum arch_way {
    ARCH_REPLACE, /* Callers go to `code`. */
    ARCH_WATCH,   /* They go through the struct watch at `context`. */
    ARCH_CALL,    /* The thunk calls `code`, and goes on into the function when that returns. */
};

struct arch_target {
    enum arch_way way;
    void *code;
    void *context;
};

/* With ARCH_CALL, the context lies this far before the address that `code` returns to. */
#define ARCH_CONTEXT_OFFSET 24

/* Fills `thunk` and `patch` so as to divert the function. Returns NULL, or the reason why it cannot
 * be done safely. */
const char *arch_prepare(struct function_extent function, struct arch_target target, uint8_t *thunk,
                         struct arch_patch *patch);

/* Where its direct calls go, and its jumps that leave it. Returns how many it has stored. */
size_t arch_callees(struct function_extent function, void **callees, size_t capacity);

/* What a watched call that was entered calls as it ends. */
extern void (*arch_watch_leave)(void);

/* The personality of a watch's frame. redirect.c has both. */
_Unwind_Reason_Code arch_leave_by_exception(int version, _Unwind_Action actions);

#endif

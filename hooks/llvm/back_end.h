/* LLVM in a host that runs it on modules and opens no scopes around that: rustc, a linker, or any
 * other program. A process has one such LLVM. */
#ifndef CCPROF_BACK_END_H
#define CCPROF_BACK_END_H

#include "hooks/llvm/time_trace.h"
#include "preload/thread.h"

struct back_end_host {
    enum trace_reach reach;
    bool has_own_profiler;   /* It was asked to run LLVM's profiler itself. */
    void (*open_unit)(void); /* Called as LLVM first works, unless it is NULL. */
};

/* No other thread may be in this LLVM. Does nothing the second time. */
void back_end_attach(struct llvm *llvm, struct back_end_host host);
bool back_end_is_attached(void);

/* thread_current, for a hook that shows this LLVM at work. NULL if its version is unknown. */
struct thread *back_end_thread(const struct llvm *llvm);

/* Between these the thread's time-trace scopes are recorded, in any host. They nest. */
void back_end_enter(struct thread *thread);
void back_end_leave(struct thread *thread);

/* Around a run of the code generator. If the first returns true, call the second. */
bool back_end_begin_generating(struct thread *thread, const struct llvm *llvm, void *module);
void back_end_end_generating(void);

/* Whether the unit has a note on why the code generator's passes are missing. */
bool back_end_lacks_passes(void);

/* Whether any function has reached the code generator. */
bool back_end_has_generated_code(void);

#endif

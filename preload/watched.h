/* Scopes that last for one call of a watched function, however that call ends. */
#ifndef CCPROF_WATCHED_H
#define CCPROF_WATCHED_H

#include "include/companion.h"
#include "preload/scope.h"

/* Attaches what it can of watches in one loaded file. The process must have no other thread. */
void watched_attach(struct watch *const *watches, size_t count);

/* For a watch's `enter`, which is to return whether this succeeded. `on_leave` may be NULL. */
bool watched_begin(struct thread *thread, struct text name, enum category category,
                   void (*on_leave)(struct thread *));

/* Begins a scope that the call of another function will end: its `enter` adopts the innermost. If
 * an error comes between the two, the scope ends with the one around it. */
void watched_begin_loosely(struct thread *thread, struct text name, enum category category);
void watched_adopt(struct thread *thread, void (*on_leave)(struct thread *));

#endif

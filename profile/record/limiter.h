/* The recorder's side of --memory-limit: a thread that measures the build, and tells the keepers of
 * its jobs when to run and when to stop. It sends no signal itself. */
#ifndef CCPROF_RECORD_LIMITER_H
#define CCPROF_RECORD_LIMITER_H

#include <stdint.h>

struct limiter;

/* `folder` has the history. Returns NULL, with errno set, if it cannot listen. */
struct limiter *limiter_start(uint64_t session, uint64_t limit_bytes, const char *folder);

/* Frees it. Any job that still waits then runs. Returns the most that it saw the build hold. */
uint64_t limiter_finish(struct limiter *self);

#endif

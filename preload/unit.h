/* The compile that this process is recording: at most one at a time, on any number of threads.
 * One thread opens and closes it; the rest of these calls are for any thread. They allocate. */
#ifndef CCPROF_UNIT_H
#define CCPROF_UNIT_H

#include "preload/journal.h"

#define UNIT_MOST_SAYINGS 64

struct live_unit {
    struct journal journal;
    uint64_t start_ns; /* On the monotonic clock. */
    uint64_t start_cpu_ns;
    unsigned references;
    enum unit_state state_at_exit;
    uint64_t said[UNIT_MOST_SAYINGS]; /* The hashes of its notes and hooks. */
    char *path;
    char *trace_path;
};

/* The unit that takes scopes. NULL between units, and once a failure has stopped recording. */
extern struct live_unit *unit_recording HIDDEN;

/* Starts a unit for the input `name`. Fails if one is open, or if it cannot be written. If the
 * process exits before unit_close, the unit is closed with `state_at_exit`, unless that is
 * UNIT_OPEN. */
bool unit_open(const char *name, enum unit_state state_at_exit);
bool unit_is_open(void);
/* Whether unit_open has ever been called. */
bool unit_was_opened(void);
/* Finishes the unit's file and writes its trace. Scopes that are open stay so, to show where it
 * stopped. */
void unit_close(enum unit_state state);

/* For a host that leaves through _exit, and never does so in a signal handler. */
void unit_close_on_quick_exit(void);
void unit_before_quick_exit(int status);

void unit_set(enum property_key key, const char *value);
void unit_set_text(enum property_key key, struct text text);
/* Says what was not seen, and why.  A repeat is dropped. */
void unit_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says in which way a hook was attached. */
void unit_attached(const char *hook, const char *way);

/* Ends all recording of scopes in `unit`, because of `error`. The compile goes on. */
void unit_stop(struct live_unit *unit, int error);

/* Keeps the recording unit's memory until unit_release. NULL if there is none. */
struct live_unit *unit_acquire(void);
void unit_release(struct live_unit *unit);

/* Writes its last records to the unit that is about to close. May be NULL. */
extern void (*unit_before_close)(void);

#endif

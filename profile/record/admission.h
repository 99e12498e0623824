/* Which job may run under a limit on memory, and which must stop. It only decides, and needs
 * nothing else, so that a benchmark can play a recorded build through it. */
#ifndef CCPROF_RECORD_ADMISSION_H
#define CCPROF_RECORD_ADMISSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum job_state {
    JOB_WAITING,
    JOB_RUNNING,
    JOB_STOPPING,
};

struct claim {
    uint64_t expected_bytes; /* At its peak. */
    uint64_t held_bytes;     /* Now. */
    uint64_t turn;           /* It is higher for a job that began later. */
    enum job_state state;
    bool is_repeatable;
    bool has_overtaken; /* It began while an earlier job was waiting. */
};

/* The claims are in order of arrival, and `room_bytes` is for all of them. These return the index
 * of a job whose state they have changed, or `count` if there is none. */
size_t admission_start_next(struct claim *claims, size_t count, uint64_t room_bytes);
size_t admission_stop_next(struct claim *claims, size_t count, uint64_t room_bytes);

/* Starts a job whatever it needs. */
void admission_start(struct claim *claims, size_t count, size_t index);

#endif

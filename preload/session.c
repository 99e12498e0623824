#include "preload/session.h"

#include "preload/table.h"

#include <unistd.h>

uint64_t session_new_id(void) {
    /* Pids repeat across containers; the time and the stack's random address tell them apart. */
    uint64_t id = hash_mix(clock_ns(CLOCK_REALTIME), (uint64_t)getpid());
    return hash_mix(id, (uintptr_t)&id) | 1;
}

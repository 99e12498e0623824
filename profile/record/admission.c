#include "profile/record/admission.h"

/* One that has outgrown its estimate is likely to grow further. */
static uint64_t claimed(const struct claim *claim) {
    return claim->held_bytes > claim->expected_bytes ? claim->held_bytes + claim->held_bytes / 4
                                                     : claim->expected_bytes;
}

void admission_start(struct claim *claims, size_t count, size_t index) {
    struct claim *claim = &claims[index];
    claim->has_overtaken = false;
    for (size_t i = 0; i < count; i++) {
        claim->turn = claims[i].turn >= claim->turn ? claims[i].turn + 1 : claim->turn;
        claim->has_overtaken |= i < index && claims[i].state != JOB_RUNNING;
    }
    claim->state = JOB_RUNNING;
}

/* Jobs start in order of arrival. A later one may pass the first only if that would still fit
 * beside all that have passed it, so the first waits for none of them. */
size_t admission_start_next(struct claim *claims, size_t count, uint64_t room_bytes) {
    uint64_t taken_bytes = 0;
    uint64_t passed_bytes = 0;
    bool any_runs = false;
    size_t first = count;
    for (size_t i = 0; i < count; i++) {
        /* Its memory is about to be free, and it is about to ask again. */
        if (claims[i].state == JOB_STOPPING)
            return count;
        if (claims[i].state == JOB_WAITING) {
            first = first < i ? first : i;
            continue;
        }
        any_runs = true;
        taken_bytes += claimed(&claims[i]);
        passed_bytes += first < i && claims[i].has_overtaken ? claimed(&claims[i]) : 0;
    }
    for (size_t i = first; i < count; i++) {
        uint64_t bytes = claims[i].expected_bytes;
        if (claims[i].state != JOB_WAITING || (any_runs && taken_bytes + bytes > room_bytes) ||
            (i != first && passed_bytes + bytes + claims[first].expected_bytes > room_bytes))
            continue;
        admission_start(claims, count, i);
        return i;
    }
    return count;
}

/* The youngest has the least work to lose. The last that runs is never stopped. */
size_t admission_stop_next(struct claim *claims, size_t count, uint64_t room_bytes) {
    uint64_t held_bytes = 0;
    size_t running = 0;
    size_t youngest = count;
    for (size_t i = 0; i < count; i++) {
        if (claims[i].state != JOB_RUNNING)
            continue;
        held_bytes += claims[i].held_bytes;
        running++;
        if (claims[i].is_repeatable &&
            (youngest == count || claims[i].turn > claims[youngest].turn))
            youngest = i;
    }
    if (held_bytes <= room_bytes || running < 2 || youngest == count)
        return count;
    struct claim *claim = &claims[youngest];
    claim->state = JOB_STOPPING;
    /* Doubling keeps down how often a large one is stopped. */
    if (claim->held_bytes > claim->expected_bytes)
        claim->expected_bytes = 2 * claim->held_bytes;
    return youngest;
}

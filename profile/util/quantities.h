/* Times, sizes and counts, as people read them. */
#ifndef CCPROF_UTIL_QUANTITIES_H
#define CCPROF_UTIL_QUANTITIES_H

#include <stdint.h>

/* Returned by value, so that several can stand in one printf. */
struct quantity {
    char text[32];
};

struct quantity quantity_time(uint64_t ns);
struct quantity quantity_bytes(uint64_t bytes);
/* With commas between thousands. */
struct quantity quantity_count(uint64_t count);
struct quantity quantity_share(uint64_t part, uint64_t whole);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif

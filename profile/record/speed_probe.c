#include "config.h"

#include "include/times.h"
#include "profile/record/speed_probe.h"

#include "profile/util/map.h"

#include <inttypes.h>
#include <unistd.h>

#define KEYS 1024
#define TREES 4
/* A short build needs its samples soon, and a long one should lose little to them. */
#define EARLY_SAMPLES 40
#define EARLY_INTERVAL_NS 25000000
#define LATE_INTERVAL_NS 100000000

/* Only the same machine code is the same work. */
#ifdef __OPTIMIZE__
#define WORK PACKAGE_VERSION " optimised by " __VERSION__
#else
#define WORK PACKAGE_VERSION " compiled by " __VERSION__
#endif

struct node {
    uint32_t key;
    struct node *children[2];
};

/* Like a compiler's work, this chases pointers and takes branches that are hard to predict. */
static void grow_tree(uint32_t *random) {
    static struct node nodes[KEYS];
    struct node *volatile root = NULL;
    for (struct node *node = nodes; node < nodes + KEYS; node++) {
        *random = *random * 1664525U + 1013904223U;
        *node = (struct node){.key = *random >> 8};
        struct node *volatile *slot = &root;
        while (*slot)
            slot = &(*slot)->children[node->key > (*slot)->key];
        *slot = node;
    }
}

struct timespec speed_probe_interval(const struct speed_probe *probe) {
    return (struct timespec){0,
                             probe->samples < EARLY_SAMPLES ? EARLY_INTERVAL_NS : LATE_INTERVAL_NS};
}

void speed_probe_sample(struct speed_probe *probe) {
    uint32_t random = 1;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < TREES; i++)
        grow_tree(&random);
    probe->sum_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    probe->samples++;
}

char *speed_probe_describe(const struct speed_probe *probe) {
    /* Kinds of processor differ in their caches. */
    long caches[] = {sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE)};
    return text_format("%" PRIu64 " %" PRIu64 " %" PRIu32 " %" PRIu32,
                       probe->sum_ns / probe->samples, probe->samples,
                       (uint32_t)map_hash(WORK, strlen(WORK)),
                       (uint32_t)map_hash(caches, sizeof caches));
}

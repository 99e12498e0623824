/* How much memory a build can have here before the kernel kills a part of it. */
#ifndef CCPROF_RECORD_MEMORY_CAPACITY_H
#define CCPROF_RECORD_MEMORY_CAPACITY_H

#include <stdbool.h>
#include <stdint.h>

struct memory_capacity {
    uint64_t bytes; /* 0 if it is not known. */
    bool is_of_cgroup;
    uint64_t kills; /* For lack of memory, so far: in this cgroup, or else on the machine. */
};

/* The least of what the machine has available and of what each cgroup around this process has left.
 * `root` stands before /proc and /sys. */
struct memory_capacity memory_capacity_read(const char *root);

/* Reads a size such as `900M`, `8G` or `1.5GiB`, in powers of 1,024. Returns 0 if it is none. */
uint64_t memory_size_parse(const char *text);

#endif

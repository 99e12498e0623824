/* The loaded file that holds an address, for the runtime and the unwinder. */
#ifndef CCPROF_LOADED_FILE_H
#define CCPROF_LOADED_FILE_H

#include <stdbool.h>
#include <stdint.h>

struct loaded_file {
    uintptr_t start;
    uintptr_t end;
    const char *path; /* Empty for the program itself. */
    uintptr_t base;
    uintptr_t dynamic_section; /* Or 0, as the next may be. */
    uintptr_t unwind_index;
};

/* Safe in a signal handler. */
typedef bool file_finder(const void *address, struct loaded_file *file);

#endif

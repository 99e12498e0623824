/* Reads the symbols of the files that the host has loaded. */
#ifndef CCPROF_ELF_SYMBOLS_H
#define CCPROF_ELF_SYMBOLS_H

#include <stddef.h>

struct function_extent {
    const void *entry;
    size_t size; /* 0 if no exported function starts there. */
};

/* Fills in the sizes. The functions may lie in different files. */
void elf_function_sizes(struct function_extent *functions, size_t count);

#endif

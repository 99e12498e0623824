/* Where -dbgsym and -debuginfo packages put the symbols that were stripped from a file. */
#ifndef CCPROF_DEBUG_FILE_H
#define CCPROF_DEBUG_FILE_H

#include "include/sample_format.h"

#include <stdbool.h>
#include <stdio.h>

#define DEBUG_FOLDER "/usr/lib/debug/.build-id/"
#define DEBUG_PATH_SIZE (sizeof DEBUG_FOLDER "/.debug" + 2 * LONGEST_BUILD_ID)

static inline bool debug_file_path(char path[DEBUG_PATH_SIZE], const uint8_t *id, size_t size) {
    if (size == 0 || size > LONGEST_BUILD_ID)
        return false;
    size_t used = (size_t)snprintf(path, DEBUG_PATH_SIZE, DEBUG_FOLDER "%02x/", id[0]);
    for (size_t i = 1; i < size; i++)
        used += (size_t)snprintf(path + used, DEBUG_PATH_SIZE - used, "%02x", id[i]);
    snprintf(path + used, DEBUG_PATH_SIZE - used, ".debug");
    return true;
}

#endif

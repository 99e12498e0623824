/* A file that appears whole or not at all. */
#ifndef CCPROF_PARTIAL_FILE_H
#define CCPROF_PARTIAL_FILE_H

#include <limits.h>
#include <stdbool.h>

/* Creates the file that will be renamed to `path`, and returns its descriptor, or -1. */
int partial_file_create(char partial[PATH_MAX], const char *path);

/* Renames it if it was `written`, and otherwise removes it. Returns NULL, or what went wrong. */
const char *partial_file_commit(const char *partial, const char *path, bool written);

#endif

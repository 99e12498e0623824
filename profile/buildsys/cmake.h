/* CMake: its cache, and the lines that change its targets. */
#ifndef CCPROF_BUILDSYS_CMAKE_H
#define CCPROF_BUILDSYS_CMAKE_H

#include "profile/buildsys/build_system.h"

/* It has groups of sources for batches, and can defer a call. */
#define CMAKE_OLDEST "3.19"

/* The value of an entry of the build folder's cache; or empty. */
const char *cmake_cache_entry(const struct build_files *files, const char *name);

/* Those of a folder that has several build types, with `;` between them; or empty. */
const char *cmake_all_types(const struct build_files *files);

/* The build types that the recording has. Free the items. */
word_list cmake_built_types(const struct build_files *files);

void cmake_write(struct build_files *files, const change_list *changes, edit_list *edits);

/* A file for CMAKE_PROJECT_INCLUDE with the same lines, to be written at `path`. It keeps what the
 * one that the build uses now has. */
const char *cmake_included_file(struct build_files *files, const change_list *changes,
                                const char *path);

#endif

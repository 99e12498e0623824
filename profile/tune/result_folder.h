/* The folder that a run writes. It lists its own files with their digests, and replaces no others.
 */
#ifndef CCPROF_TUNE_RESULT_FOLDER_H
#define CCPROF_TUNE_RESULT_FOLDER_H

#include "profile/util/memory.h"
#include <jansson.h>

struct result_folder {
    const char *path;
    json_t *state; /* "files", and the "trials" that a later run resumes from. */
    json_t *written;
    struct arena arena;
};

/* These return NULL, or a message. The first makes the folder, and checks that none of the names,
 * which NULL ends, is that of a file of the user's. */
const char *result_folder_open(struct result_folder *folder, const char *path,
                               const char *const *names);
const char *result_folder_write(struct result_folder *folder, const char *name, const char *text);
/* In place of writing anything, keeps the files of an earlier run. Returns false, and keeps none,
 * unless that has proved a fix. */
bool result_folder_keep(struct result_folder *folder);

/* Removes what an earlier run wrote and this one has not, and saves the state. */
const char *result_folder_close(struct result_folder *folder);

#endif

/* The folder that `ccprof record` writes in. Failures end the program. */
#ifndef CCPROF_CLI_FOLDER_H
#define CCPROF_CLI_FOLDER_H

#include <stdbool.h>

/* Makes or checks the folder, and unless `append`, removes the recording in it. Other files are
 * never touched. Holds a lock on it until this program ends. Returns its absolute path, which the
 * caller frees. */
char *folder_prepare(const char *path, bool append);

/* Removes what a compiler was still writing as it was killed, unless another run is recording. */
void folder_remove_partial_files(void);

/* Whether it has the name of one that readers take. */
bool folder_is_recording_file(const char *path);

#endif

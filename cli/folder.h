/* The folder that `ccprof record` writes in. Failures end the program. */
#ifndef CCPROF_FOLDER_H
#define CCPROF_FOLDER_H

#include <stdbool.h>

/* Makes or checks the folder, and unless `append`, removes the recording in it. Other files are
 * never touched. Holds a lock on it until this program ends. Returns its absolute path, which the
 * caller frees. */
char *folder_prepare(const char *path, bool append);

#endif

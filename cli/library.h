/* Finds libccprof.so for `ccprof record`. Failures end the program. */
#ifndef CCPROF_CLI_LIBRARY_H
#define CCPROF_CLI_LIBRARY_H

#define LIBRARY_FILE "libccprof.so"

/* An absolute path to the library that belongs to this program, fit for LD_PRELOAD. The caller
 * frees it. */
char *library_find(void);

#endif

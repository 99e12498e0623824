/* The globs of `ccprof record --probe`. Failures end the program. */
#ifndef CCPROF_CLI_PROBES_H
#define CCPROF_CLI_PROBES_H

/* Frees `globs`, which may be NULL, and returns the longer value of CCPROF_PROBE. */
char *probes_add_glob(char *globs, const char *glob);

/* Refuses too many matches, if the command says which compiler will run. */
void probes_check(const char *globs, char *const *command, const char *library);

#endif

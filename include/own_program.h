/* The file of the running program, for the runtime and for the companion. */
#ifndef CCPROF_OWN_PROGRAM_H
#define CCPROF_OWN_PROGRAM_H

#include <sys/auxv.h>

#define OWN_PROGRAM "/proc/self/exe"

/* Where the loader was run by hand, that link leads to the loader. */
static inline const char *own_program_path(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address
    return getauxval(AT_BASE) ? OWN_PROGRAM : (const char *)getauxval(AT_EXECFN);
}

#endif

/* dlsym(RTLD_NEXT), for a process that may have no dlsym: before glibc 2.34 that is in libdl, which
 * a preload cannot ask for without risking the loader's error. It allocates nothing. */
#ifndef CCPROF_EXPORTS_H
#define CCPROF_EXPORTS_H

enum export_version {
    EXPORT_CURRENT,
    EXPORT_SUPERSEDED
};

/* The function `name` in the first library that was loaded after this one, or in libc; or NULL. */
void *exports_find_next(const char *name, enum export_version version);

#endif

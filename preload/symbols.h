/* Finds the function that an interposer stands in for. RTLD_NEXT alone is not enough: it misses a
 * library opened with RTLD_LOCAL, and picks the wrong one where two define a name. Any thread may
 * call these; they allocate, and take the loader's lock. */
#ifndef CCPROF_SYMBOLS_H
#define CCPROF_SYMBOLS_H

#include "include/loaded_file.h"
#include "preload/base.h"

static inline bool symbols_file_holds(const struct loaded_file *file, const void *address) {
    return (uintptr_t)address >= file->start && (uintptr_t)address < file->end;
}

/* Finds the first loaded file that is wanted. It does not allocate. */
bool symbols_search(bool (*is_wanted)(const struct loaded_file *file, void *context), void *context,
                    struct loaded_file *file);

bool symbols_is_libc(const struct loaded_file *file);

/* What an entry of its dynamic section points at, or NULL. */
const void *symbols_table(const struct loaded_file *file, int64_t tag);

/* Finds the loaded file that holds `address`. */
bool symbols_file_at(const void *address, struct loaded_file *file);

/* The same, and then the same for libraries only. From glibc 2.35 on these take no lock, which a
 * fork may have left held; but a program whose segments lie apart is then found in parts. */
bool symbols_is_in_file(const void *address, struct loaded_file *file);
bool symbols_library_at(const void *address, struct loaded_file *file);

/* For signal handlers. Before glibc 2.35 it knows only the files that were loaded at the call of
 * symbols_remember_files, which must be those of the program's start: they are never unloaded. */
file_finder symbols_file_without_lock;
void symbols_remember_files(void);
/* Adds one of ours that came later. */
void symbols_remember_module(const void *address);

/* Whether a file besides libc takes this much memory. Far cheaper than a dlsym that fails. */
bool symbols_has_large_file(size_t size);

/* Finds a loaded library whose file's name starts with `prefix`. It does not allocate. */
bool symbols_library(const char *prefix, struct loaded_file *file);

/* Whether the file defines or imports `name`. Unlike dlopen, it takes no lock. */
bool symbols_has_name(const struct loaded_file *file, const char *name);

/* A handle in which `name` means what it would to the code at `caller` without this library. It
 * is never closed, so addresses from it stay valid. */
void *symbols_scope(const void *caller, const char *name);

/* The library's handle, if it or one that it needs defines `name`. */
void *symbols_library_scope(const struct loaded_file *library, const char *name);

/* dlsym, which leaves no error for the host's dlerror to find. */
void *symbols_find(void *scope, const char *name);

#endif

/* Names the functions at addresses that were sampled, from the files that are on this machine. */
#ifndef CCPROF_READ_SYMBOLISER_H
#define CCPROF_READ_SYMBOLISER_H

#include "include/sample_format.h"
#include "profile/util/map.h"

struct native_function {
    const char *name; /* Demangled, without arguments; or its file's name in brackets. */
    bool is_ours;
    bool runs_passes;
    bool is_return_stub; /* A probe has put it between a function and its caller. */
};

struct symboliser {
    struct map files;
    struct map *functions; /* They outlive the symboliser. */
};

struct symbol_file;

void symboliser_init(struct symboliser *symboliser, struct map *functions);
void symboliser_free(struct symboliser *symboliser);

struct symbol_file *symboliser_file(struct symboliser *symboliser,
                                    const struct sample_module *module, const char *path);

/* Why the file's functions have no names, or NULL. */
const char *symboliser_problem(const struct symbol_file *file);

/* `address` is as in the file, which may be NULL if it is not known. */
const struct native_function *symboliser_function(struct symboliser *symboliser,
                                                  struct symbol_file *file, uint64_t address);

#endif

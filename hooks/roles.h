/* What a program acts as, going by what its executable holds: `clang-real` and `zig clang` are
 * clang, and a hard link to sccache called `cc` is sccache. Safe after vfork. */
#ifndef CCPROF_ROLES_H
#define CCPROF_ROLES_H

#include "hooks/hosts.h"

struct role {
    const char *name;    /* One of the PROGRAM_ names, or NULL. */
    bool has_subcommand; /* The tool's own arguments begin one later. */
};

/* This program's. Call it before the host has threads. */
struct role roles_own(void);

static inline bool roles_is_own(const char *name) {
    return roles_own().name && strcmp(roles_own().name, name) == 0;
}

/* Logs and returns the role of a program whose arguments ask for a compile or a link. */
struct role roles_annotate(const struct annotation *annotation);

/* The name of the compiler cache that runs this process, or NULL. It is slow. */
const char *roles_cache_above(void);

#endif

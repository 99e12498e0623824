/* What a command line says about a process: whether it compiles or links, and what. */
#ifndef CCPROF_TOOLCHAIN_H
#define CCPROF_TOOLCHAIN_H

#include "profile/model/build.h"

/* A compile or link that is seen from outside only. */
struct outside_job {
    enum unit_kind kind;
    const char *name;
    const char *output;
    const char *tool;
    struct process *assembler; /* The process that finishes a gcc compile, or NULL. */
    bool is_unseen_clang;
};

bool toolchain_is_linker(const struct process *process);

/* The value of its -o, or NULL. */
const char *toolchain_output_of(const struct process *process);

/* Whether the process is such a job. */
bool toolchain_find_job(const struct process *process, struct outside_job *job);

/* Whether a job only preprocesses, or is a build system's test of the toolchain. */
bool toolchain_is_probe(const char *folder, const char *name, const char *output,
                        const struct unit_strings *arguments);

/* If the process's driver goes on to link what it compiles, the link's output; or else NULL. */
const char *toolchain_linked_into(const struct process *process);

/* The process that has the command line that the user wrote for this step. */
const struct process *toolchain_driver_of(const struct process *process);

/* If the process is a compiler cache, the source or the crate that it was asked for; or NULL. */
const char *toolchain_cached_source(const struct process *process);

/* The name that a process is listed under: a cache that poses as the compiler gets its own. */
const char *toolchain_tool_name(const struct process *process);

#endif

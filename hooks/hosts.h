/* The programs that ccprof knows from the inside. hosts.c has the table of them. */
#ifndef CCPROF_HOSTS_H
#define CCPROF_HOSTS_H

#include "preload/session.h"

struct host {
    const char *name;   /* As in LOG_PROGRAM, if it has a marker. */
    const char *marker; /* A text in its executable, whatever that is called; or NULL. */
    bool is_multi_call; /* Its name or its first argument chooses one of several tools. */
    bool is_cache;      /* It keeps what its compilers write. */

    /* Runs in every process before main, so it must be quick to find that this is another program.
     * Returns whether it is this one, which ends the search. May be NULL. */
    bool (*attach)(void);
    /* As annotate_program, for any program. May be NULL. */
    void (*annotate)(const struct annotation *annotation);
};

/* In the order in which they are tried, and ending with NULL. */
extern const struct host *const hosts[];

extern const struct host cargo_host, ccache_host, clang_host, distcc_host, gcc_host,
    llvm_multi_call_host, llvm_program_host, rustc_host, sccache_host, zig_host;

#endif

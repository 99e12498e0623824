#include "hooks/hosts.h"

#include "preload/keeper.h"
#include "preload/libc.h"

/* sccache and the multi-call programs hold clang's marker too. */
const struct host *const hosts[] = {
    &cargo_host,           &distcc_host,       &sccache_host, &ccache_host,
    &llvm_multi_call_host, &zig_host,          &gcc_host,     &rustc_host,
    &clang_host,           &llvm_program_host, NULL};

/* After the session has begun, and before sampling, whose notes go to the unit. */
__attribute__((constructor(105))) static void attach(void) {
    KEEP_ERRNO;
    keeper_start();
    for (const struct host *const *host = hosts; *host && libc_can_follow_processes(); host++) {
        if ((*host)->attach && (*host)->attach())
            return;
    }
}

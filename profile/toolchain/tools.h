/* The programs of a build: a row for each. */
#ifndef CCPROF_TOOLCHAIN_TOOLS_H
#define CCPROF_TOOLCHAIN_TOOLS_H

#include "profile/toolchain/invocation.h"

extern const struct tool other_tool, clang_tool, gcc_tool, rustc_tool, cargo_tool;

/* Never NULL. */
const struct tool *tool_recognise(const struct program *program);

static inline bool tool_is_of_c_toolchain(const struct tool *tool) {
    return tool->role >= ROLE_CACHE;
}

#endif

/* All that readers know of each compiler, assembler, linker and cache: a row for each. */
#ifndef CCPROF_TOOLS_TOOLS_H
#define CCPROF_TOOLS_TOOLS_H

#include "profile/model/build.h"

enum tool_kind {
    TOOL_OTHER,
    TOOL_DRIVER, /* It runs steps. Clang's can be its own only step. */
    TOOL_COMPILER,
    TOOL_ASSEMBLER,
    TOOL_LINKER,
    TOOL_CACHE /* Or anything else that stands before a compiler, such as distcc. */
};

struct tool {
    enum tool_kind kind;
    bool (*is)(const struct process *process);
    /* How many of the arguments after an option are its values. */
    unsigned (*values_after)(const char *option);
    /* Where its input is, if the usual search would be misled; or NULL. */
    const char *(*find_input)(const struct unit_strings *words);
    /* If a compile by it should have left its inside, the likeliest reason why one has not. */
    const char *if_unseen;
};

extern const struct tool assembler_tool, cache_tool, clang_driver_tool, clang_step_tool,
    gcc_compiler_tool, gcc_driver_tool, linker_tool;

/* Never NULL. */
const struct tool *tool_of(const struct process *process);

/* The name that a process is listed under: a cache that poses as the compiler gets its own. */
const char *tool_name(const struct process *process);

/* These return NULL if the command line names none. Standard input is "stdin". */
const char *tool_input(const struct process *process);
const char *tool_output(const struct process *process);

/* "c" or "c++", if that is what the unit compiles; or NULL. */
const char *tool_language(const struct unit *inside);

/* The process that has the command line that the user wrote for this step. */
const struct process *tool_driver_of(const struct process *process);

#endif

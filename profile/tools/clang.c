/* Clang's driver, and the steps that it runs. */
#include "include/clang_options.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

#define IF_UNSEEN "is LLVM linked into it?"

/* Recordings from before LOG_PROGRAM have only the name to go by. */
static bool is_driver(const struct process *process) {
    const char *name = process->program[0] ? path_last(process->program) : process->tool;
    return strcmp(process->holds, PROGRAM_CLANG) == 0 ||
           MATCHES(name, "*clang", "*clang++", "*clang-[0-9]*", "*clang++-[0-9]*");
}

static bool is_step(const struct process *process) {
    return process->words.count > 1 && MATCHES(process->words.items[1], "-cc1", "-cc1as");
}

/* The driver writes `-x LANGUAGE INPUT` for cc1, and puts the input last for cc1as. */
static const char *find_step_input(const struct unit_strings *words) {
    for (size_t i = words->count; i-- > 3;) {
        if (strcmp(words->items[i - 2], "-x") == 0)
            return words->items[i][0] == '-' && words->items[i][1] ? NULL : words->items[i];
    }
    return strcmp(words->items[1], "-cc1as") == 0 ? words->items[words->count - 1] : NULL;
}

static unsigned step_values_after(const char *option) {
    return clang_values_after(option) ||
           option_is_among(option, " -main-file-name -triple -target-cpu -target-feature -tune-cpu "
                                   "-internal-isystem -internal-externc-isystem -split-dwarf-file "
                                   "-split-dwarf-output -mrelocation-model -ferror-limit ");
}

const struct tool clang_driver_tool = {TOOL_DRIVER, is_driver, clang_values_after,
                                       .if_unseen = IF_UNSEEN};
const struct tool clang_step_tool = {TOOL_COMPILER, is_step, step_values_after, find_step_input,
                                     .if_unseen = IF_UNSEEN};

/* GNU ld, gold, lld and mold. */
#include "include/clang_options.h"
#include "include/tool_names.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

static bool is_linker(const struct process *process) {
    return strcmp(process->holds, PROGRAM_LLD) == 0 ||
           (MATCHES(process->tool, LINKER_NAMES) && !strstr(process->tool, ".so"));
}

/* Only a link's output is wanted, so these are the options whose values may look like its option.
 */
static unsigned values_after(const char *option) {
    return option_is_among(option, " -o --output -mllvm --mllvm -plugin-opt --plugin-opt -z ");
}

const struct tool linker_tool = {TOOL_LINKER, is_linker, values_after, NULL, NULL};

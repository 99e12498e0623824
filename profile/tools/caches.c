/* The programs that stand before a compiler, and take its command line. */
#include "include/clang_options.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

#define CACHE_NAMES PROGRAM_CCACHE, PROGRAM_SCCACHE, "distcc", "icecc", "buildcache"

static bool is_cache(const struct process *process) {
    return MATCHES(process->holds, CACHE_NAMES) || MATCHES(process->tool, CACHE_NAMES) ||
           MATCHES(path_last(process->program), CACHE_NAMES);
}

static const char *find_crate(const struct unit_strings *words) {
    for (size_t i = 1; i < words->count; i++) {
        if (strcmp(words->items[i - 1], "--crate-name") == 0)
            return words->items[i];
    }
    return NULL;
}

const struct tool cache_tool = {TOOL_CACHE, is_cache, clang_values_after, find_crate, NULL};

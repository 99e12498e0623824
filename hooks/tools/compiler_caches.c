/* Counting changes a compiler's output and not its flags, so a compiler cache must neither keep
 * its objects nor give it others. A cache is passed by here. Where that fails, the compiler finds
 * the cache above it, and adds no counters. */
#include "hooks/roles.h"
#include "preload/executable.h"
#include "preload/settings.h"

#include <stdlib.h>
#include <unistd.h>

static bool switch_off_ccache(void) {
    if (!settings()->counting || !roles_is_own(PROGRAM_CCACHE))
        return false;
    setenv("CCACHE_DISABLE", "1", 1);
    return true;
}

/* sccache has no such switch. Under its own name, its first argument is an option or else the
 * compiler. Under any other, it runs the next program of that name on PATH. */
static bool bypass_sccache(void) {
    if (!settings()->counting || !roles_is_own(PROGRAM_SCCACHE))
        return false;
    char **arguments = (char **)session_arguments();
    char *name = arguments[0];
    char compiler[PATH_MAX];
    struct stat self;
    if (!arguments[1])
        return true;
    if (strcasecmp(basename(name), "sccache") == 0) {
        if (arguments[1][0] != '-')
            execvp(arguments[1], arguments + 1);
    } else if (file_status(AT_FDCWD, settings()->program, &self) == 0 &&
               executable_find(basename(name), &self, compiler)) {
        arguments[0] = compiler;
        execv(compiler, arguments);
        arguments[0] = name;
    }
    return true;
}

const struct host ccache_host = {PROGRAM_CCACHE, "CCACHE_CONFIGPATH", .is_cache = true,
                                 .attach = switch_off_ccache};
const struct host sccache_host = {PROGRAM_SCCACHE, "SCCACHE_START_SERVER", .is_cache = true,
                                  .attach = bypass_sccache};

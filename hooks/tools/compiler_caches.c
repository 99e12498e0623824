/* Counting changes a compiler's output and not its flags, so a compiler cache must neither keep
 * its objects nor give it others. */
#include "preload/session.h"
#include "preload/settings.h"

#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor(109))) static void start(void) {
    char program[PATH_MAX];
    KEEP_ERRNO;
    if (!settings()->counting || !realpath("/proc/self/exe", program))
        return;
    if (strcmp(basename(program), "ccache") == 0)
        setenv("CCACHE_DISABLE", "1", 1);
    /* sccache has no such switch. Its first argument is an option, or else the compiler. */
    char *const *arguments = session_arguments();
    if (strcmp(program_invocation_short_name, "sccache") == 0 && arguments[1] &&
        arguments[1][0] != '-')
        execvp(arguments[1], arguments + 1);
}

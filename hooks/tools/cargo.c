/* Unless a build script says otherwise, cargo runs it again when any file of its package changes.
 * Where git tracks the package, the recording's .gitignore exempts its files. Elsewhere, cargo
 * passes over only a folder that seems to be another package. */
#include "hooks/hosts.h"
#include "preload/files.h"
#include "preload/settings.h"

#include <sys/syscall.h>
#include <unistd.h>

static bool hide_recording(void) {
    if (strcmp(program_invocation_short_name, "cargo") != 0)
        return false;
    int folder = session_join() < 0 ? -1 : file_open(settings()->directory, O_PATH | O_DIRECTORY);
    if (folder >= 0) {
        if (file_is_own_folder(folder))
            syscall(SYS_mkdirat, folder, CARGO_MARKER, 0777);
        file_close(folder);
    }
    return true;
}

const struct host cargo_host = {.attach = hide_recording};

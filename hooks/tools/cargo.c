/* Unless a build script says otherwise, cargo runs it again when any file of its package changes.
 * Where git tracks the package, the recording's .gitignore exempts its files. Elsewhere, cargo
 * passes over only a folder that seems to be another package. */
#include "preload/files.h"
#include "preload/session.h"
#include "preload/settings.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void hide_recording_from_cargo(void) {
    if (strcmp(program_invocation_short_name, "cargo") != 0 || session_join() < 0)
        return;
    KEEP_ERRNO;
    int folder = file_open(settings()->directory, O_PATH | O_DIRECTORY);
    if (folder < 0)
        return;
    /* A folder that git is not told to ignore is the user's own, and may hold sources. */
    char ignored[sizeof IGNORE_ALL + 1] = "";
    int fd = file_open_at(folder, IGNORE_FILE, O_RDONLY | O_NONBLOCK);
    if (fd >= 0) {
        file_read_at(fd, ignored, sizeof ignored - 1, 0);
        file_close(fd);
    }
    if (strcmp(ignored, IGNORE_ALL) == 0)
        syscall(SYS_mkdirat, folder, CARGO_MARKER, 0777);
    file_close(folder);
}

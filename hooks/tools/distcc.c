/* distcc's daemon compiles preprocessed text under a random name. The text's first line names the
 * source that it came from. */
#include "preload/files.h"
#include "preload/session.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>

COLD static void log_origin(const char *path) {
    KEEP_ERRNO;
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return;
    char line[PATH_MAX] = "";
    file_read_at(fd, line, sizeof line - 1, 0);
    file_close(fd);
    line[strcspn(line, "\n")] = '\0';
    if (fnmatch("# [01] \"*\"", line, 0) != 0)
        return;
    line[strlen(line) - 1] = '\0';
    session_log_origin(strchr(line, '"') + 1);
}

__attribute__((constructor)) static void look_for_remote_source(void) {
    for (char *const *at = session_arguments(); *at; at++) {
        if (**at == '/' && strstr(*at, "/distccd_") &&
            fnmatch("distccd_????????.*i", basename(*at), 0) == 0)
            log_origin(*at);
    }
}

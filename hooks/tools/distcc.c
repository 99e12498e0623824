/* distcc's daemon compiles preprocessed text under a random name. The text's first line names the
 * source that it came from. */
#include "hooks/hosts.h"
#include "preload/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>

COLD static void log_origin(const struct annotation *annotation, const char *path) {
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
    session_annotate(annotation, LOG_ORIGIN, strchr(line, '"') + 1, TEXT(""));
}

static void look_for_remote_source(const struct annotation *annotation) {
    for (char *const *at = annotation->arguments; *at; at++) {
        if (**at == '/' && strstr(*at, "/distccd_") &&
            fnmatch("distccd_????????.*i", basename(*at), 0) == 0)
            log_origin(annotation, *at);
    }
}

const struct host distcc_host = {.annotate = look_for_remote_source};

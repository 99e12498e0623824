#include "config.h"

#include "cli/library.h"

#include "cli/cli.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* LD_PRELOAD cannot hold a space or a colon. The link stays, since a daemon that the build starts
 * goes on naming it to its children. */
static char *link_to(const char *library) {
    AUTO_FREE char *folder = text_format("/tmp/ccprof-%u-%08x", (unsigned)geteuid(),
                                         (uint32_t)map_hash(library, strlen(library)));
    struct stat status;
    mkdir(folder, 0755);
    if (lstat(folder, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH))
        cli_fail("%s: LD_PRELOAD cannot hold this path, and %s is no safe place for a link to it",
                 library, folder);
    char *link = concat(folder, "/" LIBRARY_FILE, NULL);
    AUTO_FREE char *fresh = text_format("%s.%d", link, (int)getpid());
    if (symlink(library, fresh) < 0 || rename(fresh, link) < 0)
        cli_fail("%s: cannot link to the library: %s", link, strerror(errno));
    return link;
}

char *library_find(void) {
    AUTO_FREE char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        cli_fail("/proc/self/exe: cannot find this program: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
    /* In the build tree it lies beside the program. */
    static const char *const places[] = {".", BIN_TO_LIB};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *candidate = concat(folder, "/", places[i], "/" LIBRARY_FILE, NULL);
        AUTO_FREE char *library = realpath(candidate, NULL);
        if (library)
            return strpbrk(library, " :$") ? link_to(library) : xstrdup(library);
    }
    cli_fail("%s/" BIN_TO_LIB "/" LIBRARY_FILE " is missing: install ccprof again", folder);
}

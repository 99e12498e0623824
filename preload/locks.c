/* A long wait for a file's lock, such as cargo's on its build folder, is all that some builds do.
 * This may run in a signal handler. */
#include "include/times.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/log_file.h"
#include "preload/session.h"

#include <sys/file.h>

#define SHORTEST_WAIT_NS 100000000

static void log_wait(int fd, uint64_t ns) {
    KEEP_ERRNO;
    char path[512] = "";
    int log = file_path_of(fd, path, sizeof path) ? log_file_open() : -1;
    if (log < 0)
        return;
    char digits[ID_DIGITS];
    log_file_put_id(digits, ns);
    session_annotate(&(struct annotation){.log = log, .image = session_image()}, LOG_LOCK, path,
                     (struct text){digits, ID_DIGITS});
    file_close(log);
}

EXPORT int flock(int fd, int operation) {
    if (operation & (LOCK_NB | LOCK_UN) || !libc_can_follow_processes())
        return LIBC(flock)(fd, operation);
    uint64_t start_ns = session_epoch_ns();
    int result = LIBC(flock)(fd, operation);
    uint64_t ns = time_less(session_epoch_ns(), start_ns);
    if (ns >= SHORTEST_WAIT_NS)
        log_wait(fd, ns);
    return result;
}

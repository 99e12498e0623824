/* The file that a build's processes append to, and the marks beside it that tell of a loss. Safe
 * after vfork and in signal handlers. Those that open return a descriptor or a negative errno. */
#ifndef CCPROF_LOG_FILE_H
#define CCPROF_LOG_FILE_H

#include "preload/files.h"

/* `recorder_pid` is that of the `ccprof record` above this process, or 0. */
void log_file_choose(uint64_t id, uint64_t recorder_pid);

int log_file_open(void);

/* The log is missing before the first child, and again if the build cleans its own folder. Gives
 * ENOENT if the recording has ended. */
int log_file_open_or_create(bool *created);

/* The parts make one record. */
void log_file_write(int fd, const struct iovec *parts, size_t count);

/* `what` is one of the LOST_ names. */
void log_file_note_loss(const char *what, int error);
/* The same, to a log that was opened earlier. `fd` may be negative. */
void log_file_write_loss(int fd, const char *what, unsigned number);

/* Writes ID_DIGITS characters, and returns their end. */
char *log_file_put_id(char *text, uint64_t id);

#endif

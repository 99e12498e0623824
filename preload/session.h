/* This program image's place in the build, and what it tells the build's log.
 *
 * After the constructor these are safe on any thread, after vfork and in signal handlers: they
 * make only raw system calls, and keep errno. */
#ifndef CCPROF_SESSION_H
#define CCPROF_SESSION_H

#include "include/process_format.h"
#include "preload/launch_request.h"

#include <sys/resource.h>
#include <sys/types.h>

/* A number that no other process, container or machine is likely to draw. */
uint64_t session_new_id(void);

/* Untouched by libraries that fake the time. */
uint64_t session_epoch_ns(void);

uint64_t session_id(void);
uint64_t session_image(void);

/* The kernel's high-water mark of memory as this image began. */
uint64_t session_inherited_peak_bytes(void);

uint64_t session_cpu_ns(const struct rusage *usage);

/* The program's, which end with NULL. */
char *const *session_arguments(void);

/* Makes sure that the log is there. Returns 0 or a negative errno, which is ENOENT if the recording
 * has ended. The first process leaves nothing on disk until it calls this, to compile or to start a
 * child. */
int session_join(void);

/* Writes the value of PARENT_VARIABLE for a child of `image`, with no terminator. */
void session_describe(char value[PARENT_DIGITS], uint64_t image);

/* Whether a value of PARENT_VARIABLE is of this build. */
bool session_is_ours(const char *value);

/* Logs the start of a program that will not load this library. */
void session_log_blind_start(uint64_t image, uint64_t epoch_ns, pid_t pid, enum blind_spot reason,
                             const struct launch *request);
void session_log_cancel(uint64_t image);

/* A program whose start has just been logged. */
struct annotation {
    int log;
    uint64_t image;
    char *const *arguments;
    const struct launch *request; /* NULL if it is this one. */
};

/* hooks/ defines this, to say more of the programs that it knows, through session_annotate. */
void annotate_program(const struct annotation *annotation)
    __attribute__((weak, visibility("hidden")));
void session_annotate(const struct annotation *annotation, enum log_type type, const char *label,
                      struct text text);

/* As struct log_hold has them. */
void session_log_hold(pid_t pid, uint64_t lost_cpu_ns);
/* This process, which a keeper has forked, is the image from now on. */
void session_continue_in_child(void);

void session_log_exit(int code);
void session_log_wait(pid_t pid, int status, const struct rusage *usage);

#endif

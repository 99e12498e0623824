/* The log that all processes of one build append to, shared by its writers and its reader.
 * docs/format.md describes it. Each record is one write, and stands alone. */
#ifndef CCPROF_PROCESS_FORMAT_H
#define CCPROF_PROCESS_FORMAT_H

#include "include/unit_format.h"

/* A log is named after its session's id, in 16 hex digits. `ccprof record` renames it when its
 * command ends, which tells any process that is left to stop recording. */
#define LOG_SUFFIX ".ccproc"
#define SEALED_LOG_SUFFIX ".done" LOG_SUFFIX
#define ID_DIGITS 16

/* An empty file `WHAT-ERRNO.ID.cclost` tells of what could not be recorded. Making one takes no
 * room, and need take no descriptor. */
#define LOSS_SUFFIX ".cclost"
#define LOST_UNIT "unit"
#define LOST_PROCESSES "processes"

/* Tells a program where it stands: the session, its parent's image, and the pid of the
 * `ccprof record` above it or 0, each in 16 hex digits and with nothing between them. */
#define PARENT_VARIABLE "CCPROF_PARENT"
#define PARENT_DIGITS (3 * ID_DIGITS)

#define LOG_MAGIC \
    "\xcc"        \
    "LOG"

/* An image is one program in one process: exec makes a new one, and fork does not. Each has a
 * random id, because pids repeat. */
enum log_type {
    LOG_START,  /* The image began. */
    LOG_CANCEL, /* The exec that a start announced has failed. */
    LOG_EXIT,   /* The image is exiting. */
    LOG_WAIT,   /* The image reaped its child `pid`. */
    LOG_ORIGIN, /* It compiles for another machine. The source follows, escaped, with a NUL. */
};

struct log_header {
    char magic[4];
    uint16_t version;
    uint16_t type;
    uint32_t size; /* Of the whole record. */
    uint32_t pid;
    uint64_t image;
    uint64_t epoch_ns;
};

/* Why a program runs without the library. Its parent then writes its start. */
enum blind_spot {
    BLIND_NONE,
    BLIND_STATIC,    /* Its children are still followed. */
    BLIND_FOREIGN,   /* It is 32-bit, or has another loader. */
    BLIND_SANITIZED, /* Its sanitizer must be the first library. */
    BLIND_COUNT
};

/* The working folder follows, then the program's real path, then each argument, all ending in NULs.
 * The path is empty unless the arguments ask for a compile, where `cc` may be clang or ccache. */
struct log_start {
    struct log_header header;
    uint64_t parent_image;
    uint64_t lead_ns; /* The CPU time that the process had used already, mostly in the loader. */
    uint32_t parent_pid;
    uint16_t blind_spot;
    uint16_t cores; /* Those that the first process of a build may use; 0 in the others. */
};

/* For LOG_EXIT and LOG_WAIT. */
struct log_end {
    struct log_header header;
    uint64_t own_cpu_ns;   /* 0 in a wait. */
    uint64_t total_cpu_ns; /* With the descendants that it reaped. */
    uint64_t peak_rss_bytes;
    uint32_t status; /* As wait gives it. */
    uint32_t reserved;
};

#endif

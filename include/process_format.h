/* The log that all processes of one build append to, shared by its writers and its reader.
 * docs/format.md describes it. Each record is one write, and stands alone. */
#ifndef CCPROF_PROCESS_FORMAT_H
#define CCPROF_PROCESS_FORMAT_H

#include "include/unit_format.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* A log is named after its session's id, in 16 hex digits. `ccprof record` renames it when its
 * command ends, which tells any process that is left to stop recording. */
#define LOG_SUFFIX ".ccproc"
#define SEALED_LOG_SUFFIX ".done" LOG_SUFFIX
#define ID_DIGITS 16

/* `WHAT-NUMBER` tells of what could not be recorded. The number is an errno, or a user's id. It is
 * said by an empty file `WHAT-NUMBER.ID.cclost`, which takes no room and need take no descriptor;
 * failing that in the log; and failing that to `ccprof record`, which puts it in the log. */
#define LOSS_SUFFIX ".cclost"
#define LOST_UNIT "unit"
#define LOST_PROCESSES "processes"
#define LOST_USER "user"       /* The folder is out of that user's reach. */
#define LOST_LIBRARY "library" /* A program was started without it. */
#define LONGEST_LOSS 32

/* `ccprof record` takes LOG_LOSS records here, whose image must be the session's id. */
static inline struct sockaddr_un loss_address(uint64_t session) {
    struct sockaddr_un address = {AF_UNIX, "\0ccprof"};
    memcpy(address.sun_path + sizeof "\0ccprof", &session, sizeof session / 2);
    return address;
}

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
    /* Text follows the rest: one string or two, each with a NUL. */
    LOG_ORIGIN,  /* It compiles for another machine: the source, escaped. */
    LOG_LOSS,    /* As above. */
    LOG_PROGRAM, /* What the program holds, and its subcommand if that chose among several tools. */
    LOG_RESPONSE, /* An argument `@FILE`, and the file's text. */
    LOG_OWNER,    /* Of the first process of a build; see owner.h. */
    LOG_PACE,     /* From `ccprof record`: the numbers of a struct pace, with spaces between. */
    LOG_FILE,     /* A path; and a `file_fact`, its time, size and digest in hex, and any words. */
    LOG_LOCK,     /* A path, and in hex the nanoseconds for which its lock was waited for. */
    /* These have no text. */
    LOG_HOLD,   /* Under a limit on memory: the image waits, or runs as the process `pid`. */
    LOG_MEMORY, /* From `ccprof record`: what the build had. */
};

/* What is known of a file. Its time of change is 0 if it was missing. */
enum file_fact {
    /* As a process began: */
    FILE_OUTPUT = 'o',
    FILE_INPUT = 'i',      /* The newest on its command line. */
    FILE_RULES = 'r',      /* The build tool's, which hold the commands. */
    FILE_OTHER_HASH = 'h', /* The same crate's output under another command. */
    FILE_WATCHED = 'w',    /* By a build script. */
    FILE_WATCHES_ALL = 'a',
    FILE_VARIABLE = 'v',    /* The words name one that it read last time, with another value. */
    FILE_FINGERPRINT = 'f', /* Cargo's folder for the crate. The words are its old JSON, if any. */
    /* As `ccprof record` ended: */
    FILE_SAME = 's',       /* It was written again with the same bytes. */
    FILE_COMMAND = 'c',    /* The words say how the flags that make it have changed. */
    FILE_CONTENT = 'k',    /* The digest of a file that a compile read, as it was then. */
    FILE_COMMITS = 'g',    /* Its size is how many of the latest commits change it. */
    FILE_DEPENDENCY = 'd', /* The path is a manifest's and a crate's name, and its size the line
                              that lists that. */
    FILE_SETTING = 't',    /* Cargo's for a crate has changed. Its size is an `enum cargo_change`,
                              and the words say how. */
    FILE_NAMED = 'n',      /* The path is a crate's output and another of the user's that it is
                              given. Its size is the percentage of its sources that name that, and
                              the words are their file, if it is only one. */
    FILE_FEATURE = 'u',    /* The path is a manifest's and a crate's name, and the words the one
                              feature that brings that. */
    FILE_EDITS = 'e',      /* Of a source, or of a crate's output. Its size is the median cost of
                              the recorded edits, and the words their number. */
};
#define FILE_FACT_SIZE (1 + 3 * ID_DIGITS)

/* What differs between two of cargo's fingerprints. The first that holds is the reason. */
enum cargo_change {
    CARGO_SOURCE_PATH,
    CARGO_COMPILER,
    CARGO_FEATURES,
    CARGO_DECLARED_FEATURES,
    CARGO_TARGET,
    CARGO_PROFILE,
    CARGO_RUSTFLAGS,
    CARGO_CONFIGURATION,
    CARGO_PLATFORM,
    CARGO_DEPENDENCIES,
    CARGO_OTHER_BUILD, /* Of a dependency. */
    CARGO_CHANGE_COUNT
};

/* The values of LOG_PROGRAM. */
#define PROGRAM_CLANG "clang"
#define PROGRAM_LLD "lld"
#define PROGRAM_CCACHE "ccache"
#define PROGRAM_SCCACHE "sccache"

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
    BLIND_STATIC,     /* Its children are still followed. */
    BLIND_FOREIGN,    /* It is 32-bit, or has another C library. */
    BLIND_SANITIZED,  /* Its sanitizer must be the first library. */
    BLIND_PRIVILEGED, /* It is set-user-ID or set-group-ID, so the loader drops any preload. */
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

struct log_loss {
    struct log_header header;
    char text[LONGEST_LOSS];
};

/* For LOG_EXIT and LOG_WAIT. */
struct log_end {
    struct log_header header;
    uint64_t own_cpu_ns;   /* 0 in a wait. */
    uint64_t total_cpu_ns; /* With the descendants that it reaped. */
    uint64_t peak_rss_bytes;
    uint32_t status; /* As wait gives it. */
    /* For how long it slept or was blocked; 0 if it had a child or a thread that it may have waited
     * for. */
    uint32_t blocked_ms;
};

/* The LOG_EXIT of a large process. */
struct log_large_exit {
    struct log_end end;
    uint64_t mapped_bytes; /* The part of its memory that is files, which others may share. */
};

/* `pid` is 0 as it begins to wait. All that it had run until then was stopped, and is void. */
struct log_hold {
    struct log_header header;
    uint64_t lost_cpu_ns; /* Of the run that was stopped. */
};

/* Any of the sizes is 0 if there is none. */
struct log_memory {
    struct log_header header;
    uint64_t capacity_bytes; /* What the machine or the cgroup had free as the build began. */
    uint64_t limit_bytes;    /* That of --memory-limit. */
    uint32_t is_of_cgroup;
    uint32_t kills; /* The processes that the kernel killed there meanwhile for lack of memory. */
};

#endif

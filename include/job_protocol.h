/* Under `ccprof record --memory-limit`, each compile or link has a keeper, which asks the recorder
 * when to run it. They talk over a socket, whose end tells the recorder that the job is over. */
#ifndef CCPROF_JOB_PROTOCOL_H
#define CCPROF_JOB_PROTOCOL_H

#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* It is JOBS_ARE_KEPT in such a build, and JOB_IS_AROUND in all that a job starts. */
#define JOB_VARIABLE "CCPROF_JOB"
#define JOBS_ARE_KEPT 'k'
#define JOB_IS_AROUND 'a'

/* Anyone can list the address, so it has only half of the session's id. */
static inline struct sockaddr_un job_address(uint64_t session) {
    struct sockaddr_un address = {AF_UNIX, "\0ccprof-jobs"};
    memcpy(address.sun_path + sizeof "\0ccprof-jobs", &session, sizeof session / 2);
    return address;
}

/* Digests, from the closest likeness to the loosest. */
enum likeness {
    SAME_OUTPUT,
    SAME_SOURCE, /* A file or a crate of that name. */
    SAME_KIND,   /* A compile of that language, or a link. */
    LIKENESS_COUNT
};

struct job_identity {
    uint64_t keys[LIKENESS_COUNT];
};

/* A keeper sends it to ask for a turn, and in answer to JOB_STOP. If the job is then not
 * repeatable, it runs on. */
struct job_request {
    uint64_t session;
    struct job_identity identity;
    uint64_t is_repeatable;
};

/* The recorder's answers are one byte each. */
enum job_order {
    JOB_RUN = 'r',
    JOB_STOP = 's',
};

#endif

#include "profile/record/limiter.h"

#include "profile/model/memory_use.h"
#include "profile/record/admission.h"
#include "profile/record/peak_history.h"
#include "profile/record/tree_meter.h"
#include "profile/util/spawn.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define MILLISECOND_NS 1000000ULL
/* For a job that is like none so far: at most this, and at most this part of the limit. */
#define FIRST_GUESS_BYTES (256 << 20)
#define FIRST_GUESS_DIVISOR 4
/* About what one core can fault in. The build is measured again before it can reach the limit. */
#define FASTEST_BYTES_PER_NS 2
#define SHORTEST_INTERVAL_NS (2 * MILLISECOND_NS)
/* Far from the limit, it is measured only to learn peaks, in this part of a core's time. */
#define CALM_INTERVAL_NS (50 * MILLISECOND_NS)
#define CALM_COST_DIVISOR 500
/* Jobs that use no CPU may be waiting for one that is held. That is likely if it is on a pipe. */
#define PIPE_PATIENCE_NS (500 * MILLISECOND_NS)
#define PATIENCE_NS (20000 * MILLISECOND_NS)
#define SPARE_DESCRIPTORS 64

struct client {
    int socket;
    struct job_identity identity;
    uint64_t least_bytes; /* It has needed this much before it was stopped. */
    uint64_t peak_bytes;
};

struct limiter {
    uint64_t session;
    uint64_t limit_bytes;
    unsigned cores;
    size_t most_clients;
    int listener;
    int ending;
    pthread_t thread;
    struct peak_history history;
    VECTOR(int) strangers; /* They have connected, and not yet asked. */
    /* These three have an item for each job, in order of arrival. */
    VECTOR(struct client) clients;
    VECTOR(struct claim) claims;
    VECTOR(struct metered_job) meters;

    struct tree_reading reading;
    uint64_t held_bytes;
    uint64_t peak_bytes;
    uint64_t measured_ns;
    uint64_t measuring_ns; /* What that cost. */
    uint64_t idle_ns;      /* For how long no job has used the CPU. */
};

static void take_request(struct limiter *self, int socket) {
    struct job_request request;
    struct ucred peer;
    if (recv(socket, &request, sizeof request, MSG_DONTWAIT) != sizeof request ||
        request.session != self->session ||
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0) {
        close(socket);
        return;
    }
    VECTOR_PUSH(&self->clients, (struct client){socket, .identity = request.identity});
    VECTOR_PUSH(&self->claims, (struct claim){.is_repeatable = request.is_repeatable});
    VECTOR_PUSH(&self->meters, (struct metered_job){.keeper = peer.pid});
}

#define REMOVE(vector, index)                                         \
    memmove((vector)->items + (index), (vector)->items + (index) + 1, \
            (--(vector)->count - (index)) * sizeof *(vector)->items)

/* A keeper speaks only to answer JOB_STOP, and otherwise hangs up. */
static void hear(struct limiter *self, size_t index) {
    struct client *client = &self->clients.items[index];
    struct claim *claim = &self->claims.items[index];
    struct job_request request;
    if (recv(client->socket, &request, sizeof request, MSG_DONTWAIT) == sizeof request) {
        claim->is_repeatable = request.is_repeatable;
        claim->state = claim->is_repeatable ? JOB_WAITING : JOB_RUNNING;
        client->least_bytes = claim->expected_bytes;
        return;
    }
    if (client->peak_bytes && claim->state == JOB_RUNNING)
        peak_history_add(&self->history, &client->identity, client->peak_bytes);
    close(client->socket);
    REMOVE(&self->clients, index);
    REMOVE(&self->claims, index);
    REMOVE(&self->meters, index);
}

static void measure(struct limiter *self) {
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t start_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct tree_reading reading = tree_meter_read(self->meters.items, self->meters.count);
    /* The whole build may have been suspended meanwhile. */
    uint64_t passed_ns = now_ns - self->measured_ns;
    self->idle_ns =
        reading.jobs_cpu_ns != self->reading.jobs_cpu_ns
            ? 0
            : self->idle_ns + (passed_ns < PIPE_PATIENCE_NS / 2 ? passed_ns : PIPE_PATIENCE_NS / 2);
    self->reading = reading;
    self->held_bytes = reading.other_bytes + reading.mapped_bytes;
    for (size_t i = 0; i < self->meters.count; i++) {
        uint64_t bytes = self->claims.items[i].held_bytes = self->meters.items[i].bytes;
        self->held_bytes += bytes;
        if (bytes > self->clients.items[i].peak_bytes)
            self->clients.items[i].peak_bytes = bytes;
    }
    self->peak_bytes = self->held_bytes > self->peak_bytes ? self->held_bytes : self->peak_bytes;
    self->measured_ns = now_ns;
    self->measuring_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
}

static uint64_t next_measure_ns(const struct limiter *self) {
    uint64_t calm_ns = self->measuring_ns * CALM_COST_DIVISOR;
    calm_ns = calm_ns > CALM_INTERVAL_NS ? calm_ns : CALM_INTERVAL_NS;
    uint64_t safe_ns =
        time_less(self->limit_bytes, self->held_bytes) / FASTEST_BYTES_PER_NS / self->cores;
    size_t running = 0;
    VECTOR_FOR_EACH (claim, &self->claims)
        running += claim->state == JOB_RUNNING;
    /* A job that runs alone is never stopped. */
    uint64_t ns = running > 1 && safe_ns < calm_ns ? safe_ns : calm_ns;
    return self->measured_ns + (ns > SHORTEST_INTERVAL_NS ? ns : SHORTEST_INTERVAL_NS);
}

/* Each job that ends says more about those that wait. */
static void estimate(struct limiter *self) {
    uint64_t guess_bytes = self->limit_bytes / FIRST_GUESS_DIVISOR;
    guess_bytes = guess_bytes < FIRST_GUESS_BYTES ? guess_bytes : FIRST_GUESS_BYTES;
    for (size_t i = 0; i < self->claims.count; i++) {
        const struct client *client = &self->clients.items[i];
        if (self->claims.items[i].state != JOB_WAITING)
            continue;
        uint64_t bytes = peak_history_estimate(&self->history, &client->identity);
        bytes = bytes ? bytes + bytes / 32 : guess_bytes;
        self->claims.items[i].expected_bytes =
            bytes > client->least_bytes ? bytes : client->least_bytes;
    }
}

static void tell(struct limiter *self, size_t index, enum job_order order) {
    send(self->clients.items[index].socket, &(char){(char)order}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    self->idle_ns = 0;
}

static void break_deadlock(struct limiter *self) {
    for (size_t i = 0; i < self->claims.count; i++) {
        struct claim *claim = &self->claims.items[i];
        if (claim->state == JOB_WAITING &&
            self->idle_ns >= (claim->is_repeatable ? PATIENCE_NS : PIPE_PATIENCE_NS)) {
            claim->is_repeatable = false;
            admission_start(self->claims.items, self->claims.count, i);
            tell(self, i, JOB_RUN);
        }
    }
}

static void decide(struct limiter *self) {
    struct claim *claims = self->claims.items;
    size_t count = self->claims.count;
    uint64_t room_bytes = time_less(memory_usable(self->limit_bytes),
                                    self->reading.other_bytes + self->reading.mapped_bytes);
    for (size_t i; (i = admission_stop_next(claims, count, room_bytes)) < count;)
        tell(self, i, JOB_STOP);
    estimate(self);
    /* A compiler that has only begun has yet to read most of its own code. */
    room_bytes =
        time_less(room_bytes, time_less(self->history.mapped_bytes, self->reading.mapped_bytes));
    for (size_t i; (i = admission_start_next(claims, count, room_bytes)) < count;) {
        claims[i].held_bytes = 0;
        tell(self, i, JOB_RUN);
    }
    break_deadlock(self);
}

/* Returns false once the build has ended. */
static bool listen_until(struct limiter *self, uint64_t until_ns) {
    size_t strangers = self->strangers.count;
    size_t clients = self->clients.count;
    AUTO_FREE struct pollfd *all = xcalloc(2 + strangers + clients, sizeof *all);
    all[0] = (struct pollfd){self->ending, POLLIN, 0};
    /* Those beyond our descriptors wait in the socket's queue. */
    all[1] =
        (struct pollfd){strangers + clients < self->most_clients ? self->listener : -1, POLLIN, 0};
    for (size_t i = 0; i < clients; i++)
        all[2 + i] = (struct pollfd){self->clients.items[i].socket, POLLIN, 0};
    for (size_t i = 0; i < strangers; i++)
        all[2 + clients + i] = (struct pollfd){self->strangers.items[i], POLLIN, 0};
    uint64_t ns = time_less(until_ns, clock_ns(CLOCK_MONOTONIC));
    poll(all, 2 + strangers + clients,
         clients ? (int)((ns + MILLISECOND_NS - 1) / MILLISECOND_NS) : -1);

    for (size_t i = clients; i-- > 0;) {
        if (all[2 + i].revents)
            hear(self, i);
    }
    self->strangers.count = 0;
    for (const struct pollfd *at = all + 2 + clients; at < all + 2 + clients + strangers; at++) {
        if (at->revents)
            take_request(self, at->fd);
        else
            VECTOR_PUSH(&self->strangers, at->fd);
    }
    int socket = all[1].revents ? accept4(self->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (socket >= 0)
        VECTOR_PUSH(&self->strangers, socket);
    return !all[0].revents;
}

static void *run(void *context) {
    struct limiter *self = context;
    while (listen_until(self, next_measure_ns(self))) {
        if (self->clients.count && clock_ns(CLOCK_MONOTONIC) >= next_measure_ns(self))
            measure(self);
        decide(self);
    }
    return NULL;
}

static void destroy(struct limiter *self) {
    close(self->listener);
    close(self->ending);
    VECTOR_FOR_EACH (socket, &self->strangers)
        close(*socket);
    VECTOR_FOR_EACH (client, &self->clients)
        close(client->socket);
    free(self->strangers.items);
    free(self->clients.items);
    free(self->claims.items);
    free(self->meters.items);
    peak_history_free(&self->history);
    free(self);
}

/* Signals are for the main thread, which passes them on to the command. */
static int start_thread(struct limiter *self) {
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &own);
    int error = pthread_create(&self->thread, NULL, run, self);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    return error;
}

struct limiter *limiter_start(uint64_t session, uint64_t limit_bytes, const char *folder) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    struct limiter *self = xmalloc(sizeof *self);
    *self =
        (struct limiter){session,
                         limit_bytes,
                         spawn_core_count(),
                         files.rlim_cur > 2 * SPARE_DESCRIPTORS ? files.rlim_cur - SPARE_DESCRIPTORS
                                                                : files.rlim_cur / 2,
                         socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                         .ending = eventfd(0, EFD_CLOEXEC)};
    peak_history_load(&self->history, folder);
    struct sockaddr_un address = job_address(session);
    bool listens = self->listener >= 0 && self->ending >= 0 &&
                   bind(self->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                   listen(self->listener, SOMAXCONN) == 0;
    int error = listens ? start_thread(self) : errno;
    if (!error)
        return self;
    destroy(self);
    errno = error;
    return NULL;
}

uint64_t limiter_finish(struct limiter *self) {
    eventfd_write(self->ending, 1);
    pthread_join(self->thread, NULL);
    uint64_t peak_bytes = self->peak_bytes;
    destroy(self);
    return peak_bytes;
}

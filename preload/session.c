#include "preload/session.h"

#include "include/owner.h"
#include "include/resident.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/log_file.h"
#include "preload/settings.h"
#include "preload/table.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SMALL_PEAK_KILOBYTES 4096
#define LARGE_PEAK_BYTES (16 << 20)

static struct {
    uint64_t id;
    uint64_t recorder_pid;
    bool has_exited;
    long inherited_peak_kilobytes;
    struct log_start start;
    char *const *arguments;
} session;

uint64_t session_epoch_ns(void) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    return ns_of(now);
}

static pid_t own_pid(void) {
    return (pid_t)syscall(SYS_getpid);
}

static uint64_t draw_id(uint64_t epoch_ns, pid_t pid) {
    /* Pids repeat across containers; the time and the stack's random address tell them apart. */
    uint64_t id = hash_mix(hash_mix(0, epoch_ns), (uint64_t)pid);
    return hash_mix(id, (uintptr_t)&id) | 1;
}

uint64_t session_new_id(void) {
    return draw_id(session_epoch_ns(), own_pid());
}

uint64_t session_id(void) {
    return session.id;
}

uint64_t session_inherited_peak_bytes(void) {
    return (uint64_t)session.inherited_peak_kilobytes * 1024;
}

uint64_t session_image(void) {
    return session.start.header.image;
}

char *const *session_arguments(void) {
    return session.arguments;
}

static bool parse_id(const char *text, uint64_t *id) {
    *id = 0;
    for (int i = 0; i < ID_DIGITS; i++) {
        bool is_letter = text[i] >= 'a' && text[i] <= 'f';
        if (!is_letter && (text[i] < '0' || text[i] > '9'))
            return false;
        *id = *id << 4 | (uint64_t)(is_letter ? text[i] - 'a' + 10 : text[i] - '0');
    }
    return true;
}

void session_describe(char value[PARENT_DIGITS], uint64_t image) {
    log_file_put_id(log_file_put_id(log_file_put_id(value, session.id), image),
                    session.recorder_pid);
}

bool session_is_ours(const char *value) {
    uint64_t id;
    return parse_id(value, &id) && id == session.id;
}

static struct log_header make_header(enum log_type type, size_t size, pid_t pid, uint64_t image) {
    return (struct log_header){.magic = LOG_MAGIC,
                               .version = RECORDING_VERSION,
                               .type = (uint16_t)type,
                               .size = (uint32_t)size,
                               .pid = (uint32_t)pid,
                               .image = image,
                               .epoch_ns = session_epoch_ns()};
}

static void write_start(int fd, struct log_start start, const char *folder, const char *program,
                        char *const *arguments) {
    size_t size = sizeof start + strlen(folder) + 1 + strlen(program) + 1;
    for (char *const *argument = arguments; argument && *argument; argument++)
        size += strlen(*argument) + 1;
    start.header.size = (uint32_t)size;

    char small[2048];
    long mapping = size <= sizeof small ? 0
                                        : syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, (off_t)0);
    if (mapping == -1)
        return;
    char *record = mapping ? (char *)mapping : small; // NOLINT(performance-no-int-to-ptr)
    char *end = mempcpy(mempcpy(record, &start, sizeof start), folder, strlen(folder) + 1);
    end = mempcpy(end, program, strlen(program) + 1);
    for (char *const *argument = arguments; argument && *argument; argument++)
        end = mempcpy(end, *argument, strlen(*argument) + 1);
    log_file_write(fd, &(struct iovec){record, size}, 1);
    if (mapping)
        syscall(SYS_munmap, record, size);
}

static bool asks_for_compile(char *const *arguments) {
    for (; arguments && *arguments; arguments++) {
        if (strcmp(*arguments, "-c") == 0 || strcmp(*arguments, "-S") == 0)
            return true;
    }
    return false;
}

static void write_own_start(int fd) {
    char program[256] = "";
    if (asks_for_compile(session.arguments))
        syscall(SYS_readlinkat, AT_FDCWD, settings()->program, program, sizeof program - 1);
    write_start(fd, session.start, settings()->first_folder, program, session.arguments);
    struct annotation annotation = {fd, session_image(), session.arguments, NULL};
    if (session.start.cores) {
        char owner[OWNER_DIGITS + 1];
        owner_describe(owner);
        session_annotate(&annotation, LOG_OWNER, owner, TEXT(""));
    }
    if (annotate_program)
        annotate_program(&annotation);
}

int session_join(void) {
    KEEP_ERRNO;
    if (!session.id)
        return -ENOENT;
    bool created = false;
    int fd = log_file_open_or_create(&created);
    if (fd < 0)
        return fd;
    if (created)
        write_own_start(fd);
    file_close(fd);
    return 0;
}

static void append(const struct log_header *record) {
    int fd = log_file_open();
    if (fd >= 0) {
        log_file_write(fd, &(struct iovec){(void *)record, record->size}, 1);
        file_close(fd);
    }
}

void session_log_blind_start(uint64_t image, uint64_t epoch_ns, pid_t pid, enum blind_spot reason,
                             const struct launch *request) {
    KEEP_ERRNO;
    int fd = log_file_open();
    if (fd < 0)
        return;
    struct log_start start = {.header = make_header(LOG_START, 0, pid, image),
                              .parent_image = session_image(),
                              .blind_spot = (uint16_t)reason};
    start.header.epoch_ns = epoch_ns;
    char folder[PATH_MAX];
    write_start(fd, start, syscall(SYS_getcwd, folder, sizeof folder) > 0 ? folder : "", "",
                request->arguments);
    if (annotate_program && request->arguments)
        annotate_program(&(struct annotation){fd, image, request->arguments, request});
    file_close(fd);
}

void session_log_cancel(uint64_t image) {
    KEEP_ERRNO;
    struct log_header header = make_header(LOG_CANCEL, sizeof header, own_pid(), image);
    append(&header);
}

void session_annotate(const struct annotation *annotation, enum log_type type, const char *label,
                      struct text text) {
    size_t label_size = strlen(label) + 1;
    struct log_header header =
        make_header(type, sizeof header + label_size + text.size + 1, own_pid(), annotation->image);
    struct iovec parts[] = {{&header, sizeof header},
                            {(void *)label, label_size},
                            {(void *)text.data, text.size},
                            {"", 1}};
    log_file_write(annotation->log, parts, COUNT_OF(parts));
}

uint64_t session_cpu_ns(const struct rusage *usage) {
    return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000000U +
           (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000U;
}

static struct rusage usage_of(int who) {
    struct rusage usage = {0};
    syscall(SYS_getrusage, who, &usage);
    return usage;
}

void session_log_hold(pid_t pid, uint64_t lost_cpu_ns) {
    struct log_hold hold = {make_header(LOG_HOLD, sizeof hold, pid, session_image()), lost_cpu_ns};
    append(&hold.header);
}

void session_continue_in_child(void) {
    session.start.header = make_header(LOG_START, 0, own_pid(), session_image());
    session.inherited_peak_kilobytes = usage_of(RUSAGE_SELF).ru_maxrss;
    session_log_hold(own_pid(), 0);
}

/* A shorter stall is not worth asking /proc about. */
#define SHORTEST_BLOCK_NS 10000000

static uint32_t blocked_ms(const struct rusage *own, const struct rusage *children) {
    uint64_t busy_until_ns = session.start.header.epoch_ns + session_cpu_ns(own);
    uint64_t now_ns = clock_ns(CLOCK_REALTIME);
    if (now_ns < busy_until_ns + SHORTEST_BLOCK_NS || children->ru_maxrss || !own->ru_nvcsw ||
        !libc_is_single_threaded())
        return 0;
    uint64_t core_wait_ns = file_core_wait_ns();
    uint64_t stalled_ns = now_ns - busy_until_ns;
    return stalled_ns > core_wait_ns ? (uint32_t)((stalled_ns - core_wait_ns) / 1000000) : 0;
}

void session_log_exit(int code) {
    KEEP_ERRNO;
    /* A child of fork that never called exec counts as part of its parent. */
    pid_t pid = own_pid();
    if (pid != (pid_t)session.start.header.pid ||
        __atomic_exchange_n(&session.has_exited, true, __ATOMIC_RELAXED))
        return;
    struct rusage own = usage_of(RUSAGE_SELF);
    struct rusage children = usage_of(RUSAGE_CHILDREN);
    /* /proc is slow beside a short process, and not worth asking to correct a few megabytes. */
    bool peak_is_own =
        own.ru_maxrss > session.inherited_peak_kilobytes || own.ru_maxrss < SMALL_PEAK_KILOBYTES;
    struct log_end end = {
        .header = make_header(LOG_EXIT, sizeof end, pid, session_image()),
        .own_cpu_ns = session_cpu_ns(&own),
        .total_cpu_ns = session_cpu_ns(&own) + session_cpu_ns(&children),
        .peak_rss_bytes = peak_is_own ? (uint64_t)own.ru_maxrss * 1024 : file_peak_rss_bytes(),
        .status = ((uint32_t)code & 0xff) << 8,
        .blocked_ms = blocked_ms(&own, &children),
    };
    struct log_large_exit record = {end, 0};
    if (end.peak_rss_bytes >= LARGE_PEAK_BYTES) {
        record.end.header.size = sizeof record;
        record.mapped_bytes = resident_read("/proc/self/statm").mapped_bytes;
    }
    append(&record.end.header);
}

void session_log_wait(pid_t pid, int status, const struct rusage *usage) {
    KEEP_ERRNO;
    struct log_end end = {.header = make_header(LOG_WAIT, sizeof end, pid, session_image()),
                          .total_cpu_ns = session_cpu_ns(usage),
                          .peak_rss_bytes = (uint64_t)usage->ru_maxrss * 1024,
                          .status = (uint32_t)status};
    append(&end.header);
}

static uint16_t count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint16_t)CPU_COUNT(&cores) : 0;
}

static void log_exit(int code, void *unused) {
    (void)unused;
    session_log_exit(code);
}

/* glibc passes the program's arguments to constructors. */
__attribute__((constructor(104))) static void start(int count, char **arguments) {
    (void)count;
    if (!libc_can_follow_processes())
        return;
    KEEP_ERRNO;
    session.arguments = arguments;
    session.start.header = make_header(LOG_START, 0, own_pid(), 0);
    session.start.header.image =
        draw_id(session.start.header.epoch_ns, (pid_t)session.start.header.pid);
    session.start.parent_pid = (uint32_t)syscall(SYS_getppid);
    struct rusage usage = usage_of(RUSAGE_SELF);
    session.start.lead_ns = session_cpu_ns(&usage);
    session.inherited_peak_kilobytes = usage.ru_maxrss;
    on_exit(log_exit, NULL);

    const char *parent = settings_find(environ, PARENT_VARIABLE);
    bool is_first = !parent || !parse_id(parent, &session.id) ||
                    !parse_id(parent + ID_DIGITS, &session.start.parent_image) ||
                    !parse_id(parent + 2 * ID_DIGITS, &session.recorder_pid);
    if (is_first || session.recorder_pid == session.start.parent_pid)
        session.start.cores = count_cores();
    if (is_first) {
        session.id = session_image();
        session.start.parent_image = session.recorder_pid = 0;
    }
    log_file_choose(session.id, session.recorder_pid);
    if (is_first) {
        /* Never later: a build that removes a folder may mean to make it itself. */
        if (settings()->directory && strchr(settings()->given_directory, '/'))
            file_make_parents(settings()->directory);
        return;
    }
    bool created = false;
    int fd = log_file_open_or_create(&created);
    if (fd >= 0) {
        write_own_start(fd);
        file_close(fd);
    }
}

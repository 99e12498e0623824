#include "preload/unit.h"

#include "preload/companion.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/log_file.h"

#include "preload/session.h"
#include "preload/settings.h"
#include "preload/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

/* Leaves room under NAME_MAX for the id and the suffixes. */
#define LONGEST_STEM 128
/* Packing takes most of a millisecond, which is much for a compile that records so little. */
#define SMALLEST_PACKED (64 << 10)

struct live_unit *unit_recording;
static struct live_unit *open_unit;
static bool was_opened;
static pid_t quick_exit_pid;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The input's last component, in characters that are safe in any shell and file system. */
static void make_stem(char stem[LONGEST_STEM + 1], const char *name) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+.-";
    const char *slash = strrchr(name, '/');
    const char *base = slash ? slash + 1 : name;
    size_t size = strnlen(base, LONGEST_STEM);
    for (size_t i = 0; i < size; i++) {
        bool hides_file = i == 0 && (base[i] == '.' || base[i] == '-');
        stem[i] = base[i];
        if (hides_file || !strchr(safe, base[i]))
            stem[i] = '_';
    }
    stem[size] = '\0';
}

static char *make_path(const char *stem, uint64_t id, const char *suffix) {
    char *path;
    int size = asprintf(&path, "%s/%s.%016" PRIx64 "%s", settings()->directory, stem, id, suffix);
    return size < 0 ? NULL : path;
}

static void destroy(struct live_unit *unit) {
    journal_unmap(&unit->journal);
    free(unit->path);
    free(unit->trace_path);
    free(unit);
}

static int create_file(struct live_unit *unit, const char *name) {
    int error = session_join();
    if (error)
        return error;
    char stem[LONGEST_STEM + 1];
    make_stem(stem, name);
    uint64_t id = session_new_id();
    unit->path = make_path(stem, id, UNIT_SUFFIX);
    unit->trace_path = make_path(stem, id, TRACE_SUFFIX);
    if (!unit->path || !unit->trace_path)
        return -ENOMEM;

    unit->start_ns = clock_ns(CLOCK_MONOTONIC);
    unit->start_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    struct unit_header header = {
        .magic = UNIT_MAGIC,
        .version = RECORDING_VERSION,
        .header_size = sizeof header,
        .used = sizeof header,
        .pid = (uint32_t)getpid(),
        .image = session_image(),
        .start_epoch_ns = session_epoch_ns(),
        .granularity_ns = settings()->granularity_ns,
    };
    return journal_create(&unit->journal, unit->path, &header);
}

/* The child of a fork has none of the mappings, and only one of the threads. */
static void forget_in_child(void) {
    unit_recording = open_unit = NULL;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void watch_forks(void) {
    libc_call_in_forked_child(forget_in_child);
}

static void describe_process(const char *name) {
    unit_set(PROPERTY_NAME, name);
    unit_set(PROPERTY_TOOL, program_invocation_short_name);
    char directory[PATH_MAX];
    if (getcwd(directory, sizeof directory))
        unit_set(PROPERTY_DIRECTORY, directory);
    if (settings()->granularity_ignored)
        unit_note("CCPROF_GRANULARITY is not a number of microseconds, so the default was used");
}

bool unit_open(const char *name, enum unit_state state_at_exit) {
    KEEP_ERRNO;
    if (!libc_can_record_units())
        return false;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    libc_once(&once, watch_forks);
    __atomic_store_n(&was_opened, true, __ATOMIC_RELAXED);

    pthread_mutex_lock(&lock);
    struct live_unit *unit = open_unit ? NULL : calloc(1, sizeof *unit);
    int error = unit ? create_file(unit, name) : open_unit ? -EBUSY : -ENOMEM;
    if (!error) {
        unit->references = 1;
        unit->state_at_exit = state_at_exit;
        open_unit = unit;
        __atomic_store_n(&unit_recording, unit, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);

    if (error) {
        debug("%s: not recorded in %s: %s", name,
              settings()->directory ? settings()->directory : "CCPROF_DIR",
              error == -ENOENT ? "the folder cannot be written, or its recording has ended"
                               : strerror(-error));
        if (error != -EBUSY && session_join() != -ENOENT)
            log_file_note_loss(LOST_UNIT, -error);
        if (unit)
            destroy(unit);
        return false;
    }
    debug("%s: recording in %s", name, unit->path);
    describe_process(name);
    return true;
}

bool unit_is_open(void) {
    return __atomic_load_n(&open_unit, __ATOMIC_RELAXED) != NULL;
}

bool unit_was_opened(void) {
    return __atomic_load_n(&was_opened, __ATOMIC_RELAXED);
}

static void write_outputs(struct live_unit *unit, uint64_t size) {
    GUARD_FILE_SIZE;
    bool is_small = size < SMALLEST_PACKED;
    if (is_small)
        file_truncate(unit->path, size);
    if (is_small && !settings()->trace)
        return;
    const char *problem;
    const struct writer *writer = companion_load_writer(&problem);
    if (settings()->trace) {
        if (writer)
            problem = writer->write_trace(unit->path, unit->trace_path, settings()->shows_values);
        if (problem)
            debug("cannot write %s: %s", unit->trace_path, problem);
    }
    /* Unpacked, the file is only larger. */
    if (writer && !is_small && (problem = writer->pack_unit(unit->path)))
        debug("cannot compress %s: %s", unit->path, problem);
}

void (*unit_before_close)(void);

void unit_close(enum unit_state state) {
    KEEP_ERRNO;
    void (*report)(void) = __atomic_load_n(&unit_before_close, __ATOMIC_RELAXED);
    if (report)
        report();
    pthread_mutex_lock(&lock);
    struct live_unit *unit = open_unit;
    open_unit = NULL;
    __atomic_store_n(&unit_recording, NULL, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    if (!unit)
        return;

    journal_seal(&unit->journal);
    struct unit_header *header = unit->journal.header;
    header->wall_ns = clock_ns(CLOCK_MONOTONIC) - unit->start_ns;
    header->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - unit->start_cpu_ns;
    header->peak_rss_bytes = file_peak_rss_bytes();
    __atomic_store_n(&header->state, state, __ATOMIC_RELEASE);
    /* The trace is made from a copy of the file, while the compiler's memory is at its peak. */
    uint64_t size = header->used;
    journal_drop_pages(&unit->journal);
    write_outputs(unit, size);
    unit_release(unit);
}

__attribute__((destructor)) static void close_at_exit(void) {
    if (unit_is_open() && open_unit->state_at_exit != UNIT_OPEN)
        unit_close(open_unit->state_at_exit);
}

void unit_close_on_quick_exit(void) {
    quick_exit_pid = getpid();
}

void unit_before_quick_exit(int status) {
    if (quick_exit_pid && quick_exit_pid == getpid())
        unit_close(status == 0 ? UNIT_SUCCEEDED : UNIT_FAILED);
}

void unit_set(enum property_key key, const char *value) {
    unit_set_text(key, text_of(value));
}

void unit_set_text(enum property_key key, struct text text) {
    struct live_unit *unit = unit_acquire();
    if (!unit)
        return;
    struct property_record record = {.key = key, .size = (uint32_t)text.size};
    journal_append(&unit->journal, RECORD_PROPERTY, &record, sizeof record, text, 1);
    unit_release(unit);
}

/* Each of a compiler's threads can find the same thing. */
static void say_once(enum property_key key, const char *line) {
    struct live_unit *unit = unit_acquire();
    uint64_t hash = hash_text(text_of(line)) | 1;
    uint64_t earlier = 0;
    for (size_t i = 0; unit && i < UNIT_MOST_SAYINGS && earlier != hash; i++) {
        earlier = 0;
        if (__atomic_compare_exchange_n(&unit->said[i], &earlier, hash, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            break;
    }
    if (earlier != hash) {
        debug("%s", line);
        unit_set(key, line);
    }
    if (unit)
        unit_release(unit);
}

void unit_note(const char *format, ...) {
    char note[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    say_once(PROPERTY_NOTE, note);
}

void unit_attached(const char *hook, const char *way) {
    char line[256];
    snprintf(line, sizeof line, "%s: %s", hook, way);
    say_once(PROPERTY_HOOK, line);
}

void unit_stop(struct live_unit *unit, int error) {
    struct live_unit *expected = unit;
    if (!__atomic_compare_exchange_n(&unit_recording, &expected, NULL, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        return;
    journal_seal(&unit->journal);
    struct unit_header *header = unit->journal.header;
    if (!header->stop_errno)
        header->stop_errno = (uint32_t)error;
    debug("recording stopped early: %s", strerror((int)header->stop_errno));
}

struct live_unit *unit_acquire(void) {
    pthread_mutex_lock(&lock);
    struct live_unit *unit = __atomic_load_n(&unit_recording, __ATOMIC_ACQUIRE);
    if (unit)
        __atomic_add_fetch(&unit->references, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
    return unit;
}

void unit_release(struct live_unit *unit) {
    if (__atomic_sub_fetch(&unit->references, 1, __ATOMIC_ACQ_REL) == 0)
        destroy(unit);
}

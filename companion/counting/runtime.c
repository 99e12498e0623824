/* What a counted module calls as it is loaded. It puts the module's counters into a file, and maps
 * that over them, so that nothing is left to do at exit. Its machine code is copied into each
 * module: it may use no library, no writable data and no relocation. x86-64 only. */
#include "include/count_format.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/prctl.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define ENVIRONMENT_SIZE (4L << 20)

static long call6(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#define CALL(name, a, b, c, d) call6(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), 0, 0)

struct scratch {
    char path[2 * PATH_MAX];
    long size;
    char environment[];
};

/* `name` ends with its `=`. */
static const char *variable(const struct scratch *scratch, const char *name) {
    for (const char *at = scratch->environment; at < scratch->environment + scratch->size; at++) {
        const char *wanted = name;
        while (*wanted && *wanted == *at) {
            wanted++;
            at++;
        }
        if (!*wanted)
            return *at ? at : NULL;
        while (*at)
            at++;
    }
    return NULL;
}

static char *put_number(char *end, uint64_t number, unsigned base, int least_digits) {
    int digits = 1;
    for (uint64_t rest = number / base; rest || digits < least_digits; rest /= base)
        digits++;
    for (int i = digits; i-- > 0; number /= base)
        end[i] = "0123456789abcdef"[number % base];
    return end + digits;
}

static bool choose_path(struct scratch *scratch) {
    const char *pattern = variable(scratch, "CCPROF_COUNT_FILE=");
    const char *folder = pattern ? NULL : variable(scratch, "CCPROF_DIR=");
    uint64_t pid = (uint64_t)CALL(getpid, 0, 0, 0, 0);
    char *end = scratch->path;
    const char *at = pattern ? pattern : folder ? folder : "ccprof-%p" COUNTS_SUFFIX;
    for (; *at && end < scratch->path + PATH_MAX; at++) {
        if (!folder && at[0] == '%' && at[1] == 'p') {
            end = put_number(end, pid, 10, 1);
            at++;
        } else {
            *end++ = *at;
        }
    }
    if (folder) {
        /* The environment has the recording's random id. */
        for (long i = 0; i < scratch->size; i++)
            pid = (pid ^ (uint8_t)scratch->environment[i]) * 0x100000001b3U;
        *end++ = '/';
        end = put_number(end, pid, 16, 16);
        for (const char *suffix = COUNTS_SUFFIX; *suffix; suffix++)
            *end++ = *suffix;
    }
    return !*at;
}

/* A build script or a proc macro can call a library that was counted for the program's sake. */
static bool is_part_of_compile(void) {
    char name[16] = {0};
    CALL(prctl, PR_GET_NAME, name, 0, 0);
    for (const char *known = "rustc\0rustdoc\0clippy-driver\0build-script-bu\0"; *known; known++) {
        const char *at = name;
        while (*known && *at == *known)
            at++, known++;
        if (!*known && !*at)
            return true;
        while (*known)
            known++;
    }
    return false;
}

/* A set-user-ID program must not write where its caller says. */
static long open_file(void) {
    long address = call6(SYS_mmap, 0, ENVIRONMENT_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address < 0)
        return address;
    struct scratch *scratch = (struct scratch *)address; // NOLINT(performance-no-int-to-ptr)
    bool is_privileged = CALL(getuid, 0, 0, 0, 0) != CALL(geteuid, 0, 0, 0, 0) ||
                         CALL(getgid, 0, 0, 0, 0) != CALL(getegid, 0, 0, 0, 0);
    long fd = is_privileged ? -1 : CALL(open, "/proc/self/environ", O_RDONLY | O_CLOEXEC, 0, 0);
    if (fd >= 0) {
        scratch->size =
            CALL(read, fd, scratch->environment, ENVIRONMENT_SIZE - sizeof *scratch - 1, 0);
        CALL(close, fd, 0, 0, 0);
        fd = scratch->size >= 0 && choose_path(scratch)
                 ? CALL(open, scratch->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK,
                        0666, 0)
                 : -1;
    }
    CALL(munmap, address, ENVIRONMENT_SIZE, 0, 0);
    return fd;
}

void start_counting(struct count_block *block, uint64_t counter_count, const void *table,
                    uint64_t table_size);

__attribute__((section(".text.entry"))) void start_counting(struct count_block *block,
                                                            uint64_t counter_count,
                                                            const void *table,
                                                            uint64_t table_size) {
    long fd = is_part_of_compile() ? -1 : open_file();
    if (fd < 0)
        return;
    *block = (struct count_block){COUNTS_MAGIC, COUNTS_VERSION, counter_count, table_size};
    uint64_t size = count_table_offset(counter_count);
    struct rlimit limit = {0, 0};
    CALL(getrlimit, RLIMIT_FSIZE, &limit, 0, 0);
    CALL(flock, fd, LOCK_EX, 0, 0);
    long end = CALL(lseek, fd, 0, SEEK_END, 0);
    uint64_t start = count_whole_pages((uint64_t)end);
    /* Every page is written first, since a store to a hole in a full disk would be fatal. */
    if (end >= 0 && start + size + table_size <= limit.rlim_cur &&
        CALL(pwrite64, fd, table, table_size, start + size) == (long)table_size &&
        CALL(pwrite64, fd, block, size, start) == (long)size) {
        /* A device such as /dev/zero takes the bytes and does not keep them. */
        if (CALL(lseek, fd, 0, SEEK_END, 0) == (long)(start + size + table_size))
            call6(SYS_mmap, (long)block, (long)size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                  fd, (long)start);
    } else if (end >= 0) {
        CALL(ftruncate, fd, end, 0, 0);
    }
    /* The mapping would keep the lock. */
    CALL(flock, fd, LOCK_UN, 0, 0);
    CALL(close, fd, 0, 0, 0);
}

/* A module of its own, so that only a process that is sampled loads libunwind. It is opened with
 * RTLD_DEEPBIND, so libunwind calls the stand-ins here for what could harm the host. */
#include "include/companion.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <errno.h>
#include <libunwind.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
/* No descriptor has this number. */
#define NO_PIPE INT_MAX
/* Ours, the handler's two, and the kernel's return from it. */
#define OWN_FRAMES 4

struct tls_index {
    unsigned long module;
    unsigned long offset;
};

static file_finder *find_file;
static long (*real_syscall)(long, ...);
static void *(*real_tls_address)(const struct tls_index *index);

__attribute__((constructor)) static void find_real_functions(void) {
    real_tls_address = dlsym(RTLD_NEXT, "__tls_get_addr");
    real_syscall = dlsym(RTLD_NEXT, "syscall");
}

/* The real one takes the loader's lock, which a handler must not. libunwind wants the one file that
 * holds an address, and its `struct dwarf_callback_data` opens with that. */
EXPORT int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data) {
    struct loaded_file found;
    if (!find_file(*(void **)data, &found) || !found.unwind_index)
        return 0;
    const ElfW(Phdr)
        segments[] = {{.p_type = PT_LOAD,
                       .p_vaddr = found.start - found.base,
                       .p_filesz = found.end - found.start,
                       .p_memsz = found.end - found.start},
                      {.p_type = PT_GNU_EH_FRAME, .p_vaddr = found.unwind_index - found.base}};
    struct dl_phdr_info file = {
        .dlpi_addr = found.base, .dlpi_name = found.path, .dlpi_phdr = segments, .dlpi_phnum = 2};
    return callback(&file, offsetof(struct dl_phdr_info, dlpi_adds), data);
}

/* The real one allocates as it catches up with each later dlopen. Only libunwind calls this, first
 * from outside a handler, and a thread's block never moves. */
EXPORT void *__tls_get_addr(const struct tls_index *index);
void *__tls_get_addr(const struct tls_index *index) {
    static __thread char *block __attribute__((tls_model("initial-exec")));
    if (!block)
        block = real_tls_address(&(struct tls_index){index->module, 0});
    return block + index->offset;
}

/* The real ones would act on a request to cancel the thread. */
EXPORT ssize_t read(int fd, void *buf, size_t nbytes) {
    errno = EAGAIN;
    return fd == NO_PIPE ? -1 : real_syscall(SYS_read, fd, buf, nbytes);
}

EXPORT int close(int fd) {
    return (int)real_syscall(SYS_close, fd);
}

EXPORT int msync(void *addr, size_t len, int flags) {
    return (int)real_syscall(SYS_msync, addr, len, flags);
}

/* libunwind tests an address by writing its byte to a pipe. The host knows nothing of those
 * descriptors, and may put a file of its own in their place. */
EXPORT int pipe2(int pipedes[2], int flags) {
    (void)flags;
    pipedes[0] = pipedes[1] = NO_PIPE;
    return 0;
}

/* The kernel reads a new signal mask before it refuses the request. */
static bool is_readable(long address) {
    real_syscall(SYS_rt_sigprocmask, -1L, address & ~7L, NULL, (long)(NSIG / CHAR_BIT));
    return address > CHAR_BIT && errno == EINVAL;
}

EXPORT long syscall(long sysno, ...) {
    long values[6];
    va_list list;
    va_start(list, sysno);
    for (size_t i = 0; i < 6; i++)
        values[i] = va_arg(list, long);
    va_end(list);
    if (sysno == SYS_write && (int)values[0] == NO_PIPE)
        return is_readable(values[1]) ? 1 : -1;
    return real_syscall(sysno, values[0], values[1], values[2], values[3], values[4], values[5]);
}

static size_t backtrace(void **frames, size_t capacity, const void *context, uintptr_t stack_end) {
    (void)context;
    (void)stack_end;
    int count = unw_backtrace(frames, (int)capacity) - OWN_FRAMES;
    if (count <= 0)
        return 0;
    memmove(frames, frames + OWN_FRAMES, (size_t)count * sizeof *frames);
    return (size_t)count;
}

EXPORT const struct unwinder ccprof_unwinder = {COMPANION_ABI, &find_file, backtrace};

/* Who made a recording, and on which machine: `ccprof tune` runs a recording's commands only if
 * that is the same as now. It makes only system calls. */
#ifndef CCPROF_INCLUDE_OWNER_H
#define CCPROF_INCLUDE_OWNER_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define OWNER_DIGITS 16

/* A digest, so that the recording does not hold the machine's name or id. */
static inline void owner_describe(char text[OWNER_DIGITS + 1]) {
    struct {
        struct utsname system;
        char machine[32];
    } facts = {0};
    syscall(SYS_uname, &facts.system);
    long fd = syscall(SYS_openat, AT_FDCWD, "/etc/machine-id", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        syscall(SYS_read, fd, facts.machine, sizeof facts.machine);
        syscall(SYS_close, fd);
    }
    uint64_t hash = (uint64_t)syscall(SYS_getuid) + 1;
    for (size_t i = 0; i < sizeof facts.system.nodename; i++)
        hash = (hash * 0x100000001b3U) ^ (uint8_t)facts.system.nodename[i] ^
               (uint64_t)(uint8_t)facts.machine[i % sizeof facts.machine] << 8;
    for (int i = 0; i < OWNER_DIGITS; i++, hash >>= 4)
        text[i] = "0123456789abcdef"[hash & 15];
    text[OWNER_DIGITS] = '\0';
}

#endif

#include "profile/read/live.h"

#include "include/times.h"
#include "profile/util/memory.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000U
/* A process is born a little before it is recorded. One that is much older, or any younger, only
 * has the same pid. */
#define LONGEST_BIRTH_NS (60ULL * SECOND_NS)

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum {
    FIELD_USER_TIME = 11,
    FIELD_SYSTEM_TIME = 12,
    FIELD_START_TIME = 19,
    FIELD_COUNT
};

uint64_t live_now_epoch_ns(void) {
    return clock_ns(CLOCK_REALTIME);
}

static bool read_entry(uint32_t pid, const char *name, char *text, size_t capacity) {
    AUTO_FREE char *path = text_format("/proc/%u/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
    return true;
}

static uint64_t kilobytes_after(const char *status, const char *label) {
    const char *line = strstr(status, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

bool live_find(uint32_t pid, uint64_t epoch_ns, struct live_process *found) {
    char text[4096];
    char *at = read_entry(pid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!at || strlen(at) < 3 || at[2] == 'Z' || at[2] == 'X')
        return false;
    at += 3;
    uint64_t tick_ns = SECOND_NS / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t fields[FIELD_COUNT];
    for (size_t i = 1; i < FIELD_COUNT; i++)
        fields[i] = strtoull(at, &at, 10);
    uint64_t boot_epoch_ns = live_now_epoch_ns() - clock_ns(CLOCK_BOOTTIME);
    uint64_t birth_ns = boot_epoch_ns + fields[FIELD_START_TIME] * tick_ns;
    if (birth_ns > epoch_ns + SECOND_NS || birth_ns + LONGEST_BIRTH_NS < epoch_ns ||
        !read_entry(pid, "status", text, sizeof text))
        return false;
    *found = (struct live_process){
        .cpu_ns = (fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME]) * tick_ns,
        .rss_bytes = kilobytes_after(text, "\nVmRSS:"),
        .peak_rss_bytes = kilobytes_after(text, "\nVmHWM:"),
    };
    return true;
}

#include "profile/record/memory_capacity.h"

#include "include/times.h"
#include "profile/util/memory.h"
#include "profile/util/paths.h"

#include <ctype.h>
#include <stdio.h>

#define NO_FIGURE UINT64_MAX
#define LARGEST_SIZE 0x1p60

struct hierarchy {
    const char *mount;
    const char *limit;
    const char *usage;
    const char *cached[2]; /* In memory.stat. The kernel drops these before it kills. */
    const char *events;
};

static const struct hierarchy version_1 = {"/sys/fs/cgroup/memory",
                                           "memory.limit_in_bytes",
                                           "memory.usage_in_bytes",
                                           {"total_inactive_file ", "total_active_file "},
                                           "memory.oom_control"};
static const struct hierarchy version_2 = {"/sys/fs/cgroup",
                                           "memory.max",
                                           "memory.current",
                                           {"inactive_file ", "active_file "},
                                           "memory.events"};

/* The number on the first line that starts with the label. */
static uint64_t figure(const char *folder, const char *name, const char *label) {
    AUTO_FREE char *path = concat(folder, "/", name, NULL);
    FILE *file = fopen(path, "re");
    uint64_t number = NO_FIGURE;
    for (char line[256]; file && number == NO_FIGURE && fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        const char *digits = line + strlen(label) + strspn(line + strlen(label), " ");
        number = isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 10) : NO_FIGURE;
    }
    if (file)
        fclose(file);
    return number;
}

static uint64_t or_zero(uint64_t number) {
    return number == NO_FIGURE ? 0 : number;
}

/* In a container, the mount may start lower than the path does, and the deeper folders be missing.
 */
static void read_cgroup(struct memory_capacity *capacity, const char *root,
                        const struct hierarchy *hierarchy, char *path) {
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        AUTO_FREE char *folder = concat(root, hierarchy->mount, path, NULL);
        if (capacity->kills == NO_FIGURE)
            capacity->kills = figure(folder, hierarchy->events, "oom_kill ");
        uint64_t limit = figure(folder, hierarchy->limit, "");
        if (limit >= (uint64_t)LARGEST_SIZE)
            continue;
        uint64_t used = or_zero(figure(folder, hierarchy->usage, ""));
        for (size_t i = 0; i < COUNT_OF(hierarchy->cached); i++)
            used = time_less(used, or_zero(figure(folder, "memory.stat", hierarchy->cached[i])));
        uint64_t left = used < limit ? limit - used : 1;
        if (!capacity->bytes || left < capacity->bytes)
            *capacity = (struct memory_capacity){left, true, capacity->kills};
    }
}

struct memory_capacity memory_capacity_read(const char *root) {
    struct memory_capacity capacity = {
        or_zero(figure(root, "proc/meminfo", "MemAvailable:")) * 1024, false, NO_FIGURE};
    AUTO_FREE char *path = concat(root, "/proc/self/cgroup", NULL);
    FILE *file = fopen(path, "re");
    for (char line[4096]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && MATCHES(controllers, "", "memory", "memory,*", "*,memory", "*,memory,*"))
            read_cgroup(&capacity, root, controllers[0] ? &version_1 : &version_2,
                        strsep(&rest, "\n"));
    }
    if (file)
        fclose(file);
    if (capacity.kills == NO_FIGURE)
        capacity.kills = or_zero(figure(root, "proc/vmstat", "oom_kill "));
    return capacity;
}

uint64_t memory_size_parse(const char *text) {
    static const char units[] = "KMGT";
    double size = 0;
    double scale = 1;
    bool has_point = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
        scale /= has_point ? 10 : 1;
        has_point |= *text == '.';
        size = *text == '.' ? size : size * 10 + (*text - '0');
    }
    const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;
    if (!unit || !MATCHES(text + 1, "", "[bB]", "i[bB]"))
        return 0;
    size *= scale * (double)((uint64_t)1 << 10 * (unit - units + 1));
    return size < LARGEST_SIZE ? (uint64_t)size : 0;
}

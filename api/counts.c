/* The calls of ccprof.h for a counted program. Its modules' counters are shared mappings of a file,
 * so the kernel's list of mappings is their registry. */
#include "include/ccprof.h"
#include "include/count_format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct module {
    struct count_block *block;
    int fd;
    uint64_t offset;
};

static bool open_module(char *mapping, struct module *module) {
    char *rest;
    uintptr_t start = strtoull(mapping, &rest, 16);
    const char *access = strstr(rest, " rw-s ");
    char *path = strchr(rest, '/');
    struct stat status;
    if (!access || !path || access > path)
        return false;
    path[strcspn(path, "\n")] = '\0';
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    module->block = (struct count_block *)start; // NOLINT(performance-no-int-to-ptr)
    module->offset = strtoull(access + strlen(" rw-s "), NULL, 16);
    module->fd = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t magic = 0;
    if (pread(module->fd, &magic, sizeof magic, (off_t)module->offset) > 0 && magic == COUNTS_MAGIC)
        return true;
    close(module->fd);
    return false;
}

/* Returns the number of modules, or -1 with errno. */
static int visit_modules(bool (*visit)(const struct module *, FILE *), FILE *context) {
    FILE *mappings = fopen("/proc/self/maps", "re");
    if (!mappings)
        return -1;
    int count = 0;
    char *line = NULL;
    for (size_t size = 0; count >= 0 && getline(&line, &size, mappings) > 0;) {
        struct module module;
        if (open_module(line, &module)) {
            count = visit(&module, context) ? count + 1 : -1;
            close(module.fd);
        }
    }
    free(line);
    fclose(mappings);
    return count;
}

static bool copy_module(const struct module *module, FILE *file) {
    uint64_t size = count_table_offset(module->block->counter_count) + module->block->table_size;
    for (uint64_t done = 0; done < size; done += COUNTS_PAGE) {
        char page[COUNTS_PAGE] = {0};
        if (pread(module->fd, page, sizeof page, (off_t)(module->offset + done)) <= 0 ||
            fwrite(page, sizeof page, 1, file) != 1)
            return false;
    }
    return true;
}

static bool reset_module(const struct module *module, FILE *unused) {
    (void)unused;
    memset(module->block + 1, 0, module->block->counter_count * sizeof(uint64_t));
    return true;
}

int ccprof_write_counts(const char *path, char **message) {
    /* The file that it replaces may be the one that is mapped. */
    char *partial = NULL;
    FILE *file = asprintf(&partial, "%s.%d.ccpart", path ? path : "", (int)getpid()) < 0
                     ? NULL
                     : fopen(partial, "wxe");
    int count = file ? visit_modules(copy_module, file) : -1;
    if (file && (fclose(file) != 0 || (count > 0 && rename(partial, path ? path : "") < 0)))
        count = -1;
    const char *cause = count < 0 ? strerror(errno) : "nothing in this program is being counted";
    if (file && count <= 0)
        unlink(partial);
    free(partial);
    if (message && (count > 0 || asprintf(message, "%s: %s", path ? path : "", cause) < 0))
        *message = NULL;
    return count > 0 ? 0 : -1;
}

void ccprof_reset_counts(void) {
    int saved = errno;
    visit_modules(reset_module, NULL);
    errno = saved;
}

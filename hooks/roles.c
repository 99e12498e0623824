#include "hooks/roles.h"

#include "include/tool_names.h"
#include "preload/executable.h"
#include "preload/log_file.h"
#include "preload/patterns.h"
#include "preload/settings.h"
#include "preload/table.h"

#include <elf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A smaller file is searched about as fast as the answer is looked up. */
#define SMALLEST_REMEMBERED (256 << 10)
/* Between a cache and the compile there can be a script, and a driver. */
#define FARTHEST_CACHE 4
#define NO_HOST '-'

/* A letter for the place in `hosts`. */
static char search(int fd) {
    struct text bytes = file_map(fd);
    bool is_elf = bytes.size > SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0;
    char found = NO_HOST;
    for (size_t i = 0; is_elf && hosts[i] && found == NO_HOST; i++) {
        const char *marker = hosts[i]->marker;
        if (marker && memmem(bytes.data, bytes.size, marker, strlen(marker)))
            found = (char)('a' + i);
    }
    file_unmap(bytes);
    return found;
}

static char search_once(int fd, const struct stat *file) {
    uint64_t key = hash_mix(hash_mix(file->st_dev, file->st_ino), ns_of(file->st_ctim));
    for (const struct host *const *host = hosts; *host; host++)
        key = hash_mix(key, (*host)->marker ? hash_text(text_of((*host)->marker)) : 0);
    char path[strlen(settings()->directory) + sizeof "/" SEARCH_SUFFIX + ID_DIGITS];
    stpcpy(log_file_put_id(stpcpy(stpcpy(path, settings()->directory), "/"), key), SEARCH_SUFFIX);

    char found = 0;
    struct stat status;
    int answer = file_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (answer >= 0 && file_status(answer, "", &status) == 0 &&
        status.st_uid == syscall(SYS_geteuid) && !(status.st_mode & S_IWOTH))
        file_read_at(answer, &found, 1, 0);
    if (!found)
        found = search(fd);
    int log = answer == -ENOENT ? log_file_open() : -1;
    if (log >= 0) { /* The recording has not ended. */
        file_close(log);
        answer = file_open(path, O_WRONLY | O_CREAT | O_EXCL);
        file_write(answer, &found, 1);
    }
    if (answer >= 0)
        file_close(answer);
    return found;
}

/* Takes the descriptor, which may be negative. */
static const struct host *identify(int fd) {
    struct stat status;
    if (fd < 0)
        return NULL;
    bool is_large = file_status(fd, "", &status) == 0 && status.st_size >= SMALLEST_REMEMBERED;
    int index = (is_large && settings()->directory ? search_once(fd, &status) : search(fd)) - 'a';
    file_close(fd);
    for (int i = 0; hosts[i]; i++) {
        if (i == index && hosts[i]->marker)
            return hosts[i];
    }
    return NULL;
}

static const char *tool_called(const char *word) {
    if (MATCHES(word, "*clang", "*clang++*", "*clang-[0-9]*", "*clang.*", "*clang-real"))
        return PROGRAM_CLANG;
    return MATCHES(word, LLD_NAMES) ? PROGRAM_LLD : NULL;
}

static struct role role_of(const struct host *host, char *const *arguments) {
    if (!host || !host->is_multi_call)
        return (struct role){host ? host->name : NULL, false};
    const char *own = tool_called(basename(arguments[0]));
    if (own || !arguments[1])
        return (struct role){own, false};
    if (strncmp(arguments[1], "-cc1", strlen("-cc1")) == 0)
        return (struct role){PROGRAM_CLANG, false};
    const char *tool = tool_called(arguments[1]);
    return (struct role){tool, tool != NULL};
}

struct role roles_own(void) {
    static struct role role;
    static bool is_known;
    if (!is_known && settings()->program && session_arguments()[0])
        role = role_of(identify(file_open(settings()->program, O_RDONLY)), session_arguments());
    is_known = true;
    return role;
}

/* `sh -c` is far commoner than a compile, and has no word that is a file's name. */
static bool may_be_tool(char *const *arguments) {
    bool has_option = false;
    bool has_file = false;
    for (char *const *at = arguments + 1; *arguments && *at; at++) {
        has_option |= strcmp(*at, "-c") == 0 || strcmp(*at, "-S") == 0 || **at == '@' ||
                      strncmp(*at, "-cc1", strlen("-cc1")) == 0 ||
                      strcmp(*at, "--crate-name") == 0 ||
                      (at == arguments + 1 && (strstr(*at, "lld") || strstr(*at, "clang")));
        has_file |=
            **at == '@' || (strchr(*at, '.') && !strchr(*at, ' ')) || strcmp(*at, "-o") == 0;
    }
    return has_option && has_file;
}

struct role roles_annotate(const struct annotation *annotation) {
    char *const *arguments = annotation->arguments;
    if (!may_be_tool(arguments))
        return (struct role){0};
    struct role role = annotation->request
                           ? role_of(identify(executable_open(annotation->request)), arguments)
                           : roles_own();
    if (role.name)
        session_annotate(annotation, LOG_PROGRAM, role.name,
                         text_of(role.has_subcommand ? arguments[1] : ""));
    return role;
}

/* 0 if /proc does not say. */
static unsigned parent_of(unsigned pid) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%u/stat", pid);
    int fd = file_open(text, O_RDONLY);
    if (fd < 0)
        return 0;
    memset(text, 0, sizeof text);
    file_read_at(fd, text, sizeof text - 1, 0);
    file_close(fd);
    const char *field = strrchr(text, ')');
    return field && strlen(field) > strlen(") S ")
               ? (unsigned)take_number(&(const char *){field + strlen(") S ")})
               : 0;
}

const char *roles_cache_above(void) {
    unsigned pid = (unsigned)getppid();
    for (int level = 0; pid > 1 && level < FARTHEST_CACHE; level++, pid = parent_of(pid)) {
        char path[sizeof "/proc/4294967295/exe"];
        snprintf(path, sizeof path, "/proc/%u/exe", pid);
        const struct host *host = identify(file_open(path, O_RDONLY));
        if (host && host->is_cache)
            return host->name;
    }
    return NULL;
}

#include "cli/output.h"

#include "cli/cli.h"
#include "profile/util/paths.h"

#include "cli/folder.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"
#define LOG_WIDTH 120
#define SMALLEST_WIDTH 40

static ssize_t write_compressed(void *stream, const char *bytes, size_t size) {
    return (ssize_t)gzfwrite(bytes, 1, size, stream);
}

static int close_compressed(void *stream) {
    return gzclose(stream) == Z_OK ? 0 : EOF;
}

bool output_is_named(const char *path, const char *suffix) {
    AUTO_FREE char *compressed = concat(suffix, ".gz", NULL);
    return path && (has_suffix(path, suffix) || has_suffix(path, compressed));
}

bool output_is_document(const char *path) {
    struct stat status;
    return (output_is_named(path, ".html") || output_is_named(path, ".json") ||
            output_is_named(path, ".txt")) &&
           !(stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static VECTOR(const char *) inputs;

void output_protect(const char *input) {
    VECTOR_PUSH(&inputs, xstrdup(input));
}

void output_protect_build(const char *profile, const struct build *build) {
    output_protect(profile);
    VECTOR_FOR_EACH (unit, &build->units) {
        if ((*unit)->is_time_trace)
            output_protect((*unit)->insides.items->file);
    }
}

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

void output_refuse_input(const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *parent = real ? xstrndup(real, (size_t)(path_last(real) - real)) : NULL;
    struct stat file;
    struct stat folder;
    if (!real || stat(real, &file) < 0 || !S_ISREG(file.st_mode) || stat(parent, &folder) < 0)
        return;
    VECTOR_FOR_EACH (input, &inputs) {
        if (is_same_file(*input, &file) ||
            (is_same_file(*input, &folder) && folder_is_recording_file(real)))
            cli_fail("%s: is an input of this command; name another file with -o", path);
    }
}

/* There is one output at a time. */
static char *volatile unfinished;

static void remove_unfinished(void) {
    if (unfinished)
        unlink(unfinished);
}

static void end_by_signal(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_at_any_end(char *temporary) {
    static const int endings[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
                                  SIGUSR2, SIGXCPU, SIGXFSZ, SIGABRT, SIGBUS,  SIGSEGV};
    static bool is_prepared;
    unfinished = temporary;
    for (size_t i = 0; !is_prepared && i < COUNT_OF(endings); i++) {
        struct sigaction former;
        if (sigaction(endings[i], NULL, &former) == 0 && former.sa_handler == SIG_DFL)
            signal(endings[i], end_by_signal);
    }
    is_prepared = is_prepared || atexit(remove_unfinished) == 0;
}

/* No one may read the new file who could not read the old. */
static void copy_permissions(int fd, const char *path, const struct stat *old) {
    char acl[4096];
    ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl);
    bool has_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    fremovexattr(fd, ACL_ATTRIBUTE);
    fchmod(fd, old->st_mode & (S_IRWXU | S_IRWXO | (has_group && size <= 0 ? S_IRWXG : 0)));
    if (has_group && size > 0)
        fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0);
}

/* A device, a pipe or a descriptor must be written through, and not replaced. */
static int open_file(struct output *output) {
    struct stat old;
    bool exists = stat(output->path, &old) == 0;
    bool is_dangling = !exists && lstat(output->path, &old) == 0;
    if (is_dangling || (exists && !S_ISREG(old.st_mode)) ||
        MATCHES(output->path, "/dev/std*", "/dev/fd/*", "/proc/*"))
        return open(output->path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    output->target = exists ? realpath(output->path, NULL) : xstrdup(output->path);
    if (!output->target)
        return -1;
    remove_at_any_end(text_format("%s.%d" PARTIAL_SUFFIX, output->target, (int)getpid()));
    int fd = open(unfinished, O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666);
    if (fd >= 0 && exists)
        copy_permissions(fd, output->target, &old);
    return fd;
}

struct output output_open(const char *path) {
    if (!path || strcmp(path, "-") == 0)
        return (struct output){.file = stdout};
    output_refuse_input(path);
    struct output output = {.path = path};
    int fd = open_file(&output);
    if (fd < 0)
        cli_fail("%s: cannot write: %s", path, strerror(errno));
    if (has_suffix(path, ".gz"))
        output.file = fopencookie(
            must(gzdopen(fd, "wb")), "w",
            (cookie_io_functions_t){.write = write_compressed, .close = close_compressed});
    else
        output.file = fdopen(fd, "w");
    must(output.file);
    return output;
}

void output_close(struct output *output) {
    bool failed = ferror(output->file);
    failed |= (output->path ? fclose(output->file) : fflush(stdout)) != 0;
    if (failed || (output->target && rename(unfinished, output->target) < 0))
        cli_fail("%s: cannot write: %s", output->path ? output->path : "stdout", strerror(errno));
    char *temporary = unfinished;
    unfinished = NULL;
    free(temporary);
    free(output->target);
}

static unsigned width_of(const struct output *output) {
    struct winsize size = {0};
    if (!output->path)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const char *columns = getenv("COLUMNS");
    unsigned long width = size.ws_col ? size.ws_col : columns ? strtoul(columns, NULL, 10) : 0;
    if (width == 0 || width > UINT16_MAX)
        return LOG_WIDTH;
    return width < SMALLEST_WIDTH ? SMALLEST_WIDTH : (unsigned)width;
}

static bool takes_colour(const struct output *output) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !output->path && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

struct terminal output_terminal(const struct output *output) {
    return (struct terminal){output->file, width_of(output), takes_colour(output)};
}

#include "cli/output.h"

#include "cli/cli.h"
#include "profile/util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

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

struct output output_open(const char *path) {
    if (!path || strcmp(path, "-") == 0)
        return (struct output){.file = stdout};
    struct output output = {.path = path};
    /* A device, a pipe or a link must be written through, and not replaced. */
    struct stat status;
    if (lstat(path, &status) < 0 || S_ISREG(status.st_mode))
        output.temporary = text_format("%s.%d" PARTIAL_SUFFIX, path, (int)getpid());
    int fd = output.temporary ? open(output.temporary, O_WRONLY | O_CREAT | O_EXCL, 0666)
                              : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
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
    if (!failed && output->temporary)
        failed = rename(output->temporary, output->path) < 0;
    if (failed) {
        const char *cause = strerror(errno);
        if (output->temporary)
            unlink(output->temporary);
        cli_fail("%s: cannot write: %s", output->path ? output->path : "stdout", cause);
    }
    free(output->temporary);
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

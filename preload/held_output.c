#include "preload/held_output.h"

#include "preload/files.h"
#include "preload/table.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define CHUNK_BYTES (16 << 10)
/* A flood of errors must not take the memory that the limit is there to save. */
#define MOST_HELD_BYTES (1 << 20)

static void close_end(int *fd) {
    if (*fd >= 0)
        file_close(*fd);
    *fd = -1;
}

static bool open_terminal(struct held_stream *stream) {
    struct termios modes;
    struct winsize size;
    unsigned number;
    stream->reading = file_open("/dev/ptmx", O_RDWR);
    if (stream->reading < 0 || ioctl(stream->reading, TIOCSPTLCK, &(int){0}) < 0 ||
        ioctl(stream->reading, TIOCGPTN, &number) < 0)
        return false;
    char path[sizeof "/dev/pts/4294967295"] = "/dev/pts/";
    put_decimal(path + strlen(path), number);
    stream->writing = file_open(path, O_RDWR);
    if (stream->writing < 0 || tcgetattr(stream->writing, &modes) < 0)
        return false;
    /* The real terminal will translate the ends of lines. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    if (ioctl(stream->target, TIOCGWINSZ, &size) == 0)
        ioctl(stream->writing, TIOCSWINSZ, &size);
    return tcsetattr(stream->writing, TCSANOW, &modes) == 0;
}

static bool open_stream(struct held_stream *stream) {
    int ends[2];
    if (isatty(stream->target)) {
        if (!open_terminal(stream))
            return false;
    } else if (pipe2(ends, O_CLOEXEC) == 0) {
        stream->reading = ends[0];
        stream->writing = ends[1];
    }
    return stream->reading > STDERR_FILENO && fcntl(stream->reading, F_SETFL, O_NONBLOCK) == 0;
}

bool held_output_open(struct held_output *output) {
    struct stat files[HELD_STREAMS];
    bool is_open = true;
    for (int i = 0; i < HELD_STREAMS; i++) {
        struct held_stream *stream = &output->streams[i];
        stream->target = STDOUT_FILENO + i;
        stream->reading = stream->writing = -1;
        stream->repeated = 0;
        is_open &= file_status(stream->target, "", &files[i]) == 0;
    }
    output->is_merged =
        is_open && files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
    if (is_open && open_stream(&output->streams[0]) &&
        (output->is_merged || open_stream(&output->streams[1])))
        return true;
    held_output_discard(output);
    return false;
}

void held_output_enter(const struct held_output *output) {
    for (int i = 0; i < HELD_STREAMS; i++)
        dup2(output->streams[output->is_merged ? 0 : i].writing, STDOUT_FILENO + i);
    for (int i = 0; i < HELD_STREAMS; i++) {
        close_end(&(int){output->streams[i].reading});
        close_end(&(int){output->streams[i].writing});
    }
}

void held_output_leave(struct held_output *output) {
    for (int i = 0; i < HELD_STREAMS; i++)
        close_end(&output->streams[i].writing);
}

/* If nobody reads it any more, the job is to find that too. */
static void write_whole(struct held_stream *stream, struct text text) {
    while (text.size) {
        long size = file_write(stream->target, text.data, text.size);
        if (size == -EAGAIN) {
            poll(&(struct pollfd){stream->target, POLLOUT, 0}, 1, -1);
        } else if (size > 0) {
            text = (struct text){text.data + size, text.size - (size_t)size};
        } else if (size != -EINTR) {
            close_end(&stream->reading);
            return;
        }
    }
}

/* Threads may print their lines in another order each time. */
static bool is_new(struct held_stream *stream, struct text line) {
    uint64_t digest = hash_text(line);
    size_t at = stream->repeated;
    while (at < stream->line_count && stream->lines[at] != digest)
        at++;
    bool is_found = at < stream->line_count;
    uint64_t *lines = is_found ? stream->lines : realloc(stream->lines, (at + 1) * sizeof *lines);
    if (!lines)
        return true;
    stream->lines = lines;
    stream->line_count += !is_found;
    if (at != stream->repeated)
        lines[at] = lines[stream->repeated];
    lines[stream->repeated++] = digest;
    return !is_found;
}

/* Passes on the first `size` bytes, in as few writes as it can. */
static void pass_on(struct held_stream *stream, size_t size) {
    if (!size)
        return;
    const char *end = stream->bytes + size;
    const char *unwritten = stream->bytes;
    for (const char *line = stream->bytes, *next; line < end; line = next) {
        const char *feed = memchr(line, '\n', (size_t)(end - line));
        next = feed ? feed + 1 : end;
        if (!is_new(stream, (struct text){line, (size_t)(next - line)})) {
            write_whole(stream, (struct text){unwritten, (size_t)(line - unwritten)});
            unwritten = next;
        }
    }
    write_whole(stream, (struct text){unwritten, (size_t)(end - unwritten)});
    memmove(stream->bytes, end, stream->size -= size);
}

/* Returns whether there may be more. */
static bool read_chunk(struct held_stream *stream, bool is_prompt) {
    char chunk[CHUNK_BYTES];
    ssize_t size = read(stream->reading, chunk, sizeof chunk);
    if (size <= 0) {
        if (size == 0 || errno != EAGAIN)
            close_end(&stream->reading);
        return false;
    }
    char *bytes = realloc(stream->bytes, stream->size + (size_t)size);
    if (!bytes) {
        pass_on(stream, stream->size);
        write_whole(stream, (struct text){chunk, (size_t)size});
        return true;
    }
    memcpy(bytes + stream->size, chunk, (size_t)size);
    stream->bytes = bytes;
    stream->size += (size_t)size;
    const char *feed = memrchr(bytes + stream->size - size, '\n', (size_t)size);
    if (feed && (is_prompt || stream->size > MOST_HELD_BYTES))
        pass_on(stream, (size_t)(feed + 1 - bytes));
    return true;
}

void held_output_read(struct held_output *output) {
    for (int i = 0; i < HELD_STREAMS; i++) {
        if (output->streams[i].reading >= 0)
            read_chunk(&output->streams[i], output->is_prompt);
    }
}

void held_output_pass_on(struct held_output *output) {
    for (int i = 0; i < HELD_STREAMS; i++) {
        struct held_stream *stream = &output->streams[i];
        while (stream->reading >= 0 && read_chunk(stream, false))
            continue;
        pass_on(stream, stream->size);
    }
}

void held_output_discard(struct held_output *output) {
    for (int i = 0; i < HELD_STREAMS; i++) {
        close_end(&output->streams[i].reading);
        close_end(&output->streams[i].writing);
        output->streams[i].size = 0;
    }
}

/* ccprof top */
#include "cli/cli.h"
#include "cli/output.h"
#include "profile/read/live.h"
#include "profile/read/recording.h"
#include "profile/read/samples.h"
#include "profile/util/demangle.h"
#include "profile/util/quantities.h"
#include "profile/util/shorten.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define REFRESH_MS 500
#define STACK_INDENT 4
#define NARROW_WIDTH 70
#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"

struct screen {
    FILE *file;
    size_t width;
    size_t lines_left;
    const char *line_end;
};

/* `text` is fitted into the room that `prefix` leaves. */
static void put_line(struct screen *screen, const char *prefix, const char *text) {
    if (screen->lines_left == 0)
        return;
    screen->lines_left--;
    size_t used = shorten_width(prefix);
    AUTO_FREE char *fitted =
        shorten_to_fit(text, screen->width > used + 8 ? screen->width - used : 8);
    fprintf(screen->file, "%s%s%s", prefix, fitted, screen->line_end);
}

static void put_scope(struct screen *screen, const struct open_scope *scope) {
    AUTO_FREE char *prefix =
        text_format("%9s%*s", quantity_time(scope->duration_ns).text, STACK_INDENT, "");
    AUTO_FREE char *detail = demangle_within(scope->detail);
    AUTO_FREE char *text = concat(scope->name, detail[0] ? "  " : "", detail, NULL);
    put_line(screen, prefix, text);
}

/* With too little room, the outermost scope and the innermost ones say the most. */
static void put_stack(struct screen *screen, const struct build_unit *unit, size_t room) {
    const struct open_scope *scopes = unit->open_scopes.items;
    size_t count = unit->open_scopes.count;
    size_t first = count > 1 && strcmp(scopes[0].name, "ExecuteCompiler") == 0;
    if (unit->open_header[0] && room > 1) {
        put_line(screen, "             in ", unit->open_header);
        room--;
    }
    if (count - first > room) {
        if (room >= 4) {
            put_scope(screen, &scopes[first++]);
            room -= 2;
            AUTO_FREE char *gap = text_format("(%zu more)", count - first - room);
            put_line(screen, "             ", gap);
        }
        first = count - room;
    }
    for (size_t i = first; i < count; i++)
        put_scope(screen, &scopes[i]);
}

static int longest_running_first(const void *left, const void *right) {
    return COMPARE((*(struct build_unit *const *)right)->wall_ns,
                   (*(struct build_unit *const *)left)->wall_ns);
}

static void put_columns(struct screen *screen, const char *time, const char *cpu,
                        const char *memory, const char *pid, const char *tool, const char *unit) {
    AUTO_FREE char *prefix =
        screen->width < NARROW_WIDTH
            ? text_format("%9s %8s  ", time, memory)
            : text_format("%9s %8s %8s %8s  %-12s ", time, cpu, memory, pid, tool);
    put_line(screen, prefix, unit);
}

static void put_unit(struct screen *screen, const struct build_unit *unit, size_t room) {
    struct live_process live = {0};
    bool is_here = live_find(unit->process->pid, unit->process->start_epoch_ns, &live);
    AUTO_FREE char *tool = shorten_to_fit(unit->tool, 12);
    AUTO_FREE char *pid = text_format("%u", unit->process->pid);
    put_columns(screen, quantity_time(unit->wall_ns).text,
                is_here ? quantity_time(live.cpu_ns).text : "?",
                is_here ? quantity_bytes(live.rss_bytes).text : "?", pid, tool, unit->title);
    const struct native_frame *frame = room > 2 ? samples_latest(unit->process) : NULL;
    put_stack(screen, unit, room - (frame != NULL));
    if (frame)
        put_line(screen, "             at ", frame->function->name);
}

static void put_held_jobs(struct screen *screen, const struct build *build) {
    uint64_t count = 0;
    VECTOR_FOR_EACH (process, &build->processes)
        count += (*process)->hold.is_waiting && !(*process)->has_ended;
    AUTO_FREE char *line = text_format("%s job%s held back for lack of memory",
                                       quantity_count(count).text, count == 1 ? " is" : "s are");
    if (count)
        put_line(screen, "", line);
}

/* Returns NULL, or why there is nothing to show, which the caller frees. */
static char *draw(struct screen *screen, const char *folder) {
    struct build build;
    build_init(&build);
    char *problem = recording_load(
        folder, &(struct load_options){.with_samples = true, .running_only = true}, &build);
    size_t count = build.units.count;
    VECTOR_SORT(&build.units, longest_running_first);
    if (!problem && count == 0) {
        put_line(screen, "No compiler is running in ", folder);
    } else if (!problem) {
        put_held_jobs(screen, &build);
        put_columns(screen, "TIME", "CPU", "MEMORY", "PID", "TOOL", "UNIT");
        for (size_t i = 0; i < count; i++) {
            size_t share = screen->lines_left / (count - i);
            put_unit(screen, build.units.items[i], share > 1 ? share - 1 : 0);
        }
    }
    build_free(&build);
    return problem;
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    (void)signal;
    interrupted = 1;
}

static void draw_in_place(const char *folder) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    AUTO_FREE char *frame = NULL;
    size_t frame_size;
    /* A character in the last column would be erased with the rest of its line. */
    struct screen screen = {.file = must(open_memstream(&frame, &frame_size)),
                            .width = size.ws_col > 1 ? size.ws_col - 1U : 79,
                            .lines_left = size.ws_row > 1 ? size.ws_row - 1U : 23,
                            .line_end = "\033[K\n"};
    AUTO_FREE char *problem = draw(&screen, folder);
    if (problem)
        put_line(&screen, "Waiting for a build: ", problem);
    fclose(screen.file);
    printf("\033[H%s\033[J\033[2mq quits\033[0m", frame);
    fflush(stdout);
}

static void watch(const char *folder) {
    struct termios saved;
    bool has_keys = tcgetattr(STDIN_FILENO, &saved) == 0;
    if (has_keys) {
        /* Ctrl-Z would leave the shell on our screen. */
        struct termios single_keys = saved;
        single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        single_keys.c_cc[VSUSP] = _POSIX_VDISABLE;
        tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
    }
    static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], interrupt);
    fputs(ENTER_SCREEN, stdout);
    while (!interrupted) {
        draw_in_place(folder);
        struct pollfd keys = {has_keys ? STDIN_FILENO : -1, POLLIN, 0};
        char key = 0;
        if (poll(&keys, 1, REFRESH_MS) > 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q'))
            break;
    }
    fputs(LEAVE_SCREEN, stdout);
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &saved);
}

static int run(int argc, char **argv) {
    bool once = !isatty(STDOUT_FILENO);
    while (cli_next_option(&top_command, argc, argv) != -1)
        once = true;
    const char *folder = cli_operand(&top_command, argc, argv, DEFAULT_PROFILE);
    struct output output = output_open(NULL);
    char *problem = NULL;
    if (once)
        problem =
            draw(&(struct screen){stdout, output_terminal(&output).width, SIZE_MAX, "\n"}, folder);
    else
        watch(folder);
    if (problem)
        cli_fail("%s", problem);
    output_close(&output);
    return EXIT_SUCCESS;
}

const struct command top_command = {
    .name = "top",
    .summary = "Shows what each running compiler is doing",
    .help =
        "usage: ccprof top [DIR] [--once]\n"
        "\n"
        "Shows each compiler that is being recorded in DIR (default: ccprof-out): its time, its\n"
        "memory, and its open scopes, outermost first. On a terminal it refreshes until you\n"
        "press q.\n"
        "\n"
        "  --once   print plain text once, as it does off a terminal\n"
        "\n"
        "Example, beside a running `ccprof record -- make`:\n"
        "  ccprof top\n",
    .short_options = ":h",
    .long_options = (const struct option[]){{"once", no_argument, NULL, '1'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

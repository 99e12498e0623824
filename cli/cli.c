#include "cli/cli.h"

#include "profile/read/live.h"
#include "profile/read/load.h"
#include "profile/read/time_trace_file.h"
#include "profile/util/paths.h"
#include "profile/util/utf8.h"

#include "profile/util/secrets.h"
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

int cli_failure_status = EXIT_BAD_INPUT;

PRINTS(1, 0) static void say(const char *format, va_list arguments) {
    AUTO_FREE char *message = text_vformat(format, arguments);
    fputs("ccprof: ", stderr);
    utf8_write_inert(stderr, message, strlen(message));
    fputc('\n', stderr);
}

void cli_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(cli_failure_status);
}

void cli_misuse(const struct command *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    cli_fail("%s (see `ccprof %s --help`)", message, command->name);
}

int cli_next_option(const struct command *command, int argc, char **argv) {
    opterr = 0;
    int option;
    while ((option = getopt_long(argc, argv, command->short_options, command->long_options,
                                 NULL)) == OPTION_SHOW_VALUES)
        secrets_are_shown = true;
    if (option == 'h') {
        fputs(command->help, stdout);
        exit(EXIT_SUCCESS);
    }
    if (option == ':')
        cli_misuse(command, "%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt > ' ' && strncmp(argv[optind - 1], "--", 2) != 0)
        cli_misuse(command, "unknown option -%c", optopt);
    if (option == '?')
        cli_misuse(command, "unknown option %s", argv[optind - 1]);
    return option;
}

uint64_t cli_number(const struct command *command, const char *option, uint64_t largest) {
    char *end;
    uint64_t number = strtoull(optarg, &end, 10);
    if (optarg[0] < '0' || optarg[0] > '9' || *end || number > largest)
        cli_misuse(command, "%s takes a whole number up to %llu, not `%s`", option,
                   (unsigned long long)largest, optarg);
    return number;
}

double cli_percentage(const struct command *command, const char *option) {
    char *end;
    double percent = strtod(optarg, &end);
    if (end == optarg || optarg[strspn(optarg, "0123456789.")] != *end ||
        (*end && strcmp(end, "%") != 0) || percent > 1e6)
        cli_misuse(command, "%s takes a percentage such as 5 or 2.5, not `%s`", option, optarg);
    return percent;
}

const char *cli_operand(const struct command *command, int argc, char **argv,
                        const char *otherwise) {
    if (optind + 1 < argc)
        cli_misuse(command, "unexpected argument `%s`", argv[optind + 1]);
    return optind < argc ? argv[optind] : otherwise;
}

void cli_quote(const char *text) {
    FOR_EACH_LINE (line, text) {
        utf8_write_inert(stderr, line, strcspn(line, "\n"));
        fputc('\n', stderr);
    }
}

void cli_say_warnings(const struct build *build) {
    AUTO_FREE char *outcome = build_outcome(build);
    if (outcome)
        cli_say("warning: %s", outcome);
    for (size_t i = 0; i < build->warnings.values.count; i++) {
        AUTO_FREE char *warning = build_warning(build, i);
        cli_say("warning: %s", warning);
    }
}

#define QUIET_START_NS 1000000000ULL
#define TERMINAL_INTERVAL_NS 100000000ULL
#define LOG_INTERVAL_NS 30000000000ULL

void cli_show_progress(const char *verb, const char *things, size_t done, size_t total) {
    static uint64_t next_ns;
    static size_t shown;

    bool in_place = isatty(STDERR_FILENO);
    uint64_t now_ns = live_now_epoch_ns();
    if (done <= 1) {
        /* A log keeps its pace from one task to the next, or many short ones would fill it. */
        if (in_place || next_ns < now_ns + QUIET_START_NS)
            next_ns = now_ns + QUIET_START_NS;
    } else if (done < total && done != shown && now_ns >= next_ns) {
        fprintf(stderr, "%sccprof: %s %zu of %zu %s%s", in_place ? "\r" : "", verb, done, total,
                things, in_place ? "" : "\n");
        next_ns = now_ns + (in_place ? TERMINAL_INTERVAL_NS : LOG_INTERVAL_NS);
        shown = done;
    }
    if (done == total && shown && in_place)
        fputs("\r\033[K", stderr);
}

void cli_progress(size_t done, size_t total) {
    cli_show_progress("read", "units", done, total);
}

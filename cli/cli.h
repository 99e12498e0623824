/* What the subcommands share: their table, options, messages and exit statuses. */
#ifndef CCPROF_CLI_CLI_H
#define CCPROF_CLI_CLI_H

#include "profile/model/build.h"

#include "profile/util/memory.h"
#include <getopt.h>
#include <stdio.h>

#define EXIT_BAD_INPUT 2

/* cli_next_option takes it. */
#define OPTION_SHOW_VALUES 'V'
#define SHOW_VALUES_OPTION \
    { "show-values", no_argument, NULL, OPTION_SHOW_VALUES }
#define SHOW_VALUES_HELP "keep macros' values, string literals and all arguments\n"

struct command {
    const char *name;
    const char *summary;
    const char *help;
    const char *short_options;
    const struct option *long_options;
    /* `argv[0]` is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct command record_command, report_command, why_command, explain_command,
    diff_command, trend_command, try_command, tune_command, reproduce_command, export_command,
    top_command, doctor_command;

/* getopt_long for `command`. It answers --help and refuses bad options itself, and exits. */
int cli_next_option(const struct command *command, int argc, char **argv);

/* The option's argument as a whole number up to `largest`, or exits. */
uint64_t cli_number(const struct command *command, const char *option, uint64_t largest);

/* The option's argument as a percentage, or exits. */
double cli_percentage(const struct command *command, const char *option);

/* The one operand that is left, or `otherwise` if there is none. Exits if there are more. */
const char *cli_operand(const struct command *command, int argc, char **argv,
                        const char *otherwise);

/* What cli_fail and cli_misuse exit with. */
extern int cli_failure_status;

/* Prints `ccprof: ` and a line on stderr, where no name in it can act on the terminal. */
void cli_say(const char *format, ...) PRINTS(1, 2);
_Noreturn void cli_fail(const char *format, ...) PRINTS(1, 2);
_Noreturn void cli_misuse(const struct command *command, const char *format, ...) PRINTS(2, 3);

/* Prints another program's lines on stderr, as inert as those. */
void cli_quote(const char *text);

void cli_say_warnings(const struct build *build);

/* Shows how far a long task has come; and a long read. */
void cli_show_progress(const char *verb, const char *things, size_t done, size_t total);
void cli_progress(size_t done, size_t total);

#endif

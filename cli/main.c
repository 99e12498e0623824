/* Chooses the subcommand. */
#include "config.h"

#include "cli/cli.h"

#include <malloc.h>

static const struct command *const commands[] = {
    &record_command,    &report_command, &why_command,  &explain_command,
    &try_command,       &tune_command,   &diff_command, &trend_command,
    &reproduce_command, &export_command, &top_command,  &doctor_command};

static void print_usage(FILE *file) {
    fputs("usage: ccprof COMMAND [OPTION...]\n\nSays why a build is slow.\n\n", file);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(file, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nStart with `ccprof record -- make`. `ccprof COMMAND --help` says more, and\n"
          "`ccprof --version` names the release.\n",
          file);
}

int main(int argc, char **argv) {
    xmalloc_set_program_name("ccprof");
    /* Each unit is read into blocks of megabytes. Kept, they cost no page faults the next time. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    setvbuf(stderr, NULL, _IOLBF, 0);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    bool wants_help = strcmp(argv[1], "help") == 0;
    const char *name = wants_help && argc > 2 ? argv[2] : argv[1];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return wants_help ? fputs(commands[i]->help, stdout) < 0
                              : commands[i]->run(argc - 1, argv + 1);
    }
    if (strcmp(name, "--version") == 0)
        puts(PACKAGE_STRING);
    else if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
        print_usage(stdout);
    else
        cli_fail("unknown command `%s` (see `ccprof --help`)", name);
    return EXIT_SUCCESS;
}

/* ccprof report */
#include "profile/report.h"

#include "cli/cli.h"
#include "cli/output.h"

static const struct section *section_called(const char *name) {
    char *keys = xstrdup("");
    for (size_t i = 0; i < section_count; i++) {
        if (strcmp(name, sections[i].key) == 0) {
            free(keys);
            return &sections[i];
        }
        keys = reconcat(keys, keys, i ? ", " : "", sections[i].key, NULL);
    }
    cli_misuse(&report_command, "no section is called `%s`; there are %s", name, keys);
}

static int run(int argc, char **argv) {
    struct report report = {0};
    const char *path = NULL;
    for (int option; (option = cli_next_option(&report_command, argc, argv)) != -1;) {
        if (option == 'o')
            path = optarg;
        else if (option == 's')
            report.only = section_called(optarg);
        else if (option == 't')
            report.top = cli_number(&report_command, "--top", UINT32_MAX);
        else if (strcmp(optarg, "json") != 0)
            cli_misuse(&report_command, "--format must be json");
    }
    char *problem = report_load(&report, cli_operand(&report_command, argc, argv, DEFAULT_PROFILE),
                                cli_progress);
    if (problem)
        cli_fail("%s", problem);
    struct output output = output_open(path);
    report_write_json(output.file, &report);
    output_close(&output);
    cli_say_warnings(&report.build);
    report_free(&report);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .summary = "Says where the time went",
    .help = "usage: ccprof report [PROFILE] --format json [--section NAME] [--top N] [-o FILE]\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"format", required_argument, NULL, 'f'},
                                            {"section", required_argument, NULL, 's'},
                                            {"top", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

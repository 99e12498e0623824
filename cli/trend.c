/* ccprof trend */
#include "profile/compare/trend.h"
#include "cli/cli.h"
#include "cli/compared_builds.h"
#include "cli/outcome.h"
#include "profile/render/verdict_formats.h"

#define DEFAULT_TOP 3
#define DEFAULT_LIMIT 5

static int run(int argc, char **argv) {
    struct trend_input input = {.limit_percent = DEFAULT_LIMIT,
                                .count_added = true,
                                .load = compared_builds_load,
                                .compare = compared_builds_compare};
    const char *path = NULL;
    const char *format_name = NULL;
    size_t top = DEFAULT_TOP;
    for (int option; (option = cli_next_option(&trend_command, argc, argv)) != -1;) {
        if (option == 'o')
            path = optarg;
        else if (option == 'f')
            format_name = optarg;
        else if (option == 't')
            top = cli_number(&trend_command, "--top", UINT32_MAX);
        else if (option == 'l')
            input.limit_percent = cli_percentage(&trend_command, "--limit");
        else
            input.count_added = option == 'a';
    }
    const char *format =
        outcome_format(&trend_command, LIST("text", "json", "html"), format_name, path);
    input.names = (const char *const *)argv + optind;
    input.count = (size_t)(argc - optind);
    if (input.count < 2)
        cli_misuse(&trend_command, "name two reports or more, oldest first");

    json_t *trend = trend_make(&input);
    outcome_write(format, path, trend, trend_tell(trend, top), top);
    json_decref(trend);
    return EXIT_SUCCESS;
}

const struct command trend_command = {
    .name = "trend",
    .summary = "Follows compile time through many builds, and finds slow creep",
    .help =
        "usage: ccprof trend REPORT... [OPTION...]\n"
        "\n"
        "Compares clean builds in order, oldest first: saved reports, or recordings. Shows each\n"
        "step with its causes, and the creep that added up in steps too small for a gate.\n"
        "\n"
        "  --limit PERCENT     your `diff --fail-over`, which creep slips under (default: 5)\n"
        "  --no-count-added    leave out the units that were plainly added or removed\n"
        "  --count-added       count them (the default)\n"
        "  --format FORMAT     text, json or html (default: as FILE ends)\n"
        "  --top N             the most causes for each step, or 0 for all (default: 3)\n"
        "  --show-values       " SHOW_VALUES_HELP "  -o, --output FILE   write to FILE\n"
        "\n"
        "Example:\n"
        "  ccprof trend reports/*.json.gz -o trend.html\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"limit", required_argument, NULL, 'l'},
                                            {"count-added", no_argument, NULL, 'a'},
                                            {"no-count-added", no_argument, NULL, 'N'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

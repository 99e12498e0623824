/* ccprof diff */
#include "cli/cli.h"
#include "cli/compared_builds.h"
#include "cli/outcome.h"
#include "profile/query/report.h"
#include "profile/render/verdict_formats.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"

#define FORMATS LIST("text", "json", "markdown", "junit", "html", "github")
#define DEFAULT_TOP 5
#define DEFAULT_ROWS 30
#define EXIT_GATE_FAILED 1
/* `git bisect run` skips a commit on this. */
#define EXIT_CANNOT_JUDGE 125

struct request {
    VECTOR(const char *) sides[2];
    struct gates gates;
    const char *format;
    const char *path;
    size_t top;
    struct row_changes changes;
    bool is_bisecting;
};

static const struct section *section_called(const char *name) {
    if (!MATCHES(name, ROW_CHANGE_SECTIONS))
        cli_misuse(&diff_command, "--section must be passes, phases, functions, probes or samples");
    return report_section_called(name);
}

static void parse_options(struct request *request, int argc, char **argv) {
    /* It also holds for a mistake in an option that comes before it. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        cli_failure_status =
            strcmp(argv[i], "--bisect") == 0 ? EXIT_CANNOT_JUDGE : cli_failure_status;
    for (int option; (option = cli_next_option(&diff_command, argc, argv)) != -1;) {
        if (option == 'o')
            request->path = optarg;
        else if (option == 'f')
            request->format = optarg;
        else if (option == 't')
            request->top = cli_number(&diff_command, "--top", UINT32_MAX);
        else if (option == 'b' || option == 'n')
            VECTOR_PUSH(&request->sides[option == 'n'], optarg);
        else if (option == 's')
            request->changes.section = section_called(optarg);
        else if (option == OPTION_ALSO)
            outcome_add_file(&diff_command, FORMATS, optarg);
        else if (option == 'a' || option == 'N')
            request->gates.count_added = option == 'a';
        else if (option == 'i')
            request->gates.fail_inconclusive = true;
        else if (option == 'B')
            request->is_bisecting = true;
        else if (option == 'F')
            request->gates.percents[GATE_BUILD] = cli_percentage(&diff_command, "--fail-over");
        else if (option == 'U')
            request->gates.percents[GATE_UNIT] = cli_percentage(&diff_command, "--fail-unit-over");
        else
            request->gates.percents[GATE_MEMORY] =
                cli_percentage(&diff_command, "--fail-memory-over");
    }
    cli_failure_status = request->is_bisecting ? EXIT_CANNOT_JUDGE : cli_failure_status;
    if (argc - optind != 2)
        cli_misuse(&diff_command, "name two builds, BASE and NEW");
    request->format = outcome_format(&diff_command, FORMATS, request->format, request->path);
    if (request->changes.section && !MATCHES(request->format, "text", "json", "markdown"))
        cli_misuse(&diff_command, "--section is for text, json and markdown");
    if (request->top == SIZE_MAX)
        request->top = request->changes.section ? DEFAULT_ROWS : DEFAULT_TOP;
}

/* With no gate, any regression makes a commit bad. */
static int status_of(const struct request *request, const json_t *verdict) {
    bool has_gate = json_array_size(json_object_get(verdict, "gates")) > 0;
    if (request->is_bisecting && json_is_false(json_object_get(verdict, "conclusive")))
        return EXIT_CANNOT_JUDGE;
    if (request->is_bisecting && !has_gate)
        return strcmp(text_at(verdict, "verdict"), "regressed") == 0 ? EXIT_GATE_FAILED
                                                                     : EXIT_SUCCESS;
    return json_is_true(json_object_get(verdict, "passed")) ? EXIT_SUCCESS : EXIT_GATE_FAILED;
}

static int run(int argc, char **argv) {
    struct request request = {.gates = NO_GATES, .top = SIZE_MAX};
    parse_options(&request, argc, argv);
    char **paths = argv + optind;
    struct row_changes *changes = request.changes.section ? &request.changes : NULL;
    struct baseline sides[2];
    for (enum side side = SIDE_BASE; side <= SIDE_NEW; side++) {
        compared_builds_load(&sides[side], paths[side]);
        if (changes)
            compared_builds_load_rows(changes, side, paths[side]);
        VECTOR_FOR_EACH (path, &request.sides[side]) {
            struct baseline other;
            compared_builds_load(&other, *path);
            if (!pairing_merge(&sides[side], &other))
                cli_fail("%s and %s are not builds of the same code", paths[side], *path);
            baseline_free(&other);
            if (changes)
                compared_builds_load_rows(changes, side, *path);
        }
        free(request.sides[side].items);
    }
    json_t *verdict = compared_builds_compare_rows(
        (struct baseline *[]){sides, sides + 1},
        (const char *[]){paths[SIDE_BASE], paths[SIDE_NEW]}, &request.gates, changes);
    outcome_write(request.format, request.path, verdict, verdict_tell(verdict, request.top),
                  request.top);
    int status = status_of(&request, verdict);
    if (status == EXIT_GATE_FAILED && request.path)
        cli_say("a gate failed; %s says why", request.path);
    json_decref(verdict);
    baseline_free(&sides[SIDE_BASE]);
    baseline_free(&sides[SIDE_NEW]);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Says what made a build slower or faster, and fails CI on it",
    .help =
        "usage: ccprof diff BASE NEW [OPTION...]\n"
        "\n"
        "Compares two clean builds, each a recording or a report that was saved as JSON, and "
        "names\n"
        "the causes of any change. Differences in the machine's speed or load do not count.\n"
        "The exit status is 1 if a gate fails, and 2 if the builds cannot be compared.\n"
        "\n"
        "  --fail-over PERCENT          fail if the build's CPU time rose by more\n"
        "  --fail-unit-over PERCENT     fail if one unit's CPU time rose by more, unless it is "
        "tiny\n"
        "  --fail-memory-over PERCENT   fail if one unit's peak memory rose by more\n"
        "  --fail-inconclusive          also fail if the margin leaves a limit undecided\n"
        "  --no-count-added             leave out the units that were plainly added or removed\n"
        "  --count-added                count them (the default)\n"
        "  --bisect                     exit 125 if it cannot judge, for `git bisect run`\n"
        "  --base PROFILE               one more build of BASE, to narrow the margin; may repeat\n"
        "  --new PROFILE                the same for NEW\n"
        "  --section NAME               a table of passes, phases, functions, probes or samples\n"
        "  --format FORMAT              text, json, markdown, junit, html or github\n"
        "  --top N                      the most causes each way (5) or rows (30), or 0 for all\n"
        "  --show-values                " SHOW_VALUES_HELP
        "  -o, --output FILE            write to FILE\n"
        "  --also FILE                  " ALSO_HELP "\n"
        "Examples:\n"
        "  ccprof report --section baseline -o base.json.gz\n"
        "  ccprof diff base.json.gz ccprof-out --fail-over 5 -o comment.md\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"fail-over", required_argument, NULL, 'F'},
                                            {"fail-unit-over", required_argument, NULL, 'U'},
                                            {"fail-memory-over", required_argument, NULL, 'M'},
                                            {"fail-inconclusive", no_argument, NULL, 'i'},
                                            {"count-added", no_argument, NULL, 'a'},
                                            {"no-count-added", no_argument, NULL, 'N'},
                                            ALSO_OPTION,
                                            {"bisect", no_argument, NULL, 'B'},
                                            {"base", required_argument, NULL, 'b'},
                                            {"new", required_argument, NULL, 'n'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"section", required_argument, NULL, 's'},
                                            {"top", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

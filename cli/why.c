/* ccprof why */
#include "profile/query/why.h"
#include "cli/cli.h"
#include "cli/loading.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "profile/query/subject.h"
#include "profile/render/why_text.h"
#include "profile/util/paths.h"
#include "profile/util/shell.h"

#define DEFAULT_TOP 10

static void refuse_source(const struct build *build, const char *wanted) {
    VECTOR_FOR_EACH (item, &build->units) {
        const struct build_unit *unit = *item;
        if (unit->kind == UNIT_COMPILE && !build_unit_is_crate(unit) && unit->insides.count &&
            (strcmp(unit->name, wanted) == 0 || strcmp(path_last(unit->name), wanted) == 0))
            cli_fail("%s is a unit: `ccprof export --format chrome --unit %s` gives its trace, and "
                     "`--format passes` its passes",
                     unit->name, shell_quote(unit->name));
    }
}

static const char *likely_reason(const struct build *build, const char *wanted) {
    VECTOR_FOR_EACH (unit, &build->units) {
        if ((*unit)->insides.count)
            return wanted[0] == '<' ? ""
                                    : " (a template that was always quicker than the granularity "
                                      "has no name here)";
    }
    return " (no compiler was seen from inside; that takes clang, GCC or rustc)";
}

static int run(int argc, char **argv) {
    size_t top = SIZE_MAX;
    const char *path = NULL;
    const char *format = NULL;
    for (int option; (option = cli_next_option(&why_command, argc, argv)) != -1;) {
        if (option == 'o')
            path = optarg;
        else if (option == 'f')
            format = optarg;
        else
            top = cli_number(&why_command, "--top", UINT32_MAX);
    }
    bool is_json =
        strcmp(outcome_format(&why_command, LIST("text", "json"), format, path), "json") == 0;
    top = top != SIZE_MAX ? top : is_json ? 0 : DEFAULT_TOP;
    if (optind == argc || !argv[optind][0])
        cli_misuse(&why_command, "name a header, a template, a function, a crate or an item");
    const char *wanted = argv[optind++];
    const char *profile = cli_operand(&why_command, argc, argv, DEFAULT_PROFILE);

    struct build build;
    struct analysis analysis;
    analysis_init(&analysis, &build);
    cli_load(profile, &(struct unit_visitor){analysis_add_unit, &analysis}, &build);
    analysis_finish(&analysis);
    table subjects = subjects_sources(&analysis.rebuild_costs, wanted);
    if (strcmp(wanted, DEBUG_INFORMATION) == 0 && subject_of_debug_information(&analysis))
        VECTOR_PUSH(&subjects, &subject_of_debug_information(&analysis)->row);
    if (subjects.count == 0) {
        refuse_source(&build, wanted);
        subjects = subjects_matching(&analysis.names, wanted);
    }
    if (subjects.count == 0) {
        cli_say_warnings(&build);
        cli_fail("%s: no header, template, function, crate, item or pass matches `%s`%s", profile,
                 wanted, likely_reason(&build, wanted));
    }

    json_t *answer = why_answer(&analysis, &build, &subjects, top);
    if (!json_object_get(answer, "name"))
        json_object_set_new(answer, "name",
                            json_string(arena_text(&build.arena, wanted, strlen(wanted))));
    struct output output = output_open(path);
    struct terminal terminal = output_terminal(&output);
    if (is_json) {
        json_dumpf(answer, output.file, JSON_INDENT(2));
        fputc('\n', output.file);
    } else {
        why_write_text(&terminal, answer);
    }
    json_decref(answer);
    output_close(&output);
    cli_say_warnings(&build);
    free(subjects.items);
    analysis_free(&analysis);
    build_free(&build);
    return EXIT_SUCCESS;
}

const struct command why_command = {
    .name = "why",
    .summary = "Explains the cost of one header, template, function, crate or pass",
    .help = "usage: ccprof why NAME [PROFILE] [OPTION...]\n"
            "\n"
            "Says which units of PROFILE (default: ccprof-out) pay for a header, a template or a\n"
            "function, through which includes or instantiations, and in which passes. For a Rust\n"
            "crate or item, or a pass, it says where the time went; and for a sampled or probed\n"
            "function of the compiler, who calls it. Part of a name will do; if several match,\n"
            "they are listed.\n"
            "\n"
            "  --format FORMAT     text or json (default: as FILE ends, or else text)\n"
            "  --top N             the most rows in a list, or 0 for all\n"
            "                      (default: 10 in text, and all in JSON)\n"
            "  --show-values       " SHOW_VALUES_HELP "  -o, --output FILE   write to FILE\n"
            "\n"
            "Examples:\n"
            "  ccprof why '<regex>'\n"
            "  ccprof why std::variant\n"
            "  ccprof why serde_json\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"format", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

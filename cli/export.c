/* ccprof export */
#include "cli/cli.h"
#include "cli/loading.h"
#include "cli/output.h"
#include "profile/counts/count_exports.h"
#include "profile/model/path_tree.h"
#include "profile/read/load.h"
#include "profile/render/export/chrome.h"
#include "profile/render/export/database.h"
#include "profile/render/export/stacks.h"
#include "profile/render/export/timeline.h"
#include "profile/toolchain/manifest.h"
#include "profile/util/quantities.h"

/* A quarter of what chrome://tracing can open. */
#define DEFAULT_MEGABYTES 64
#define MOST_CANDIDATES 10

struct request {
    const char *profile;
    const char *output;
    const char *unit;
    const char *base;
    uint64_t max_bytes;
};

static bool unit_matches(const struct build_unit *unit, const char *wanted, bool exactly) {
    if (exactly)
        return strcmp(unit->name, wanted) == 0 ||
               (build_unit_is_crate(unit) &&
                (strcmp(unit->title, wanted) == 0 ||
                 manifest_names_crate(wanted, strlen(wanted), unit->name))) ||
               strcmp(unit->output, wanted) == 0;
    return strstr(unit->name, wanted) || strstr(unit->output, wanted);
}

static const struct build_unit *choose_unit(const struct build *build, const char *wanted) {
    VECTOR(const struct build_unit *) matches = {0};
    for (int exactly = 1; exactly >= 0 && matches.count == 0; exactly--) {
        VECTOR_FOR_EACH (unit, &build->units) {
            if (unit_matches(*unit, wanted, exactly))
                VECTOR_PUSH(&matches, *unit);
        }
    }
    if (matches.count == 0)
        cli_fail("no unit matches `%s` (`ccprof report --section units` lists them)", wanted);
    if (matches.count > 1) {
        cli_say("%zu units match `%s`; name one by its source or its output:", matches.count,
                wanted);
        for (size_t i = 0; i < matches.count && i < MOST_CANDIDATES; i++)
            cli_say("  %s  %s", matches.items[i]->name, matches.items[i]->output);
        exit(EXIT_BAD_INPUT);
    }
    const struct build_unit *unit = matches.items[0];
    free(matches.items);
    return unit;
}

static void load_chosen_unit(const struct request *request, struct build *build,
                             struct unit *unit) {
    cli_load(request->profile, NULL, build);
    const struct build_unit *summary = choose_unit(build, request->unit);
    if (summary->insides.count == 0)
        cli_fail("%s: has times only, since %s was seen from outside", summary->name,
                 summary->tool);
    const struct unit_inside *longest = summary->insides.items;
    VECTOR_FOR_EACH (inside, &summary->insides)
        longest = inside->wall_ns > longest->wall_ns ? inside : longest;
    if (summary->insides.count > 1)
        cli_say("%s ran in %zu steps, and this is the longest", summary->name,
                summary->insides.count);
    const char *problem = load_unit(summary, longest, unit);
    if (problem)
        cli_fail("%s: %s", longest->file, problem);
}

static void export_unit_trace(const struct request *request, struct build *build) {
    struct unit unit;
    load_chosen_unit(request, build, &unit);
    struct output output = output_open(request->output);
    if (!chrome_write_unit(output.file, &unit) && !ferror(output.file))
        memory_exhausted();
    output_close(&output);
    unit_free(&unit);
}

static void export_chrome(const struct request *request, struct build *build) {
    if (request->unit) {
        export_unit_trace(request, build);
        return;
    }
    struct timeline timeline = {0};
    cli_load(request->profile, &(struct unit_visitor){timeline_measure, &timeline}, build);
    struct timeline_cut cut = timeline_choose_cut(&timeline, build, request->max_bytes);
    AUTO_FREE char *remark =
        cut.left_out
            ? text_format("to stay near %s, %s events shorter than %s were left out; "
                          "--unit NAME gives one unit in full, and --max-size raises the limit",
                          quantity_bytes(request->max_bytes).text,
                          quantity_count(cut.left_out).text, quantity_time(cut.shortest_ns).text)
            : NULL;
    struct output output = output_open(request->output);
    if (!timeline_write(output.file, &timeline, build, cut, remark) && !ferror(output.file))
        memory_exhausted();
    output_close(&output);
    if (remark)
        cli_say("%s", remark);
    timeline_free(&timeline);
}

static void add_stacks(struct stacks *stacks, const struct request *request, struct build *build) {
    if (request->unit) {
        struct unit unit;
        load_chosen_unit(request, build, &unit);
        stacks_add_inside(stacks, NULL, unit.process, &unit);
        unit_free(&unit);
    } else {
        cli_load(request->profile, &(struct unit_visitor){stacks_add_unit, stacks}, build);
        stacks_add_processes(stacks, build);
    }
}

static void export_tree(const struct request *request, struct build *build,
                        enum path_tree_content content) {
    struct stacks stacks = {.content = content, .joins_versions = request->base != NULL};
    if (request->base) {
        add_stacks(&stacks, &(struct request){request->base, .unit = request->unit}, build);
        cli_say_warnings(build);
        build_free(build);
        path_tree_make_base(&stacks.tree);
    }
    add_stacks(&stacks, request, build);
    struct output output = output_open(request->output);
    (request->base              ? path_tree_write_difference
     : content == PATH_TREE_ALL ? path_tree_write_folded
                                : path_tree_write_passes)(output.file, &stacks.tree);
    output_close(&output);
    if (!stacks.tree.top.first_child)
        cli_say("%s: no pass ran, so there is nothing to export", request->profile);
    path_tree_free(&stacks.tree);
}

static void export_folded(const struct request *request, struct build *build) {
    export_tree(request, build, PATH_TREE_ALL);
}

static void export_passes(const struct request *request, struct build *build) {
    export_tree(request, build, PATH_TREE_PASSES);
}

static void export_sqlite(const struct request *request, struct build *build) {
    if (!request->output || strcmp(request->output, "-") == 0 || request->unit)
        cli_misuse(&export_command, "--format sqlite takes a whole build, and needs -o FILE");
    struct analysis analysis;
    analysis_init(&analysis, build);
    cli_load(request->profile, &(struct unit_visitor){analysis_add_unit, &analysis}, build);
    analysis_finish(&analysis);
    output_refuse_input(request->output);
    char *problem = database_add(request->output, request->profile, &analysis, build);
    if (problem)
        cli_fail("%s: %s", request->output, problem);
    analysis_free(&analysis);
}

static void export_counts(const struct request *request, struct build *build,
                          void (*write)(FILE *, const struct counts *)) {
    struct counts counts;
    char *problem =
        load_profile(request->profile,
                     &(struct load_options){.has_counts = counts_are_in(request->profile)}, build);
    if (problem)
        cli_fail("%s", problem);
    output_protect(request->profile);
    counts_load(&counts, request->profile, build);
    if (counts.functions.count == 0) {
        cli_say_warnings(build);
        cli_fail("%s: has no counts (build and run a program with `ccprof record --count`)",
                 request->profile);
    }
    struct output output = output_open(request->output);
    write(output.file, &counts);
    output_close(&output);
    counts_free(&counts);
}

static const struct {
    const char *name;
    void (*export)(const struct request *request, struct build *build);
    void (*write_counts)(FILE *file, const struct counts *counts);
} formats[] = {
    {"chrome", export_chrome, NULL},     {"folded", export_folded, NULL},
    {"passes", export_passes, NULL},     {"sqlite", export_sqlite, NULL},
    {"lines", NULL, counts_write_lines}, {"counters", NULL, counts_write_counters},
    {"lcov", NULL, counts_write_lcov},   {"sample-profile", NULL, counts_write_sample_profile}};

static int run(int argc, char **argv) {
    struct request request = {.max_bytes = (uint64_t)DEFAULT_MEGABYTES << 20};
    const char *format = NULL;
    for (int option; (option = cli_next_option(&export_command, argc, argv)) != -1;) {
        if (option == 'o')
            request.output = optarg;
        else if (option == 'f')
            format = optarg;
        else if (option == 'b')
            request.base = optarg;
        else if (option == 'u')
            request.unit = optarg;
        else
            request.max_bytes = cli_number(&export_command, "--max-size", UINT32_MAX) << 20;
    }
    request.profile = cli_operand(&export_command, argc, argv, DEFAULT_PROFILE);
    if (request.base && (!format || strcmp(format, "folded") != 0))
        cli_misuse(&export_command, "--base is for --format folded");
    for (size_t i = 0; format && i < COUNT_OF(formats); i++) {
        if (strcmp(format, formats[i].name) == 0) {
            struct build build;
            if (formats[i].export)
                formats[i].export(&request, &build);
            else
                export_counts(&request, &build, formats[i].write_counts);
            cli_say_warnings(&build);
            build_free(&build);
            return EXIT_SUCCESS;
        }
    }
    cli_misuse(&export_command,
               "--format must be chrome, folded, passes or sqlite, or for counts, lines, "
               "counters, lcov or sample-profile");
}

const struct command export_command = {
    .name = "export",
    .summary = "Writes a timeline, folded stacks, the pass tree, a database or counts",
    .help = "usage: ccprof export [PROFILE] --format FORMAT [OPTION...]\n"
            "\n"
            "Writes PROFILE (default: ccprof-out) for other tools.\n"
            "\n"
            "  --format chrome     one timeline of the build, for Perfetto or speedscope\n"
            "  --format folded     `frame;frame nanoseconds`, for flame graph tools\n"
            "  --format passes     `parent.child<TAB>nanoseconds`, summed over all runs\n"
            "  --format sqlite     adds the build to the database that -o names\n"
            "  --format lines      counts by source location, with tabs between the fields\n"
            "  --format counters   each function's counters\n"
            "  --format lcov       counts for genhtml and coverage services\n"
            "  --format sample-profile   counts for clang's -fprofile-sample-use\n"
            "  --unit NAME         one unit, in full; part of its source or output will do\n"
            "  --base PROFILE      with folded: its times too, for a differential flame graph\n"
            "  --max-size MB       drop a timeline's shortest events past this size (default: 64)\n"
            "  --show-values       " SHOW_VALUES_HELP
            "  -o, --output FILE   write to FILE, compressed if it ends in .gz\n"
            "\n"
            "Examples:\n"
            "  ccprof export --format chrome -o build.json.gz\n"
            "  ccprof export --format chrome --unit parser.cpp -o parser.json\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"format", required_argument, NULL, 'f'},
                                            {"unit", required_argument, NULL, 'u'},
                                            {"base", required_argument, NULL, 'b'},
                                            {"max-size", required_argument, NULL, 's'},
                                            {"output", required_argument, NULL, 'o'},
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

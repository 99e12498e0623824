/* ccprof tune */
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/running.h"
#include "cli/trust.h"
#include "profile/render/verdict_formats.h"
#include "profile/tune/deliver.h"
#include "profile/tune/outcome.h"
#include "profile/tune/search.h"
#include <limits.h>
#include <math.h>

#define DEFAULT_FOLDER "ccprof-tune"
/* In clean builds; a small project is mostly its build tool's own time. */
#define DEFAULT_BUDGET 16
#define LEAST_DEFAULT_BUDGET_NS 60e9

#define DETAILS_WIDTH 160

struct request {
    const char *folder;
    const char *path; /* Of the outcome, or NULL for stdout. */
    const char *check;
    size_t kind_count;
    unsigned jobs;
    bool trusts;
    const char *format;
};

static void choose_kind(struct request *request, struct tuning *tuning) {
    size_t kind = 0;
    while (kind < FIX_KIND_COUNT && strcmp(optarg, fix_kind_names[kind]) != 0)
        kind++;
    if (kind == FIX_KIND_COUNT)
        cli_misuse(&tune_command, "--only must be include, forward, outline, extern, linker, pch, "
                                  "unity, dependency, feature, profile or trade");
    tuning->is_wanted[kind] = true;
    request->kind_count++;
}

static struct request parse_options(int argc, char **argv, struct tuning *tuning) {
    struct request request = {DEFAULT_FOLDER, .format = NULL};
    for (int option; (option = cli_next_option(&tune_command, argc, argv)) != -1;) {
        if (option == 'o')
            *(output_is_document(optarg) ? &request.path : &request.folder) = optarg;
        else if (option == 'b')
            tuning->budget_ns = 1e9 * (double)cli_number(&tune_command, "--budget", UINT32_MAX);
        else if (option == 'k')
            choose_kind(&request, tuning);
        else if (option == 'j')
            request.jobs = (unsigned)cli_number(&tune_command, "--jobs", UINT16_MAX);
        else if (option == 't')
            request.trusts = true;
        else if (option == 'c')
            request.check = optarg;
        else if (option == 'f')
            request.format = optarg;
        else if (MATCHES(optarg, "clean", "edit"))
            tuning->is_for_edits = strcmp(optarg, "edit") == 0;
        else
            cli_misuse(&tune_command, "--goal must be clean or edit");
    }
    for (size_t kind = 0; kind < FIX_KIND_COUNT; kind++)
        tuning->is_wanted[kind] |= !request.kind_count;
    request.format =
        outcome_format(&tune_command, LIST("text", "json", "html"), request.format, request.path);
    return request;
}

static void load(struct tuning *tuning, const char *profile, bool trusts) {
    struct configuration *self = arena_allocate(&tuning->arena, sizeof *self);
    struct configuration *last =
        tuning->configurations.count
            ? tuning->configurations.items[tuning->configurations.count - 1]
            : NULL;
    if (!last)
        usage_watch(&tuning->usage, &self->recorded, NULL);
    trust_load(&tune_command, &self->recorded, profile, trusts);
    self->clean = &self->recorded;
    build_files_find(&self->files, &self->recorded);
    if (last && (last->files.top != self->files.top || last->files.system != self->files.system))
        cli_fail("%s: is a build of %s by %s, and the one before it of %s by %s; give recordings "
                 "of one project",
                 profile, self->files.top, self->files.system->name, last->files.top,
                 last->files.system->name);
    if (last)
        last->files.next = &self->files;
    VECTOR_PUSH(&tuning->configurations, self);
}

static void require(const char *problem) {
    if (problem)
        cli_fail("%s", problem);
}

static void write_details(struct result_folder *folder, const json_t *outcome) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    struct story story = tuning_tell_details(outcome);
    story_write_markdown(&(struct terminal){file, DETAILS_WIDTH, false}, &story);
    story_free(&story);
    fclose(file);
    require(result_folder_write(folder, DETAILS_FILE, text));
}

static int run(int argc, char **argv) {
    static struct runner runner;
    static struct tuning tuning = {&runner, .budget_ns = -1};
    static struct result_folder folder;
    struct request request = parse_options(argc, argv, &tuning);
    double builds_ns = 0;
    for (int at = optind; at < argc || at == optind; at++) {
        load(&tuning, at < argc ? argv[at] : DEFAULT_PROFILE, request.trusts);
        builds_ns += (double)tuning.configurations.items[at - optind]->recorded.build.cpu_ns;
    }
    require(
        result_folder_open(&folder, request.folder,
                           LIST(SOURCES_PATCH, BUILD_PATCH, CMAKE_FILE, CARGO_FILE, DETAILS_FILE)));
    tuning.trials = json_object_get(folder.state, "trials");
    tuning.budget_builds = tuning.budget_ns < 0 ? DEFAULT_BUDGET : 0;
    tuning.budget_ns = tuning.budget_ns < 0
                           ? fmax(DEFAULT_BUDGET * builds_ns, LEAST_DEFAULT_BUDGET_NS)
                           : tuning.budget_ns;
    if (request.check)
        VECTOR_PUSH(&tuning.checks,
                    real_build_shell_command(
                        &tuning.arena, plan_path(must(realpath(".", (char[PATH_MAX]){0})), "."),
                        request.check));
    running_begin(&runner, tuning.budget_ns, request.jobs);
    VECTOR_FOR_EACH (each, &tuning.configurations)
        (*each)->files.runner = &runner;
    search_run(&tuning);
    word_list commands = {0};
    bool is_cut_short = !tuning.has_proved && (runner.stop || tuning.is_short_of_budget);
    VECTOR_FOR_EACH (each, &tuning.candidates)
        is_cut_short &= !tuning_times_edits(&tuning) || (*each)->status != FIX_VERIFIED;
    bool keeps_old = is_cut_short && result_folder_keep(&folder);
    if (keeps_old)
        build_warn(&tuning_first(&tuning)->recorded.build, request.folder,
                   "it still has the patches of an earlier run");
    else
        require(deliver(&tuning, &folder, &commands));
    json_t *outcome = outcome_of_tuning(&tuning, &commands, request.folder);
    free(commands.items);
    if (!keeps_old)
        write_details(&folder, outcome);
    require(result_folder_close(&folder));
    VECTOR_FOR_EACH (each, &tuning.configurations)
        cli_say_warnings(&(*each)->recorded.build);
    if (runner.has_failed)
        cli_fail("%s", runner.stop);
    outcome_write(request.format, request.path, outcome, tuning_tell(outcome), 0);
    json_decref(outcome);
    return EXIT_SUCCESS;
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Finds fixes, proves them with your own build, and writes them as patches",
    .help =
        "usage: ccprof tune [PROFILE...] [OPTION...]\n"
        "\n"
        "Tries edits to the sources, a faster linker, precompiled headers and unity batches on a\n"
        "recorded clean build (default: ccprof-out); for cargo, settings, features and unused "
        "crates.\n"
        "It patches a copy of the project, builds that with your own command, and keeps the fixes\n"
        "that give the same program for less. Several recordings are configurations of one\n"
        "project, and each fix must hold in all. Your sources and build folders are only read.\n"
        "\n"
        "  -o, --output DIR     write the patches there (default: ccprof-tune)\n"
        "  -o, --output FILE    write the outcome there, if FILE ends in .html, .json or .txt\n"
        "  --goal GOAL          clean, for a clean build (the default); or edit, for the average "
        "edit\n"
        "  --check COMMAND      keep only the fixes with which this shell command succeeds\n"
        "  --budget SECONDS     the most CPU time to use (default: 16 builds, and at least 60)\n"
        "  --only KIND          include, forward, outline, extern, linker, pch, unity, "
        "dependency,\n"
        "                       feature, profile or trade; may repeat\n"
        "  -j, --jobs N         compiles to run at once (default: one for each core)\n"
        "  --trust              run the commands of another user's or machine's recording\n"
        "  --format FORMAT      text, json or html\n"
        "\n"
        "Example:\n"
        "  ccprof record -- ninja -C build\n"
        "  ccprof tune --check 'ctest --test-dir build'\n",
    .short_options = ":ho:j:",
    .long_options = (const struct option[]){{"output", required_argument, NULL, 'o'},
                                            {"goal", required_argument, NULL, 'g'},
                                            {"check", required_argument, NULL, 'c'},
                                            {"budget", required_argument, NULL, 'b'},
                                            {"only", required_argument, NULL, 'k'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"trust", no_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

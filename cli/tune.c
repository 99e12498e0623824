/* ccprof tune */
#include "cli/cli.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/trust.h"
#include "profile/render/verdict_formats.h"
#include "profile/tune/hand_over.h"
#include "profile/tune/outcome.h"
#include "profile/util/files.h"
#include "profile/util/spawn.h"

#include <errno.h>
#include <unistd.h>

#define DEFAULT_FOLDER "ccprof-tune"
/* Of the build's CPU time. The rest of four times that is for ccprof's own work. */
#define DEFAULT_BUDGET 3.8

struct request {
    const char *folder;
    bool kinds[FIX_KIND_COUNT];
    size_t kind_count;
    double budget_ns;
    unsigned jobs;
    bool trusts;
    const char *format;
};

static void choose_kind(struct request *request) {
    size_t kind = 0;
    while (kind < FIX_KIND_COUNT && strcmp(optarg, fix_kind_names[kind]) != 0)
        kind++;
    if (kind == FIX_KIND_COUNT)
        cli_misuse(&tune_command,
                   "--only must be pch, unity, include, linker, profile, dependency or trade");
    request->kinds[kind] = true;
    request->kind_count++;
}

static struct request parse_options(int argc, char **argv) {
    struct request request = {DEFAULT_FOLDER, .budget_ns = -1, .format = "text"};
    for (int option; (option = cli_next_option(&tune_command, argc, argv)) != -1;) {
        if (option == 'o')
            request.folder = optarg;
        else if (option == 'b')
            request.budget_ns = 1e9 * (double)cli_number(&tune_command, "--budget", UINT32_MAX);
        else if (option == 'k')
            choose_kind(&request);
        else if (option == 'j')
            request.jobs = (unsigned)cli_number(&tune_command, "--jobs", UINT16_MAX);
        else if (option == 't')
            request.trusts = true;
        else if (!MATCHES(request.format = optarg, "text", "json", "html"))
            cli_misuse(&tune_command, "--format must be text, json or html");
    }
    return request;
}

static void announce(const char *activity) {
    cli_say("%s", activity);
}

static void show_progress(size_t done, size_t total) {
    cli_show_progress("ran", "commands", done, total);
}

static void try_all(struct tune *tune, const struct request *request) {
    static void (*const kinds[FIX_KIND_COUNT])(struct tune *) = {[FIX_LINKER] = try_linkers,
                                                                 [FIX_INCLUDE] = try_includes,
                                                                 [FIX_UNITY] = try_unity,
                                                                 [FIX_PCH] = try_precompiling,
                                                                 [FIX_TRADE] = try_trades};
    tune->announce = announce;
    tune->is_only_kind = request->kind_count == 1;
    tune->runner = (struct replayer){.jobs = request->jobs ? request->jobs : spawn_core_count(),
                                     .budget_ns = request->budget_ns < 0
                                                      ? DEFAULT_BUDGET * (double)tune->build.cpu_ns
                                                      : request->budget_ns,
                                     .progress = show_progress};
    const char *problem = replayer_open(&tune->runner);
    if (problem)
        cli_fail("%s", problem);
    bool wanted[FIX_KIND_COUNT];
    for (size_t kind = 0; kind < FIX_KIND_COUNT; kind++) {
        wanted[kind] = request->kinds[kind] || !request->kind_count;
        if (wanted[kind] && kinds[kind] && !tune->is_cargo)
            kinds[kind](tune);
    }
    if (tune->is_cargo)
        try_cargo(tune, wanted);
    replayer_close(&tune->runner);
}

static int run(int argc, char **argv) {
    struct request request = parse_options(argc, argv);
    const char *profile = cli_operand(&tune_command, argc, argv, DEFAULT_PROFILE);
    static struct tune tune;
    trust_load(&tune_command, &tune, profile, request.trusts);
    AUTO_FREE char *folder =
        files_make_folder(request.folder) ? realpath(request.folder, NULL) : NULL;
    if (!folder || access(folder, W_OK) < 0)
        cli_fail("%s: cannot write there: %s", request.folder, strerror(errno));
    sources_finish(&tune);

    uint64_t cargo_ns = 0;
    VECTOR_FOR_EACH (package, &tune.analysis.packages.all.values)
        cargo_ns += ((struct row *)*package)->total_ns;
    tune.is_cargo = cargo_ns > build_unit_time(&tune.build) / 2;

    try_all(&tune, &request);
    const char *problem = hand_over(&tune, folder);
    if (problem)
        cli_fail("%s", problem);
    json_t *outcome = outcome_make(&tune, folder);
    cli_say_warnings(&tune.build);
    outcome_write(request.format, NULL, outcome, tuning_tell(outcome), 0);
    json_decref(outcome);
    return EXIT_SUCCESS;
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Finds fixes, proves them by compiling again, and writes them out",
    .help =
        "usage: ccprof tune [PROFILE] [OPTION...]\n"
        "\n"
        "Tries a faster linker, fewer includes, unity batches and precompiled headers on the\n"
        "recorded clean build (default: ccprof-out); for cargo, the profile's settings and unused\n"
        "dependencies. It keeps those that cost less, and writes a patch and a file for CMake,\n"
        "Meson or cargo. Your sources and your build folder are only read. Ctrl-C stops it\n"
        "with what it has proved so far.\n"
        "\n"
        "  -o, --output DIR     write the fixes there (default: ccprof-tune)\n"
        "  --budget SECONDS     the most CPU time to use (default: four times the build's)\n"
        "  --only KIND          pch, unity, include, linker, profile, dependency or trade;\n"
        "                       may repeat\n"
        "  -j, --jobs N         compiles to run at once (default: one for each core)\n"
        "  --trust              run the commands of another user's or machine's recording\n"
        "  --format FORMAT      text, json or html\n"
        "\n"
        "Example:\n"
        "  ccprof record -- ninja\n"
        "  ccprof tune\n",
    .short_options = ":ho:j:",
    .long_options = (const struct option[]){{"output", required_argument, NULL, 'o'},
                                            {"budget", required_argument, NULL, 'b'},
                                            {"only", required_argument, NULL, 'k'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"trust", no_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

/* ccprof try */
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/running.h"

#include "cli/trust.h"
#include "profile/prove/outcome.h"
#include "profile/render/verdict_formats.h"
#include "profile/util/files.h"
#include "profile/util/spawn.h"
#include <limits.h>
#include <math.h>

#define FORMATS LIST("text", "json", "markdown", "junit", "github", "html")
#define DEFAULT_TOP 3
#define EXIT_GATE_FAILED 1

struct request {
    const char *base;
    const char *patch;
    const char *profile;
    struct string_list command;
    const char *check;
    double limit_percent;
    bool fails_if_changed;
    double budget_ns;
    unsigned jobs;
    bool trusts;
    const char *format;
    const char *path;
    size_t top;
};

static void take_option(struct request *request, int option) {
    if (option == 'B')
        request->base = optarg;
    else if (option == 'p')
        request->patch = optarg;
    else if (option == 'c')
        request->check = optarg;
    else if (option == 'F')
        request->limit_percent = cli_percentage(&try_command, "--fail-over");
    else if (option == 'C')
        request->fails_if_changed = true;
    else if (option == 'b')
        request->budget_ns = 1e9 * (double)cli_number(&try_command, "--budget", UINT32_MAX);
    else if (option == 'j')
        request->jobs = (unsigned)cli_number(&try_command, "--jobs", UINT16_MAX);
    else if (option == 'T')
        request->trusts = true;
    else if (option == 't')
        request->top = cli_number(&try_command, "--top", UINT32_MAX);
    else if (option == OPTION_ALSO)
        outcome_add_file(&try_command, FORMATS, optarg);
    else if (option == 'f')
        request->format = optarg;
    else
        request->path = optarg;
}

static struct request parse_options(int argc, char **argv) {
    struct request request = {.limit_percent = -1, .budget_ns = INFINITY, .top = DEFAULT_TOP};
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int option; (option = cli_next_option(&try_command, own, argv)) != -1;)
        take_option(&request, option);
    request.profile = cli_operand(&try_command, own, argv, own < argc ? NULL : DEFAULT_PROFILE);
    if (own < argc)
        request.command =
            (struct string_list){(const char **)argv + own + 1, (size_t)(argc - own - 1)};
    if (own < argc && (request.profile || !request.command.count))
        cli_misuse(&try_command, "name a recording, or after -- a command that builds");
    if (request.base && !request.base[0])
        cli_misuse(&try_command,
                   "--base is empty; in a shallow clone, fetch the base and its history first");
    if (request.base && request.patch)
        cli_misuse(&try_command, "give --base or --patch, and not both");
    request.format = outcome_format(&try_command, FORMATS, request.format, request.path);
    return request;
}

static void find_change(const struct request *request, const struct question *question) {
    struct change *change = question->change;
    *change = change_begin(question->runner, question->project->top);
    const char *problem =
        request->patch
            ? change_by_patch(change, question->runner, request->patch)
            : change_since(change, question->runner, request->base ? request->base : "HEAD",
                           (struct untracked_rule){project_is_added, question->project});
    if (problem)
        runner_fail(question->runner, problem);
    if (problem)
        cli_fail("%s", question->runner->stop);
}

static void require_outcome(const struct request *request, const struct judgement *judgement) {
    const struct failure *failure = &judgement->experiment.failure;
    const struct runner *runner = judgement->experiment.runner;
    if (runner_interruption())
        spawn_end_like(runner_interruption());
    if (failure->errors) {
        cli_say("%s %s the change:",
                failure->step ? say(&judgement->experiment.runner->arena, "%s does not %s",
                                    failure->step->name,
                                    failure->step->kind == STEP_COMPILE ? "compile" : "link")
                              : "the build fails",
                failure->side == SIDE_NEW ? "with" : "without");
        cli_quote(failure->errors);
        exit(EXIT_BAD_INPUT);
    }
    if (runner->has_failed)
        cli_fail("%s", runner->stop);
    if (!isfinite(judgement->timing.change.margin_ns))
        cli_fail("%s before the change could be judged%s",
                 runner->stop ? runner->stop : "its commands failed",
                 isfinite(request->budget_ns) ? "; give a larger --budget" : "");
}

static bool builds_in(const struct recorded *recorded, const char *top) {
    VECTOR_FOR_EACH (file, &recorded->spellings.values) {
        if (path_is_below(top, map_key(&recorded->spellings, *file)))
            return true;
    }
    return !recorded->spellings.values.count;
}

static void name_sides(const struct request *request, struct arena *arena, json_t *outcome) {
    const char *base = request->patch ? "the work tree" : request->base ? request->base : "HEAD";
    const char *new = request->patch ? request->patch : "the work tree";
    json_object_set_new(outcome, "base",
                        json_pack("{ss}", "name", arena_text(arena, base, strlen(base))));
    json_object_set_new(json_object_get(outcome, "new"), "name",
                        json_string(arena_text(arena, new, strlen(new))));
}

static int run(int argc, char **argv) {
    struct request request = parse_options(argc, argv);
    static struct recorded recorded;
    static struct runner runner;
    static struct project project;
    static struct change change;
    static struct judgement judgement;
    static struct question question = {&runner, &project, &change, .commands = {0}};
    const char *here = plan_path(must(realpath(".", (char[PATH_MAX]){0})), ".");
    AUTO_FREE char *checkout = change_find_top(here);
    const char *top = checkout ? plan_path(checkout, ".") : here;
    if (!checkout && !request.patch)
        cli_fail("%s: is in no git checkout, so there is no commit to compare it with; give "
                 "--patch FILE",
                 here);
    if (request.profile && !files_exist(request.profile, ""))
        cli_fail("%s: no such recording; record a clean build with `ccprof record -- make`, or "
                 "give the command: `ccprof try -- make`",
                 request.profile);
    if (request.profile)
        trust_load(&try_command, &recorded, request.profile, request.trusts);
    if (request.profile && !builds_in(&recorded, top))
        cli_fail("%s: is a build of another folder than %s", request.profile, top);
    if (request.patch)
        output_protect(request.patch);
    running_begin(&runner, request.budget_ns, request.jobs);
    project_init(&project, top, request.profile ? &recorded : NULL);
    question.limit_percent = request.limit_percent;
    if (request.command.count)
        VECTOR_PUSH(&question.commands, (struct user_command){here, request.command});
    if (request.check)
        VECTOR_PUSH(&question.checks, real_build_shell_command(&runner.arena, here, request.check));
    find_change(&request, &question);
    judge_change(&question, &judgement);
    require_outcome(&request, &judgement);
    json_t *outcome = outcome_of_judgement(&question, &judgement, request.fails_if_changed);
    name_sides(&request, &runner.arena, outcome);
    outcome_write(request.format, request.path, outcome, trial_tell(outcome, request.top),
                  request.top);
    bool has_passed = json_is_true(json_object_get(outcome, "passed"));
    if (!has_passed && request.path)
        cli_say("a gate failed; %s says why", request.path);
    json_decref(outcome);
    return has_passed ? EXIT_SUCCESS : EXIT_GATE_FAILED;
}

const struct command try_command = {
    .name = "try",
    .summary = "Says what a change saves, and whether it keeps the program",
    .help =
        "usage: ccprof try [--base REV | --patch FILE] [OPTION...] [PROFILE]\n"
        "       ccprof try [--base REV | --patch FILE] [OPTION...] -- COMMAND...\n"
        "\n"
        "Compiles both sides of a change at once, in scratch copies, and compares their CPU time\n"
        "and their objects. PROFILE (default: ccprof-out) is a clean build of either side, and\n"
        "only the units that the change reaches are compiled. COMMAND configures and builds, and\n"
        "needs no recording. The exit status is 1 if a gate fails, and 2 if a side does not "
        "build.\n"
        "\n"
        "  --base REV            compare the work tree with this commit (default: HEAD)\n"
        "  --patch FILE          compare the work tree without and with this patch\n"
        "  --fail-over PERCENT   fail if the build's CPU time rises by more\n"
        "  --fail-changed        fail unless the program is identical or equivalent\n"
        "  --check COMMAND       build the new side, and fail if this shell command fails there\n"
        "  --budget SECONDS      the most CPU time to use\n"
        "  -j, --jobs N          compiles to run at once (default: one for each core)\n"
        "  --trust               run the commands of another user's or machine's recording\n"
        "  --format FORMAT       text, json, markdown, junit, github or html\n"
        "  --top N               the most causes each way (3), or 0 for all\n"
        "  --show-values         " SHOW_VALUES_HELP "  -o, --output FILE     write to FILE\n"
        "  --also FILE           " ALSO_HELP "\n"
        "Examples:\n"
        "  ccprof try --fail-changed\n"
        "  ccprof try --base origin/main -- sh -c 'cmake -B build && cmake --build build'\n",
    .short_options = ":ho:j:",
    .long_options = (const struct option[]){{"base", required_argument, NULL, 'B'},
                                            {"patch", required_argument, NULL, 'p'},
                                            {"fail-over", required_argument, NULL, 'F'},
                                            {"fail-changed", no_argument, NULL, 'C'},
                                            {"check", required_argument, NULL, 'c'},
                                            {"budget", required_argument, NULL, 'b'},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"trust", no_argument, NULL, 'T'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},
                                            ALSO_OPTION,
                                            SHOW_VALUES_OPTION,
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

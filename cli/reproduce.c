/* ccprof reproduce */
#include "cli/output.h"
#include "cli/running.h"
#include "cli/trust.h"
#include "profile/query/subject.h"
#include "profile/query/why.h"
#include "profile/render/why_text.h"
#include "profile/reproduce/reproducer.h"
#include "profile/util/files.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#define MOST_CANDIDATES 10

static const struct name *unit_called(struct recorded *recorded, const char *wanted) {
    const struct build_unit *found = NULL;
    VECTOR_FOR_EACH (item, &recorded->build.units) {
        const struct build_unit *unit = *item;
        if (unit->kind != UNIT_COMPILE || build_unit_is_crate(unit))
            continue;
        if (strcmp(unit->name, wanted) == 0)
            return names_get_unit(&recorded->analysis.names, unit);
        if (strcmp(path_last(unit->name), wanted) == 0 && found &&
            strcmp(found->name, unit->name) != 0)
            cli_fail("several units are called %s, such as %s and %s", wanted, found->name,
                     unit->name);
        found = strcmp(path_last(unit->name), wanted) == 0 ? unit : found;
    }
    return found ? names_get_unit(&recorded->analysis.names, found) : NULL;
}

/* A function is also a place, which has the front end's time too, and no IR. */
static const struct name *choose_subject(struct recorded *recorded, const char *profile,
                                         const char *wanted) {
    const struct name *chosen = unit_called(recorded, wanted);
    table subjects = chosen ? (table){0} : subjects_matching(&recorded->analysis.names, wanted);
    if (!chosen && subjects.count == 0)
        cli_fail("%s: no unit, header, template, function, crate or pass matches `%s`", profile,
                 wanted);
    if (!subjects_are_one(&subjects)) {
        json_t *answer =
            why_answer(&recorded->analysis, &recorded->build, &subjects, MOST_CANDIDATES);
        json_object_set_new(
            answer, "name",
            json_string(arena_text(&recorded->build.arena, wanted, strlen(wanted))));
        struct terminal terminal = output_terminal(&(struct output){stderr, .path = ""});
        why_write_text(&terminal, answer);
        exit(EXIT_BAD_INPUT);
    }
    VECTOR_FOR_EACH (row, &subjects) {
        const struct name *name = (const struct name *)*row;
        if (!chosen ||
            (chosen->kind == COST_PLACE && name->row.total_ns > chosen->row.total_ns / 2))
            chosen = name;
    }
    free(subjects.items);
    return chosen;
}

/* The caller frees it. */
static char *make_empty_folder(const char *path) {
    char *folder = files_make_folder(path) ? realpath(path, NULL) : NULL;
    DIR *listing = folder && access(folder, W_OK) == 0 ? opendir(folder) : NULL;
    if (!listing)
        cli_fail("%s: cannot write there: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!MATCHES(entry->d_name, ".", ".."))
            cli_fail("%s: is not empty; name a new folder", path);
    }
    closedir(listing);
    return folder;
}

static const char *fill(struct reproducer *reproducer, const char *folder) {
    static const word_list no_roots;
    struct runner *runner = reproducer->runner;
    const char *problem = view_open(&reproducer->view, runner->scratch, runner_path(runner, ""),
                                    &no_roots, NULL, NULL);
    reproducer->folder = runner_path(runner, "");
    if (!problem && !files_make_folder(reproducer->folder))
        problem = say(&runner->arena, "%s: %s", reproducer->folder, strerror(errno));
    const char *(*const steps[])(struct reproducer *) = {
        build_unit_is_crate(reproducer->unit) ? crate_write : c_family_write, scripts_write_run,
        culprit_replay, scripts_write_rest};
    for (size_t i = 0; i < COUNT_OF(steps) && !problem; i++)
        problem = steps[i](reproducer);
    if (!problem && !files_copy_tree(reproducer->folder, folder))
        problem = say(&runner->arena, "%s: cannot write there: %s", folder, strerror(errno));
    return problem;
}

static int run(int argc, char **argv) {
    const char *path = NULL;
    bool trusts = false;
    for (int option; (option = cli_next_option(&reproduce_command, argc, argv)) != -1;) {
        path = option == 'o' ? optarg : path;
        trusts |= option == 't';
    }
    if (optind == argc || !argv[optind][0] || !path)
        cli_misuse(&reproduce_command, "name what is slow, and with -o a folder to write");
    const char *wanted = argv[optind++];
    const char *profile = cli_operand(&reproduce_command, argc, argv, DEFAULT_PROFILE);
    static struct recorded recorded;
    static struct runner runner;
    static struct reproducer reproducer;
    trust_load(&reproduce_command, &recorded, profile, trusts);
    const struct name *subject = choose_subject(&recorded, profile, wanted);
    running_begin(&runner, INFINITY, 1);
    runner.progress = NULL;
    AUTO_FREE char *own_program = realpath("/proc/self/exe", NULL);
    reproducer = (struct reproducer){&recorded, &runner, &runner.arena,
                                     own_program ? own_program : "ccprof", .subject = subject};
    const char *problem = culprit_find(&reproducer);
    if (problem)
        cli_fail("%s: %s", quote(&runner.arena, reproducer.subject->row.name), problem);
    bool was_there = access(path, F_OK) == 0;
    AUTO_FREE char *folder = make_empty_folder(path);
    cli_say("compiling %s again", reproducer.unit->title);
    problem = fill(&reproducer, folder);
    if (problem) {
        files_remove_tree(folder);
        if (was_there)
            files_make_folder(folder);
        cli_fail("%s cannot be reproduced: %s", reproducer.unit->title, problem);
    }
    struct output output = output_open(NULL);
    struct terminal terminal = output_terminal(&output);
    terminal_paragraph(&terminal, "", INK_STRONG, "%s reproduces %s from %s.",
                       quote(&runner.arena, path),
                       quote(&runner.arena, reproducer.subject->row.name),
                       quote(&runner.arena, reproducer.unit->title));
    terminal_paragraph(&terminal, "", INK_PLAIN, "%s Its `README.md` is a start for a bug report.",
                       scripts_outcome(&reproducer));
    output_close(&output);
    cli_say("warning: %s holds your source code; read it before you share it", path);
    return EXIT_SUCCESS;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .summary = "Writes a folder that shows one cost on another machine",
    .help =
        "usage: ccprof reproduce NAME [PROFILE] -o DIR [--trust]\n"
        "\n"
        "Takes the unit of PROFILE (default: ccprof-out) that pays most for NAME, which is a unit\n"
        "or anything that `ccprof why` takes. Writes its preprocessed source, its IR, run.sh, a\n"
        "test for cvise and llvm-reduce, and a summary. It then runs run.sh, and says whether\n"
        "the cost came back. DIR will hold your source code.\n"
        "\n"
        "  -o, --output DIR   a new or empty folder\n"
        "  --trust            run the commands of another user's or machine's recording\n"
        "\n"
        "Example:\n"
        "  ccprof reproduce parse_table -o slow-parse\n",
    .short_options = ":ho:",
    .long_options = (const struct option[]){{"output", required_argument, NULL, 'o'},
                                            {"trust", no_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

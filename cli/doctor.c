/* ccprof doctor */
#include "cli/cli.h"
#include "cli/library.h"
#include "cli/output.h"
#include "profile/record/compiler_check.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"

#include <glob.h>
#include <unistd.h>

#define EXIT_HARMED 1

typedef VECTOR(char *) name_list;

/* Several names often lead to one program. ld.lld's tells it which linker to be. */
static void add_matches(name_list *names, struct map *seen, const char *folder,
                        const char *pattern) {
    AUTO_FREE char *whole = concat(folder, "/", pattern, NULL);
    glob_t matches;
    if (glob(whole, 0, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        const char *path = matches.gl_pathv[i];
        AUTO_FREE char *real = realpath(path, NULL);
        if (!real || access(path, X_OK) < 0 || map_find(seen, real) ||
            map_find(seen, path_last(path)))
            continue;
        map_get(seen, real);
        map_get(seen, path_last(path));
        VECTOR_PUSH(names, xstrdup(path_last(path)));
    }
    globfree(&matches);
}

static name_list find_compilers(void) {
    const char *const *patterns =
        LIST("clang", "clang-[0-9]*", "rustc", "gcc", "gcc-[0-9]*", "cc", "ld.lld", "ld.lld-[0-9]*",
             "opt", "opt-[0-9]*", "llc", "llc-[0-9]*");
    name_list names = {0};
    struct map seen = {0};
    for (; *patterns; patterns++) {
        AUTO_FREE char *folders = xstrdup(getenv("PATH") ? getenv("PATH") : "");
        for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
            add_matches(&names, &seen, folder[0] ? folder : ".", *patterns);
    }
    map_free(&seen);
    return names;
}

static void print_check(const struct terminal *terminal, const char *name,
                        const struct compiler_check *check) {
    terminal_paragraph(terminal, "", INK_STRONG, "%s%s%s", name, check->host[0] ? ": " : "",
                       check->host);
    if (check->failure)
        terminal_paragraph(terminal, "  ", INK_ALERT, "It was not tried: %s.", check->failure);
    else if (check->difference)
        terminal_paragraph(
            terminal, "  ", INK_ALERT,
            "Its %s differs under ccprof. Do not record with it, and please report this.",
            check->difference);
    else
        terminal_paragraph(terminal, "  ", INK_PLAIN, "Its output is the same under ccprof.");
    for (size_t part = 0; !check->failure && part < COMPILER_CHECK_PART_COUNT; part++) {
        AUTO_FREE char *lead = text_format("  %-16s", compiler_check_parts[part]);
        terminal_paragraph(terminal, lead, INK_PLAIN, "%s", check->sights[part]);
    }
    VECTOR_FOR_EACH (note, &check->notes)
        terminal_paragraph(terminal, "  - ", INK_FAINT, "%s", *note);
}

static void print_row(FILE *file, const char *name, const struct compiler_check *check,
                      struct arena *arena) {
    char *quoted = (char *)quote(arena, name);
    for (char *bar = quoted; (bar = strchr(bar, '|'));)
        *bar = '/';
    fprintf(file, "| %s | %s |", quoted,
            check->failure      ? "not tried"
            : check->difference ? "differs"
                                : "same");
    for (size_t part = 0; part < COMPILER_CHECK_PART_COUNT; part++)
        fprintf(file, " %s |", check->failure ? "" : check->sights[part]);
    fputc('\n', file);
}

static int run(int argc, char **argv) {
    bool is_table = false;
    unsigned seconds = COMPILER_CHECK_SECONDS;
    for (int option; (option = cli_next_option(&doctor_command, argc, argv)) != -1;) {
        is_table |= option == 't';
        if (option == 'T')
            seconds = (unsigned)cli_number(&doctor_command, "--timeout", UINT16_MAX);
    }
    name_list names = optind == argc ? find_compilers() : (name_list){0};
    bool are_named = optind < argc;
    for (; optind < argc; optind++)
        VECTOR_PUSH(&names, xstrdup(argv[optind]));
    if (names.count == 0)
        cli_fail("there is no clang, rustc, gcc, lld, opt or llc on PATH; name a compiler");

    AUTO_FREE char *library = library_find();
    struct output output = output_open(NULL);
    struct terminal terminal = output_terminal(&output);
    if (is_table)
        fputs("| Host | Output | Front end | Optimiser | Code generator |\n| --- | --- | --- | --- "
              "| --- |\n",
              output.file);
    int status = EXIT_SUCCESS;
    VECTOR_FOR_EACH (name, &names) {
        struct compiler_check check = compiler_check_run(*name, library, seconds);
        fputs(!is_table && name > names.items ? "\n" : "", output.file);
        if (is_table)
            print_row(output.file, *name, &check, &check.arena);
        else
            print_check(&terminal, *name, &check);
        fflush(output.file);
        if (check.difference || (check.failure && are_named && status == EXIT_SUCCESS))
            status = check.difference ? EXIT_HARMED : EXIT_BAD_INPUT;
        compiler_check_free(&check);
        free(*name);
    }
    free(names.items);
    output_close(&output);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Tries each compiler, and says what ccprof sees in it",
    .help = "usage: ccprof doctor [COMPILER...] [OPTION...]\n"
            "\n"
            "Has each COMPILER (default: those on PATH) compile a small input, and a few with\n"
            "errors, with and without ccprof. Checks that the results and the messages are the\n"
            "same, and says what ccprof sees in it, by which way, and why not the rest. The exit\n"
            "status is 1 if a result differs, and 2 if a compiler that was named cannot be tried.\n"
            "\n"
            "  --table             print a Markdown table\n"
            "  --timeout SECONDS   give up on a compiler that runs longer (default: 20)\n"
            "\n"
            "Example:\n"
            "  ccprof doctor clang++ rustc /opt/llvm/bin/ld.lld\n",
    .short_options = ":h",
    .long_options = (const struct option[]){{"table", no_argument, NULL, 't'},
                                            {"timeout", required_argument, NULL, 'T'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}},
    .run = run,
};

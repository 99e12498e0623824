/* ccprof explain */
#include "cli/cli.h"
#include "profile/rules/manual.h"

static void list_all(void) {
    struct arena arena = {0};
    word_list names = manual_names(&arena);
    VECTOR_FOR_EACH (name, &names) {
        AUTO_FREE char *page = manual_page(*name);
        printf("%-23s %.*s\n", *name, (int)strcspn(page, "\n"), page);
    }
    free(names.items);
    arena_free(&arena);
}

static int run(int argc, char **argv) {
    while (cli_next_option(&explain_command, argc, argv) != -1)
        continue;
    const char *name = cli_operand(&explain_command, argc, argv, NULL);
    AUTO_FREE char *page = name ? manual_page(name) : NULL;
    if (name && !page)
        cli_fail("%s: no rule or kind of fix has this name; `ccprof explain` lists them", name);
    if (page)
        printf("%s\n\n%s", name, page);
    else
        list_all();
    return EXIT_SUCCESS;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Shows the manual's page on one kind of finding or fix",
    .help =
        "usage: ccprof explain [RULE]\n"
        "\n"
        "Says what a finding means, why it costs, how to fix it, and when to leave it. A report\n"
        "has each finding's RULE in brackets. With none, it lists them, and the kinds of fix that\n"
        "`tune` tries.\n"
        "\n"
        "Example:\n"
        "  ccprof explain unused-include\n",
    .short_options = ":h",
    .long_options = (const struct option[]){{"help", no_argument, NULL, 'h'}, {0}},
    .run = run,
};

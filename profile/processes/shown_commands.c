#include "profile/processes/shown_commands.h"

#include "include/tool_names.h"
#include "profile/processes/commands.h"
#include "profile/util/paths.h"
#include "profile/util/secrets.h"
#include "profile/util/shell.h"

static bool is_of_toolchain(const struct process *process) {
    enum tool_role role = process_role(process);
    return tool_is_of_c_toolchain(process->invocation.tool) || role == ROLE_ARCHIVER ||
           role == ROLE_RUSTC || (process->unit && process->unit->kind != UNIT_RUN);
}

/* An operand such as `KEY=1` is a macro, unless the option before it is known to take a setting. */
static char *show_toolchain_word(const char *before, const char *word) {
    bool is_setting = MATCHES(before, "-[CZLlz]", "--codegen", "--extern", "--param", "--emit",
                              "--check-cfg", "--remap-path-prefix") ||
                      (strcmp(before, "--cfg") == 0 && MATCHES(word, "feature=*"));
    bool is_definition = MATCHES(word, "[A-Za-z_]*=*", "-d[A-Z_]*=*") && !is_setting;
    return must(is_definition ? secrets_hide_value(word) : secrets_hide_in_flag(word));
}

/* A build tool passes much on to other programs, so only what says what to build is kept. NULL
 * stands for any other word. */
static char *show_build_tool_word(const struct process *process, size_t index) {
    const char *word = process->arguments.items[index];
    const char *before = process->arguments.items[index - 1];
    const char *const *selectors =
        LIST("-[BCGSfjpt]", "--build", "--target", "--package", "--profile", "--features", "--bin",
             "--jobs", "--parallel", "--config", "--preset", "--directory", "--file");
    AUTO_FREE char *option = xstrndup(word, strcspn(word, "="));
    bool has_targets = !process->invocation.tool->has_subcommands;
    bool has_value = word[strlen(option)] != '\0';
    if (strpbrk(option, " \t\n"))
        return NULL;
    if (has_value)
        return matches_any(option, selectors) && !MATCHES(word, "*=*=*")
                   ? xstrdup(word)
                   : must(secrets_hide_value(word));
    return word[0] == '-' || index == 1 || matches_any(before, selectors) ||
                   (has_targets && !MATCHES(before, "--*"))
               ? xstrdup(word)
               : NULL;
}

struct string_list shown_command_words(struct arena *arena, const struct process *process) {
    const struct string_list *given = &process->arguments;
    if (secrets_are_shown || given->count < 2)
        return *given;
    struct string_list shown = {arena_allocate(arena, given->count * sizeof(char *)), 1};
    shown.items[0] = given->items[0];
    const char *script = commands_script(process);
    bool is_build_tool =
        process_role(process) == ROLE_BUILD_TOOL || process_role(process) == ROLE_CONFIGURER;
    bool is_toolchain = is_of_toolchain(process);
    for (size_t i = 1; i < given->count; i++) {
        const char *word = given->items[i];
        AUTO_FREE char *text = is_toolchain     ? show_toolchain_word(given->items[i - 1], word)
                               : is_build_tool  ? show_build_tool_word(process, i)
                               : word == script ? xstrdup(word)
                                                : NULL;
        if (text || strcmp(shown.items[shown.count - 1], HIDDEN_ARGUMENTS) != 0)
            shown.items[shown.count++] = text ? arena_copy(arena, text) : HIDDEN_ARGUMENTS;
        /* What follows is another program's. */
        is_build_tool &= !MATCHES(word, "--", "-E");
    }
    return shown;
}

char *shown_command(const struct process *process, size_t limit) {
    struct arena arena = {0};
    struct string_list words = shown_command_words(&arena, process);
    char *command = shell_command(&words, limit);
    arena_free(&arena);
    return command;
}

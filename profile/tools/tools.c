#include "profile/tools/tools.h"

#include "include/clang_options.h"
#include "include/tool_names.h"
#include "profile/util/paths.h"

static const struct tool other_tool = {TOOL_OTHER, .values_after = clang_values_after};

/* A cache can have a compiler's name, and a step its driver's. */
static const struct tool *const tools[] = {&cache_tool,        &linker_tool,       &clang_step_tool,
                                           &clang_driver_tool, &gcc_compiler_tool, &assembler_tool,
                                           &gcc_driver_tool};

const struct tool *tool_of(const struct process *process) {
    for (size_t i = 0; !process->tool_row && i < COUNT_OF(tools); i++) {
        if (tools[i]->is(process))
            ((struct process *)process)->tool_row = tools[i];
    }
    if (!process->tool_row)
        ((struct process *)process)->tool_row = &other_tool;
    return process->tool_row;
}

const char *tool_name(const struct process *process) {
    if (tool_of(process) != &cache_tool)
        return process->tool;
    return process->holds[0]     ? process->holds
           : process->program[0] ? path_last(process->program)
                                 : process->tool;
}

static bool is_source(const char *word) {
    return MATCHES(word, SOURCE_NAMES, "*.d");
}

static const char *find_input(const struct tool *tool, const struct unit_strings *words) {
    const char *last = NULL;
    bool has_language = tool->kind == TOOL_COMPILER || tool->kind == TOOL_ASSEMBLER;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        has_language |= MATCHES(word, "-x*", "--language*");
        if (word[0] == '-' && word[1])
            i += tool->values_after(word);
        else if (word[0] == '-' || is_source(word))
            return word;
        else if (word[0] != '@' && has_language)
            last = word;
    }
    return last;
}

const char *tool_input(const struct process *process) {
    const struct tool *tool = tool_of(process);
    const char *input = tool->find_input ? tool->find_input(&process->words) : NULL;
    input = input ? input : find_input(tool, &process->words);
    return input && strcmp(input, "-") == 0 ? "stdin" : input;
}

const char *tool_output(const struct process *process) {
    const struct unit_strings *words = &process->words;
    const char *output = NULL;
    const char *joined = NULL;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *next = i + 1 < words->count ? words->items[i + 1] : NULL;
        if (word[0] != '-')
            continue;
        /* gcc compiles a header to an empty assembly file too. */
        if (MATCHES(word, "--output-pch", "--output-pch="))
            return next;
        if (MATCHES(word, "--output-pch=*"))
            return strchr(word, '=') + 1;
        if (strcmp(word, "-o") == 0 || strcmp(word, "--output") == 0)
            output = next;
        else if (MATCHES(word, "--output=*"))
            output = strchr(word, '=') + 1;
        else if (MATCHES(word, "-o?*") &&
                 !MATCHES(word, "-obj*", "-offload*", "-oformat*", "-omagic", "-opt*",
                          "-order_file", "-orphan*", "-oso_prefix", "-out-implib*"))
            joined = word + strlen("-o");
        i += tool_of(process)->values_after(word);
    }
    return output ? output : joined;
}

const struct process *tool_driver_of(const struct process *process) {
    const struct tool *tool = tool_of(process);
    const struct process *parent = process->parent;
    /* Clang's and the assembler can be run by hand. */
    bool has_driver = parent && (tool == &gcc_compiler_tool ||
                                 ((tool->kind == TOOL_COMPILER || tool->kind == TOOL_ASSEMBLER) &&
                                  tool_of(parent)->kind == TOOL_DRIVER));
    return has_driver ? parent : process;
}

const char *tool_language(const struct unit *inside) {
    const char *language = strcmp(inside->tool, "cc1plus") == 0 ? "c++"
                           : strcmp(inside->tool, "cc1") == 0   ? "c"
                                                                : "";
    for (size_t i = 1; i < inside->arguments.count; i++)
        language = strcmp(inside->arguments.items[i - 1], "-x") == 0 ? inside->arguments.items[i]
                                                                     : language;
    return strcmp(language, "c++") == 0 ? "c++" : strcmp(language, "c") == 0 ? "c" : NULL;
}

#include "profile/processes/commands.h"

#include "include/tool_names.h"
#include "profile/util/paths.h"

#define SEPARATORS " \t\n;&|<>()\"'"

static bool is_shell_script(const struct process *process) {
    return process_role(process) == ROLE_SHELL && process->invocation.words.count > 2 &&
           MATCHES(process->invocation.words.items[1], "-c", "-[a-z]c", "-c[a-z]");
}

static void visit_path(const struct process *process, const char *word, size_t size,
                       path_visitor *visit, void *context) {
    AUTO_FREE char *text = xstrndup(word, size);
    AUTO_FREE char *path = size && text[0] != '-' && !MATCHES(text, "/dev/*")
                               ? path_resolve(process->directory, text)
                               : NULL;
    if (path)
        visit(context, path);
}

static void visit_script(const struct process *process, bool only_outputs, path_visitor *visit,
                         void *context) {
    const char *at = process->invocation.words.items[2];
    for (size_t gap, size; (size = strcspn(at + (gap = strspn(at, SEPARATORS)), SEPARATORS));
         at += gap + size) {
        if ((memchr(at, '>', gap) && !memchr(at, '&', gap)) == only_outputs)
            visit_path(process, at + gap, size, visit, context);
    }
}

static void visit_library(const struct process *process, const char *name, path_visitor *visit,
                          void *context) {
    FOR_EACH_ARGUMENT (folder, &process->invocation) {
        bool is_own = folder.kind == ARGUMENT_LIBRARY_FOLDER &&
                      !MATCHES(folder.value, "", "/usr/lib*", "/lib*");
        for (int is_shared = 0; is_own && is_shared < 2; is_shared++) {
            AUTO_FREE char *path =
                concat(folder.value, "/lib", name, is_shared ? ".so" : ".a", NULL);
            visit_path(process, path, strlen(path), visit, context);
        }
    }
}

void commands_visit_inputs(const struct process *process, path_visitor *visit, void *context) {
    const struct string_list *words = &process->invocation.words;
    if (is_shell_script(process)) {
        visit_script(process, false, visit, context);
        return;
    }
    /* Its driver has the same. */
    if (process_role(process) == ROLE_COMPILER && process_driver(process) != process)
        return;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *value = strchr(word, '=');
        word = value ? value + 1 : word;
        if (word[0] == '-' && word[1] == 'l' && process_role(process) == ROLE_LINKER)
            visit_library(process, word + 2, visit, context);
        else if (i == 0 || (strcmp(words->items[i - 1], "-o") != 0 &&
                            strcmp(words->items[i - 1], "-MT") != 0))
            visit_path(process, word, strlen(word), visit, context);
    }
}

static bool writes_archive(const struct process *process) {
    const struct string_list *words = &process->invocation.words;
    return words->count > 2 && process_role(process) == ROLE_ARCHIVER &&
           !strstr(process->tool, "ranlib") && MATCHES(words->items[1], ARCHIVER_WRITES) &&
           !MATCHES(words->items[1], "--*");
}

const char *commands_archive(const struct process *process) {
    return writes_archive(process) ? process->invocation.words.items[2] : NULL;
}

void commands_visit_outputs(const struct process *process, path_visitor *visit, void *context) {
    const struct string_list *words = &process->invocation.words;
    if (is_shell_script(process))
        visit_script(process, true, visit, context);
    bool writes_last =
        MATCHES(process->tool, "cp", "mv", "ln", "install", "*ranlib*") ||
        (words->count > 2 && strcmp(process->tool, "cmake") == 0 &&
         MATCHES(words->items[2], "copy", "copy_if_different", "touch", "create_symlink"));
    bool writes_all = strcmp(process->tool, "touch") == 0;
    size_t first = words->count > 3 && strcmp(words->items[2], "cmake_symlink_library") == 0
                       ? 4
                       : words->count;
    for (size_t i = 1; i < words->count; i++) {
        if (writes_all || i >= first || (writes_last && i + 1 == words->count) ||
            (i == 2 && writes_archive(process)) ||
            (!tool_is_of_c_toolchain(process->invocation.tool) &&
             strcmp(words->items[i - 1], "-o") == 0))
            visit_path(process, words->items[i], strlen(words->items[i]), visit, context);
    }
}

/* After an option, an operand may as well be code, or that option's value. */
const char *commands_script(const struct process *process) {
    const struct string_list *words = &process->invocation.words;
    bool is_interpreter =
        process_role(process) == ROLE_SHELL || process_role(process) == ROLE_INTERPRETER;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(process->tool, "cmake") == 0 && strcmp(words->items[i - 1], "-P") == 0)
            return word;
        if (is_interpreter && word[0] != '-')
            return i == 1 || strcmp(words->items[i - 1], "-m") == 0 ||
                           (MATCHES(word, "*.sh", "*.py", "*.pl", "*.rb", "*.js") &&
                            !strpbrk(word, " \t\n=;"))
                       ? word
                       : NULL;
    }
    return NULL;
}

const char *commands_name(const struct process *process) {
    while (is_shell_script(process) && process->first_child) {
        const struct process *busiest = process->first_child;
        for (const struct process *at = busiest; at; at = at->next_sibling)
            busiest = at->wall_ns > busiest->wall_ns ? at : busiest;
        process = busiest;
    }
    const char *script = commands_script(process);
    return script ? path_last(script) : process_name(process);
}

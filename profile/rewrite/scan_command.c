#include "profile/rewrite/scan_command.h"

#include "profile/replay/commands.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"

/* Those that change what is parsed, and that both compilers know. */
#define LANGUAGE_OPTIONS                                                                          \
    "-m32", "-m64", "-march=*", "-m*sse*", "-m*avx*", "-m*aes", "-m*pclmul", "-m*bmi*", "-m*fma", \
        "-m*popcnt", "-m*f16c", "-f*exceptions", "-frtti", "-fno-rtti", "-f[pP][iI][cCeE]",       \
        "-fvisibility=*", "-pthread", "-f*signed-char", "-nostdinc*", "--target=*", "-target",    \
        "-fms-extensions", "-f*char8_t", "-f*sized-deallocation", "-ffreestanding", "-ansi",      \
        "-ffast-math", "-fno-access-control", "-ftemplate-depth*", "-fconstexpr-depth=*"
#define STANDARD_MACRO "#define __cplusplus "

/* What a compiler does without being told. */
struct defaults {
    bool is_known;
    word_list options;
};

bool scan_command_is_c(const struct step *step) {
    const char *language = step->invocation.language;
    return language ? !strstr(language, "++")
                    : MATCHES(step->source, "*.c") &&
                          !strstr(path_last(step->invocation.words.items[0]), "++");
}

static const char *standard_of(const char *macros) {
    static const struct {
        long least;
        const char *option;
    } standards[] = {{202100, "-std=gnu++2b"}, {201709, "-std=gnu++20"}, {201703, "-std=gnu++17"},
                     {201402, "-std=gnu++14"}, {201103, "-std=gnu++11"}, {1, "-std=gnu++98"}};
    const char *line = strstr(macros, STANDARD_MACRO);
    long value = line ? strtol(line + strlen(STANDARD_MACRO), NULL, 10) : 0;
    for (size_t i = 0; i < COUNT_OF(standards); i++) {
        if (value >= standards[i].least)
            return standards[i].option;
    }
    return NULL;
}

/* Which headers include which depends on the standard, and on the C++ library's version. */
static const word_list *ask_compiler(struct codebase *self, struct map *compilers,
                                     const struct code_unit *unit) {
    const struct step *step = unit->step;
    struct task task = {codebase_view(self, unit), step->folder, step->program, .words = {0}};
    const char *key = VECTOR_PUSH(&task.words, step->invocation.words.items[0]);
    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        if (argument.kind != ARGUMENT_ROOT_FOLDER &&
            !MATCHES(argument.words[0], "-stdlib=*", "--gcc-*=*", "-nostdinc*", "-m32"))
            continue;
        words_add_count(&task.words, argument.words, argument.count);
        key = say(&self->arena, "%s %s %s", key, argument.words[0], argument.value);
    }
    compilers->value_size = sizeof(struct defaults);
    struct defaults *defaults = map_get(compilers, key);
    if (defaults->is_known) {
        free(task.words.items);
        return &defaults->options;
    }
    defaults->is_known = true;
    words_add(&task.words, LIST("-xc++", "-E", "-dM", "-v", "/dev/null"));
    runner_run(self->request->runner, &task, 1);
    AUTO_FREE char *log = task.has_succeeded ? files_read(task.log, NULL) : NULL;
    if (log && standard_of(log))
        VECTOR_PUSH(&defaults->options, standard_of(log));
    const char *list = log ? strstr(log, "#include <...>") : NULL;
    FOR_EACH_LINE (line, list) {
        const char *folder = arena_copy_bytes(&self->arena, line, strcspn(line, "\n"));
        if (line != list && line[0] != ' ')
            break;
        if (MATCHES(folder, " /*/c++/*"))
            words_add(&defaults->options,
                      LIST("-nostdinc++", "-isystem", plan_path(folder + 1, ".")));
    }
    return &defaults->options;
}

/* The driver would look for a precompiled header beside a forced one. */
static void add_argument(struct codebase *self, struct code_unit *unit, word_list *words,
                         struct argument argument) {
    enum argument_kind kind = argument.kind;
    const char *folder = kind == ARGUMENT_INCLUDE_FOLDER || kind == ARGUMENT_SYSTEM_FOLDER
                             ? plan_path(plan_path(unit->step->folder, argument.value), ".")
                             : NULL;
    const char *top = self->request->project->top;
    if (folder)
        VECTOR_PUSH(&unit->folders, folder);
    if (folder && kind == ARGUMENT_SYSTEM_FOLDER && (folder == top || path_is_below(top, folder)))
        words_add(words, LIST("-I", folder));
    else if (kind == ARGUMENT_FORCED_INCLUDE && !MATCHES(argument.words[0], "-imacros*"))
        words_add(words, LIST("-Xclang", "-include", "-Xclang", argument.value));
    else if (folder || kind == ARGUMENT_MACRO || kind == ARGUMENT_STANDARD ||
             kind == ARGUMENT_ROOT_FOLDER || kind == ARGUMENT_OPTIMISATION ||
             kind == ARGUMENT_FORCED_INCLUDE ||
             (MATCHES(argument.words[0], LANGUAGE_OPTIONS) &&
              !MATCHES(argument.words[0], "-f*call-exceptions")))
        words_add_count(words, argument.words, argument.count);
}

word_list scan_command_make(struct codebase *self, struct map *compilers, struct code_unit *unit) {
    const struct step *step = unit->step;
    word_list words = {0};
    /* Some warnings are errors unless they are turned off by name. */
    words_add(&words, LIST(self->scanner.path, scan_command_is_c(step) ? "-xc" : "-xc++", "-w",
                           "-Wno-everything", "-fno-spell-checking", "-ferror-limit=1"));

    const word_list *defaults =
        scan_command_is_c(step) ? NULL : ask_compiler(self, compilers, unit);
    size_t standards = defaults && defaults->count && MATCHES(defaults->items[0], "-std=*");
    if (standards)
        VECTOR_PUSH(&words, defaults->items[0]);
    bool is_forced = false;
    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        bool is_passed = strcmp(argument.words[0], "-Xclang") == 0 && argument.count == 2;
        if (is_passed && is_forced)
            words_add(&words, LIST("-Xclang", "-include", "-Xclang", argument.words[1]));
        else if (!is_passed)
            add_argument(self, unit, &words, argument);
        is_forced = is_passed && strcmp(argument.words[1], "-include") == 0;
    }
    if (defaults)
        words_add_count(&words, defaults->items + standards, defaults->count - standards);
    VECTOR_PUSH(&words, step->source);
    return words;
}

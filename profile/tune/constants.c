#include "profile/tune/constants.h"

#include "profile/tune/commands.h"
#include "profile/util/demangle.h"
#include "profile/util/files.h"

#define MOST_TRIES 3
#define PREAMBLE                                                                                   \
    "template <class T> char (&ccprof_kind(T &))[2]; template <class T> char ccprof_kind(const T " \
    "&);\n"
#define FIRST_QUESTION_LINE 3

static void remove_all(char *text, const char *part) {
    for (char *at; (at = strstr(text, part));)
        memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
}

/* Each question is a line that compiles only for a constant. */
static void probe(struct tune *tune, const struct source *source, const word_list *symbols) {
    const char *questions = PREAMBLE;
    for (size_t i = 0; i < symbols->count; i++) {
        AUTO_FREE char *name = demangle(symbols->items[i]);
        remove_all(name, "(anonymous namespace)::");
        remove_all(name, "[abi:cxx11]");
        questions = SAY("%stypedef char ccprof_%zu[sizeof ccprof_kind(::%s) == 1 ? 1 : -1];\n",
                        questions, i, strpbrk(name, "(<.") ? "ccprof_unnamed" : name);
    }
    /* This one fails, to show that the compiler has come so far. */
    questions = SAY("%stypedef char ccprof_end[-1];\n", questions);
    struct run run = {.command =
                          oldcmd_try_file(tune, source, tune->tree, source->path, questions)};
    replayer_run(&tune->runner, &run, 1);
    AUTO_FREE char *log = run.log ? files_read(run.log, NULL) : NULL;
    if (!log || !strstr(log, SAY(PROBE_STEM ".cpp:%zu:", FIRST_QUESTION_LINE + symbols->count)))
        return;
    for (size_t i = 0; i < symbols->count; i++)
        *(bool *)map_get(&tune->symbols, symbols->items[i]) =
            !strstr(log, SAY(PROBE_STEM ".cpp:%zu:", FIRST_QUESTION_LINE + i));
}

void constants_find(struct tune *tune, const source_list *sources) {
    struct map owners = MAP_OF(size_t);
    VECTOR_FOR_EACH (source, sources) {
        VECTOR_FOR_EACH (print, &(*source)->plain->prints) {
            if (print->kind == PRINT_STATE && !assembly_is_library(print->name))
                ++*(size_t *)map_get(&owners, print->name);
        }
    }
    for (size_t i = 0, probes = 0; i < sources->count && probes < MOST_TRIES; i++) {
        const struct source *source = sources->items[i];
        word_list symbols = {0};
        VECTOR_FOR_EACH (print, &source->plain->prints) {
            size_t *count = print->kind == PRINT_STATE ? map_find(&owners, print->name) : NULL;
            if (count && *count > 1 && source->is_cxx && !source->plain->start_up_call) {
                VECTOR_PUSH(&symbols, print->name);
                *count = 0;
            }
        }
        if (symbols.count)
            probe(tune, source, &symbols);
        probes += symbols.count > 0;
        free(symbols.items);
    }
    map_free(&owners);
    VECTOR_FOR_EACH (source, &tune->sources) {
        for (size_t i = 0; (*source)->plain && i < (*source)->plain->prints.count; i++) {
            struct print *print = &(*source)->plain->prints.items[i];
            if (print->kind == PRINT_STATE && *(bool *)map_get(&tune->symbols, print->name))
                print->kind = PRINT_LOCAL;
        }
    }
}

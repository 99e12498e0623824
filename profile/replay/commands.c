#include "profile/replay/commands.h"

#include "profile/util/prose.h"

/* libstdc++ before 13 has each unit that includes <iostream> start the streams. As the declaration
 * of a function, that object has no initialiser to stand in the way; prove/ checks their start by
 * itself. */
#define NO_STREAM_STARTER "-D__ioinit=__ioinit()"
#define THROWS_MODULE "libccprof-throws.so"

word_list commands_flags(const struct step *step) {
    word_list words = {0};
    VECTOR_PUSH(&words, step->invocation.words.items[0]);
    bool links = !invocation_only_compiles(&step->invocation);
    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        enum argument_kind kind = argument.kind;
        bool is_links = kind == ARGUMENT_LINKING || kind == ARGUMENT_LINKER ||
                        kind == ARGUMENT_LIBRARY || kind == ARGUMENT_LIBRARY_FOLDER;
        if (kind != ARGUMENT_OPERAND && kind != ARGUMENT_OUTPUT && kind != ARGUMENT_COMPILE_ONLY &&
            kind != ARGUMENT_ASSEMBLY_ONLY && kind != ARGUMENT_DEPENDENCY_FILE &&
            !(links && is_links))
            words_add_count(&words, argument.words, argument.count);
    }
    return words;
}

/* The same code, in pieces that can be told apart. */
static void add_sectioning(word_list *words, const struct step *step) {
    words_add(words, LIST("-w", "-g0", "-fno-lto", "-ffunction-sections", "-fdata-sections",
                          "-Wa,-L", NO_STREAM_STARTER, "-frandom-seed=0"));
    if (step_is_by_clang(step))
        words_add(words, LIST("-fno-whole-program-vtables", "-Qunused-arguments"));
    else
        words_add(words, LIST("-fmerge-constants", "-fno-section-anchors"));
}

/* No optimiser runs, and nothing may depend on whether a function or a variable is defined in the
 * same unit, as it would in position-independent code. The headers still see the macros of an
 * optimised build, and the sizes that only the optimiser would work out show how they were asked
 * for. */
static void add_front_end(word_list *words, const struct step *step) {
    const char *level = invocation_last(&step->invocation, ARGUMENT_OPTIMISATION).words
                            ? invocation_last(&step->invocation, ARGUMENT_OPTIMISATION).value
                            : "0";
    words_add(words,
              LIST("-O0", "-g1", "-fno-pic", "-fno-pie", "-D__PIC__=2", "-fvisibility=default",
                   "-fno-visibility-inlines-hidden", "-ftls-model=local-exec"));
    if (strcmp(level, "0") != 0)
        words_add(
            words,
            LIST(
                "-D__OPTIMIZE__", "-U__NO_INLINE__",
                "-D__builtin_object_size(p,t)=(__builtin_object_size(p,t)-2-(t))",
                "-D__builtin_dynamic_object_size(p,t)=(__builtin_dynamic_object_size(p,t)-6-(t))"));
    if (MATCHES(level, "[sz]"))
        VECTOR_PUSH(words, "-D__OPTIMIZE_SIZE__");
    /* GCC otherwise notes that a function which it has seen cannot throw, or needs no aligned
     * stack. */
    if (!step_is_by_clang(step))
        words_add(words, LIST("-fnon-call-exceptions", "-fno-ipa-stack-alignment"));
}

const char *commands_source(const struct step *step) {
    FOR_EACH_ARGUMENT (argument, &step->invocation) {
        if (argument.kind == ARGUMENT_OPERAND &&
            plan_path(step->folder, argument.value) == step->source)
            return argument.value;
    }
    return step->source;
}

static void make_compile(struct runner *runner, struct task *task, const struct step *step,
                         enum level level, const char *output) {
    const struct string_list *own = &step->invocation.words;
    bool is_as_written = level == LEVEL_REAL && output == step->output;
    word_list flags = commands_flags(step);
    VECTOR_PUSH(&task->words, own->items[0]);
    if (!task->view->confinement.is_mounted)
        VECTOR_PUSH(&task->words, say(&runner->arena, "-ffile-prefix-map=%s=", task->view->store));
    words_add_count(&task->words, (is_as_written ? own->items : flags.items) + 1,
                    (is_as_written ? own->count : flags.count) - 1);
    free(flags.items);
    if (is_as_written)
        return;
    if (level != LEVEL_REAL)
        add_sectioning(&task->words, step);
    if (level >= LEVEL_FRONT_END)
        add_front_end(&task->words, step);
    words_add(&task->words,
              LIST(level == LEVEL_TEXT ? "-E" : "-c", commands_source(step), "-o", output));
    const char **variables = arena_allocate(&runner->arena, 3 * sizeof *variables);
    variables[0] = level == LEVEL_REAL ? NULL : "SOURCE_DATE_EPOCH=0";
    AUTO_FREE char *library = realpath(runner->library, NULL);
    if (library && level == LEVEL_FRONT_END && step_is_by_clang(step))
        variables[1] = say(&runner->arena, "LD_PRELOAD=%.*s" THROWS_MODULE,
                           (int)(path_last(library) - library), library);
    task->variables = variables;
}

struct task commands_task(struct runner *runner, struct view *view, const struct step *step,
                          enum level level, const char *output) {
    struct task task = {view, step->folder, step->program, .words = {0}};
    if (step->kind == STEP_COMPILE) {
        make_compile(runner, &task, step, level, output);
    } else if (step->kind == STEP_LINK) {
        words_add_count(&task.words, step->invocation.words.items, step->invocation.words.count);
    } else {
        words_add(&task.words, LIST(step->invocation.words.items[0], "qcs", output));
        words_add_count(&task.words, step->inputs.items, step->inputs.count);
    }
    return task;
}

void commands_use_farm(struct task *task, const struct step *step, enum level level) {
    if (!step->farm || step->precompiled || step_precompiles(step) || level == LEVEL_TEXT ||
        (level == LEVEL_FRONT_END && step_is_by_clang(step)))
        return;
    word_list words = {0};
    VECTOR_PUSH(&words, step->farm);
    words_add_count(&words, task->words.items, task->words.count);
    free(task->words.items);
    task->words = words;
    task->program = NULL;
    task->may_use_farm = true;
}

/* A reproducer of a compile by clang or GCC: its preprocessed source, and the flags that still act.
 */
#include "profile/reproduce/ir.h"
#include "profile/toolchain/compilers.h"
#include "profile/toolchain/syntax.h"

/* What a precompiled header stood for is included as text. */
static word_list without_precompiled(const word_list *flags) {
    word_list kept = {0};
    for (size_t i = 0; i < flags->count; i++) {
        bool is_passed = strcmp(flags->items[i], "-Xclang") == 0 && i + 1 < flags->count;
        if (strcmp(flags->items[i + is_passed], "-include-pch") == 0)
            i += is_passed ? 3 : 1;
        else
            VECTOR_PUSH(&kept, flags->items[i]);
    }
    return kept;
}

static void keep_acting_flags(struct reproducer *self, const word_list *flags,
                              const struct tool *driver) {
    bool keeps_warnings = strcmp(self->subject->row.name, WARNING_ANALYSES) == 0;
    for (size_t i = 1; i < flags->count; i++) {
        const char *flag = flags->items[i];
        size_t end = i + 1 + driver->syntax->values_after(flag);
        if (strcmp(flag, "-Xclang") == 0 && end <= flags->count &&
            strcmp(flags->items[i + 1], "-include") == 0)
            end += 2;
        else if (!MATCHES(flag, "-[DUIx]*", "-i*", "--include*", "-nostd*", "--sysroot*",
                          "-stdlib=*", "-f*-prefix-map=*", "-fpch-*", "-pipe", "-pthread",
                          "-Werror*", "-Wp,*") &&
                 (keeps_warnings || !MATCHES(flag, "-W", "-W?[!,]*", "-pedantic*")))
            for (size_t at = i; at < end && at < flags->count; at++)
                VECTOR_PUSH(&self->flags, flags->items[at]);
        i = end - 1;
    }
    /* The expansions of macros raise warnings that their uses did not. */
    words_add(&self->flags, keeps_warnings ? LIST("-c") : LIST("-w", "-c"));
}

static void write_ir(struct reproducer *self) {
    struct tune *tune = self->tune;
    const char *module = replayer_path(&tune->runner, ".ll");
    struct command_line command = {self->folder, self->program, {0}};
    VECTOR_PUSH(&command.words, self->program_name);
    VECTOR_FOR_EACH (flag, &self->flags)
        VECTOR_PUSH(&command.words, *flag);
    words_add(&command.words, LIST("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                                   self->input, "-o", module));
    if (!reproducer_run(self, command, NULL))
        ir_keep(self, module, "version ");
}

const char *c_family_write(struct reproducer *self) {
    struct tune *tune = self->tune;
    const struct source *source = NULL;
    VECTOR_FOR_EACH (item, &tune->sources)
        source = (*item)->unit == self->unit ? *item : source;
    if (!source || !source->spelt || !source->has_language)
        return "it is no compile of a C or C++ file by a driver of clang or GCC";
    const char *problem = source->left_out && source->left_out[0]
                              ? source->left_out
                              : sources_find_change(tune, source);
    if (problem)
        return problem;
    self->program = source->program ? source->program : source->flags.items[0];
    self->program_name = source->flags.items[0];
    self->input = source->is_cxx ? "source.ii" : "source.i";
    struct command_line command = {source->folder, source->program,
                                   without_precompiled(&source->flags)};
    keep_acting_flags(self, &command.words, source->is_clang ? &clang_tool : &gcc_tool);
    words_add(&command.words,
              LIST("-E", source->spelt, "-o", SAY("%s/%s", self->folder, self->input)));
    problem = reproducer_run(self, command, NULL);
    command.words = (word_list){0};
    words_add(&command.words, LIST(self->program_name, "--version"));
    const char *lack = reproducer_run(self, command, &self->version);
    if (!problem && !lack && source->is_clang && ir_is_wanted(self))
        write_ir(self);
    return problem ? problem : lack;
}

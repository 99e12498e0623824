/* A reproducer of a compile by clang or GCC: its preprocessed source, and the flags that still act.
 */
#include "profile/replay/commands.h"
#include "profile/replay/reach.h"
#include "profile/reproduce/ir.h"
#include "profile/toolchain/syntax.h"
#include "profile/util/files.h"
#include <unistd.h>

/* Without what only reports on the compile. What a precompiled header stood for is included as
 * text. */
static word_list flags_for_text(const struct step *step) {
    word_list flags = commands_flags(step);
    word_list kept = {0};
    const struct tool *driver = step->invocation.tool;
    for (size_t i = 0, count; i < flags.count; i += count) {
        const char *flag = flags.items[i];
        bool is_passed = strcmp(flag, "-Xclang") == 0 && i + 1 < flags.count;
        enum argument_kind kind =
            i ? invocation_kind_of(driver, flags.items[i + is_passed]) : ARGUMENT_OTHER;
        count =
            is_passed && kind == ARGUMENT_PRECOMPILED ? 4 : 1 + driver->syntax->values_after(flag);
        if (kind != ARGUMENT_PRECOMPILED && kind != ARGUMENT_SIDE_OUTPUT &&
            kind != ARGUMENT_DISPLAY && kind != ARGUMENT_LINKING && kind != ARGUMENT_LINKER &&
            kind != ARGUMENT_LIBRARY && kind != ARGUMENT_LIBRARY_FOLDER &&
            !MATCHES(flag, "-fdiagnostics-*", "-dumpdir", "-dumpbase*"))
            words_add_count(&kept, flags.items + i,
                            i + count < flags.count ? count : flags.count - i);
    }
    free(flags.items);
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
    const char *module = runner_path(self->runner, ".ll");
    struct task command = {.folder = self->folder, .program = self->program};
    VECTOR_PUSH(&command.words, self->program_name);
    VECTOR_FOR_EACH (flag, &self->flags)
        VECTOR_PUSH(&command.words, *flag);
    words_add(&command.words, LIST("-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                                   self->input, "-o", module));
    if (!reproducer_run(self, command, NULL))
        ir_keep(self, module, "version ");
}

/* What is no longer as the compile found it, in words; or NULL. */
static const char *find_change(struct reproducer *self, const struct step *step) {
    struct arena *arena = self->arena;
    if (step->program && access(step->program, X_OK) < 0)
        return say(arena, "its compiler %s is gone", quote(arena, step->program));
    if (step->program && files_changed_at(step->program) > step->start_epoch_ns)
        return say(arena, "its compiler %s has changed since the recording",
                   quote(arena, step->program));
    const char *path = reach_changed_read(self->recorded, step);
    return path ? say(arena, "%s has %s since the recording",
                      quote(arena, path_below(self->recorded->build.directory, path)),
                      files_exist(path, "") ? "changed" : "gone")
                : NULL;
}

const char *c_family_write(struct reproducer *self) {
    const struct step *step = plan_compile_of(self->recorded, self->unit);
    if (!step->invocation.tool->compiler || !self->language || !MATCHES(self->language, "c", "c++"))
        return "it is no compile of a C or C++ file by a driver of clang or GCC";
    const char *problem = step->refusal ? step->refusal : find_change(self, step);
    if (problem)
        return problem;
    self->program_name = step->invocation.words.items[0];
    self->program = step->program ? step->program : self->program_name;
    self->input = strcmp(self->language, "c++") == 0 ? "source.ii" : "source.i";
    struct task command = {NULL, step->folder, step->program, .words = flags_for_text(step)};
    keep_acting_flags(self, &command.words, step->invocation.tool);
    words_add(&command.words, LIST("-E", commands_source(step), "-o",
                                   say(self->arena, "%s/%s", self->folder, self->input)));
    problem = reproducer_run(self, command, NULL);
    command.words = (word_list){0};
    words_add(&command.words, LIST(self->program_name, "--version"));
    const char *lack = reproducer_run(self, command, &self->version);
    if (!problem && !lack && step_is_by_clang(step) && ir_is_wanted(self))
        write_ir(self);
    return problem ? problem : lack;
}

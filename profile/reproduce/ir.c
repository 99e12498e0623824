#include "profile/reproduce/ir.h"

#include "profile/util/files.h"

#define FUNCTION_FILE "function.ll"
#define MODULE_FILE "module.ll"

bool ir_is_wanted(const struct reproducer *self) {
    return self->symbol || self->subject->kind == COST_PASS ||
           (cost_is_compiler_function(self->subject->kind) &&
            strncmp(self->subject->row.name, "llvm::", strlen("llvm::")) == 0);
}

/* With what it calls, since the cost may come from inlining that. */
static bool extract(struct reproducer *self, const char *tool, const char *module) {
    struct arena *arena = self->arena;
    struct task command = {.folder = self->folder};
    words_add(&command.words,
              LIST(tool, "-S", "--recursive", "--keep-const-init",
                   say(arena, "--func=%s", self->symbol), module, "-o", FUNCTION_FILE));
    return !reproducer_run(self, command, NULL);
}

void ir_keep(struct reproducer *self, const char *module, const char *version_label) {
    struct arena *arena = self->arena;
    const char *llvm = strstr(self->version, version_label);
    llvm = llvm ? llvm + strlen(version_label) : "";
    llvm = say(arena, "%.*s", (int)strspn(llvm, "0123456789"), llvm);
    /* Another version's may write what this compiler cannot read. */
    const char *beside = say(arena, "%.*sllvm-extract",
                             (int)(path_last(self->program) - self->program), self->program);
    if (self->symbol && (extract(self, say(arena, "llvm-extract-%s", llvm), module) ||
                         extract(self, beside, module))) {
        self->ir = FUNCTION_FILE;
        self->ir_note = say(arena, "%s and what it calls, as they reach the optimiser",
                            quote(arena, self->symbol));
        return;
    }
    size_t size;
    AUTO_FREE char *text = files_read(module, &size);
    self->ir = text && files_write(say(arena, "%s/" MODULE_FILE, self->folder), text, size)
                   ? MODULE_FILE
                   : NULL;
    self->ir_note =
        say(arena, "the whole module, as it reaches the optimiser%s",
            self->symbol
                ? say(arena, "; with `llvm-extract-%s` installed, the function is cut out", llvm)
                : "");
}

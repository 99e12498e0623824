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
    struct tune *tune = self->tune;
    struct command_line command = {self->folder, NULL, {0}};
    words_add(&command.words, LIST(tool, "-S", "--recursive", "--keep-const-init",
                                   SAY("--func=%s", self->symbol), module, "-o", FUNCTION_FILE));
    return !reproducer_run(self, command, NULL);
}

void ir_keep(struct reproducer *self, const char *module, const char *version_label) {
    struct tune *tune = self->tune;
    const char *llvm = strstr(self->version, version_label);
    llvm = llvm ? llvm + strlen(version_label) : "";
    llvm = SAY("%.*s", (int)strspn(llvm, "0123456789"), llvm);
    /* Another version's may write what this compiler cannot read. */
    const char *beside =
        SAY("%.*sllvm-extract", (int)(path_last(self->program) - self->program), self->program);
    if (self->symbol &&
        (extract(self, SAY("llvm-extract-%s", llvm), module) || extract(self, beside, module))) {
        self->ir = FUNCTION_FILE;
        self->ir_note =
            SAY("%s and what it calls, as they reach the optimiser", QUOTE(self->symbol));
        return;
    }
    size_t size;
    AUTO_FREE char *text = files_read(module, &size);
    self->ir =
        text && files_write(SAY("%s/" MODULE_FILE, self->folder), text, size) ? MODULE_FILE : NULL;
    self->ir_note =
        SAY("the whole module, as it reaches the optimiser%s",
            self->symbol ? SAY("; with `llvm-extract-%s` installed, the function is cut out", llvm)
                         : "");
}

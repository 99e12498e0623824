/* A reproducer of a crate: its sources, and the compiled crates that it needs. */
#include "profile/reproduce/ir.h"
#include "profile/util/files.h"

#include <errno.h>
#include <sys/stat.h>

struct copier {
    struct reproducer *self;
    const char *folder; /* Where rustc ran. */
    const char *problem;
    word_list command; /* As it was, without its outputs. */
    const char *root;
};

/* Returns the file's path in the reproducer. */
static const char *copy(struct copier *copier, const char *path, const char *to) {
    struct arena *arena = copier->self->arena;
    AUTO_FREE char *from = path_resolve(copier->folder, path);
    to = to ? say(arena, "%s/%s", to, path_last(from))
            : say(arena, "crate/%s",
                  path_below(copier->folder, from) + !path_is_below(copier->folder, from));
    struct stat status;
    size_t size;
    AUTO_FREE char *bytes = stat(from, &status) == 0 ? files_read(from, &size) : NULL;
    const char *problem = NULL;
    if (!bytes || !files_write(say(arena, "%s/%s", copier->self->folder, to), bytes, size))
        problem = say(arena, "%s cannot be copied: %s", quote(arena, from), strerror(errno));
    else if ((uint64_t)status.st_mtim.tv_sec >
             copier->self->unit->process->end_epoch_ns / 1000000000U)
        problem = say(arena, "%s has changed since the recording", quote(arena, from));
    copier->problem = copier->problem ? copier->problem : problem;
    return to;
}

/* A crate needs those that its dependencies need, and which they are only their metadata says. */
static void copy_search_folder(struct copier *copier, const char *folder) {
    VECTOR_FOR_EACH (unit, &copier->self->recorded->build.units) {
        const struct process *process = (*unit)->process;
        for (size_t i = 1; process->start_ns < copier->self->unit->process->start_ns &&
                           i < process->invocation.words.count;
             i++) {
            const char *path = strchr(process->invocation.words.items[i], '=');
            if (path && strcmp(process->invocation.words.items[i - 1], "--extern") == 0 &&
                path_is_below(folder, path + 1))
                copy(copier, path + 1, "deps");
        }
    }
}

static void take_option(struct copier *copier, const char *option, const char *value) {
    struct reproducer *self = copier->self;
    struct arena *arena = self->arena;
    bool is_setting = MATCHES(option, "-C", "--codegen");
    if (MATCHES(option, "-o", "--out-dir", "--emit", "--error-format", "--json", "--color",
                "--diagnostic-width") ||
        (is_setting && MATCHES(value, "incremental=*", "extra-filename=*", "save-temps*", "link*")))
        return;
    words_add(&copier->command, LIST(option, value));
    const char *path = strchr(value, '=');
    if (strcmp(option, "--extern") == 0 && path)
        words_add(&self->flags, LIST(option, say(arena, "%.*s=%s", (int)(path - value), value,
                                                 copy(copier, path + 1, "deps"))));
    else if (strcmp(option, "-L") == 0 && MATCHES(value, "dependency=*"))
        copy_search_folder(copier, path + 1);
    else if (!MATCHES(option, "-[LlWADF]", "--check-cfg", "--warn", "--allow", "--deny", "--forbid",
                      "--cap-lints", "--remap-path-prefix"))
        words_add(&self->flags, LIST(option, value));
}

static void read_command(struct copier *copier, const struct string_list *words) {
    struct arena *arena = copier->self->arena;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *equals = strchr(word, '=');
        if (word[0] != '-') {
            copier->root = word;
        } else if (MATCHES(word, "-[Ogv]", "--test", "--verbose")) {
            VECTOR_PUSH(&copier->command, word);
            VECTOR_PUSH(&copier->self->flags, word);
        } else if (word[1] != '-' && word[1] && word[2]) {
            take_option(copier, say(arena, "%.2s", word), word + 2);
        } else if (equals) {
            take_option(copier, say(arena, "%.*s", (int)(equals - word), word), equals + 1);
        } else if (i + 1 < words->count) {
            take_option(copier, word, words->items[++i]);
        }
    }
}

static const char *run_rustc(struct copier *copier, const char *const *more) {
    struct task command = {.folder = copier->folder};
    VECTOR_PUSH(&command.words, "env");
    VECTOR_FOR_EACH (variable, &copier->self->variables)
        VECTOR_PUSH(&command.words, *variable);
    VECTOR_PUSH(&command.words, copier->self->program);
    VECTOR_FOR_EACH (word, &copier->command)
        VECTOR_PUSH(&command.words, *word);
    words_add(&command.words, more);
    return reproducer_run(copier->self, command, NULL);
}

/* rustc lists each source on a line of its own, before a colon, with its spaces escaped. */
static void copy_sources(struct copier *copier) {
    struct arena *arena = copier->self->arena;
    const char *list = runner_path(copier->self->runner, ".d");
    const char *problem =
        run_rustc(copier, LIST(say(arena, "--emit=dep-info=%s", list), copier->root));
    copier->problem = copier->problem ? copier->problem : problem;
    AUTO_FREE char *text = files_read(list, NULL);
    FOR_EACH_LINE (line, text) {
        AUTO_FREE char *path = xstrndup(line, strcspn(line, "\n"));
        if (!has_suffix(path, ":") || path[0] == '#')
            continue;
        path[strlen(path) - 1] = '\0';
        for (char *at = path; (at = strstr(at, "\\ "));)
            memmove(at, at + 1, strlen(at));
        copy(copier, path, NULL);
    }
}

const char *crate_write(struct reproducer *self) {
    struct arena *arena = self->arena;
    const struct build_unit *unit = self->unit;
    const struct process *process = unit->process;
    struct copier copier = {self, process->directory, .root = NULL};
    self->program = process->program[0] ? process->program : process->invocation.words.items[0];
    self->program_name = "rustc";
    if (unit->package[0])
        words_add(&self->variables, LIST(say(arena, "CARGO_PKG_NAME=%s", unit->name),
                                         say(arena, "CARGO_CRATE_NAME=%s", unit->name),
                                         say(arena, "CARGO_PKG_VERSION=%s", unit->crate_version),
                                         say(arena, "CARGO_MANIFEST_DIR=%s", unit->package)));
    read_command(&copier, &process->invocation.words);
    if (!copier.root || strcmp(copier.root, "-") == 0) {
        free(copier.command.items);
        return "its source is no file";
    }
    words_add(&self->flags, LIST("-L", "dependency=deps", "--cap-lints", "allow",
                                 unit->backend_ns ? "--emit=obj" : "--emit=metadata"));
    self->input = copy(&copier, copier.root, NULL);
    copy_sources(&copier);
    struct task command = {.folder = process->directory};
    words_add(&command.words, LIST(self->program, "-vV"));
    const char *lack = reproducer_run(self, command, &self->version);
    const char *module = runner_path(self->runner, ".ll");
    if (!copier.problem && !lack && ir_is_wanted(self) &&
        !run_rustc(&copier, LIST(say(arena, "--emit=llvm-ir=%s", module), "-Cno-prepopulate-passes",
                                 "-Ccodegen-units=1", copier.root)))
        ir_keep(self, module, "LLVM version: ");
    free(copier.command.items);
    return copier.problem ? copier.problem : lack;
}

/* A reproducer's scripts, and its summary. */
#include "profile/query/report.h"
#include "profile/query/why_selection.h"
#include "profile/reproduce/reproducer.h"
#include "profile/util/embed.h"
#include "profile/util/files.h"
#include "profile/util/shell.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

/* A cost has come back if it is at least this part of what it was. */
#define CAME_BACK 2
/* A reduction may leave this part of it. The other machine may be faster, too. */
#define STILL_THERE 3

EMBED(interesting_script, "profile/reproduce/interesting.sh");

static const char *for_shell(struct arena *arena, const char *const *words, size_t count) {
    AUTO_FREE char *text =
        shell_command(&(struct string_list){(const char **)words, count}, SIZE_MAX);
    return arena_copy(arena, text);
}

#define WORD(word) for_shell(arena, LIST(word), 1)

static const char *put(const struct reproducer *self, const char *name, const char *text) {
    struct arena *arena = self->arena;
    const char *path = say(arena, "%s/%s", self->folder, name);
    return files_write(path, text, strlen(text)) &&
                   (!has_suffix(name, ".sh") || chmod(path, 0755) == 0)
               ? NULL
               : say(arena, "%s: cannot write: %s", path, strerror(errno));
}

const char *scripts_write_run(struct reproducer *self) {
    struct arena *arena = self->arena;
    const char *variables = for_shell(arena, self->variables.items, self->variables.count);
    return put(self, "run.sh",
               say(arena,
                   "#!/bin/sh\n"
                   "# Compiles the input beside it, or the file that is given. COMPILER names "
                   "another compiler.\n"
                   "input=%s\n"
                   "case ${1-} in '') ;; /*) input=$1 ;; *) input=$PWD/$1 ;; esac\n"
                   "compiler=%s\n"
                   "command -v \"$compiler\" >/dev/null || compiler=%s\n"
                   "cd \"$(dirname \"$0\")\" && scratch=$(mktemp -d) || exit\n"
                   "trap 'rm -rf \"$scratch\"' EXIT\n"
                   "%s%s%s\"${COMPILER:-$compiler}\" %s \"$input\" -o \"$scratch/out\"\n",
                   WORD(self->input), WORD(self->program), WORD(path_last(self->program_name)),
                   variables[0] ? "env " : "", variables, variables[0] ? " " : "",
                   for_shell(arena, self->flags.items, self->flags.count)));
}

static const char *judge(const struct reproducer *self, uint64_t ns) {
    struct arena *arena = self->arena;
    return say(arena, "%s: %s, to %s in the build",
               ns >= self->recorded_ns / CAME_BACK ? "came back" : "did not come back",
               quantity_time(ns).text, quantity_time(self->recorded_ns).text);
}

const char *scripts_outcome(const struct reproducer *self) {
    struct arena *arena = self->arena;
    bool has_lost_name = self->is_whole_unit && self->subject->kind != COST_UNIT &&
                         self->subject->kind != COST_CRATE;
    const char *ir =
        self->ir && !build_unit_is_crate(self->unit)
            ? say(arena, " From `%s` it %s.", self->ir, judge(self, self->replayed_ir_ns))
        : self->ir ? say(arena, " `%s` was not run.", self->ir)
                   : "";
    return say(
        arena, "%sThe cost%s %s.%s",
        has_lost_name
            ? "Preprocessing does the work of headers and macros, and takes their names away. "
            : "",
        has_lost_name ? " of the whole unit" : "", judge(self, self->replayed_ns), ir);
}

/* The subject's section, and its name as the JSON there has it; or empty texts. */
static const char *describe_subject(const struct reproducer *self) {
    struct arena *arena = self->arena;
    const char *key = self->subject->kind == COST_SAMPLED ? "samples" : NULL;
    for (const struct section *section = sections; section < sections + section_count; section++)
        key = !section->fill && section->kind == self->subject->kind ? section->key : key;
    json_t *name = must(json_string(self->subject->row.name));
    AUTO_FREE char *text = must(json_dumps(name, JSON_ENCODE_ANY));
    json_decref(name);
    bool is_named = key && !self->is_whole_unit && self->replayed_ns;
    return say(arena, "section=%s\nname=%s\n", is_named ? key : "", WORD(is_named ? text : ""));
}

static uint64_t least_ms(const struct reproducer *self, uint64_t ns) {
    uint64_t ms = (ns ? ns : self->recorded_ns) / STILL_THERE / 1000000;
    return ms ? ms : 1;
}

static const char *indented(struct arena *arena, const char *text) {
    const char *block = "";
    FOR_EACH_LINE (line, text)
        block = say(arena, "%s    %.*s\n", block, (int)strcspn(line, "\n"), line);
    return block;
}

static const char *summary_of(const struct reproducer *self) {
    struct arena *arena = self->arena;
    bool is_crate = build_unit_is_crate(self->unit);
    return say(arena,
               "# Slow to compile: %s %s\n\n"
               "It is from %s, which takes %s in all. %s\n\n"
               "The compiler, as in `version.txt`:\n\n%s\n"
               "The flags:\n\n%s\n"
               "| File | Holds |\n| --- | --- |\n"
               "| `run.sh` | The command. `COMPILER=PATH ./run.sh` tries another compiler. |\n"
               "| %s |\n%s"
               "| `interesting.sh` | A test for `cvise ./interesting.sh %s`%s. `LEAST_MS` sets its "
               "threshold. |\n\n"
               "**This folder holds source code. Read it before you share it.**\n",
               self->subject->kind == COST_UNIT ? "unit" : selection_kind_word(self->subject->kind),
               quote(arena, self->subject->row.name), quote(arena, self->unit->title),
               quantity_time(self->unit->busy_ns).text, scripts_outcome(self),
               indented(arena, self->version),
               indented(arena, for_shell(arena, self->flags.items, self->flags.count)),
               is_crate ? "`crate/`, `deps/` | The sources, and the crates that they need, which "
                          "only this rustc can read."
                        : say(arena, "`%s` | The preprocessed source.", self->input),
               self->ir ? say(arena, "| `%s` | LLVM IR: %s. |\n", self->ir, self->ir_note) : "",
               is_crate ? "FILE" : self->input,
               self->ir && !is_crate
                   ? say(arena, " and `llvm-reduce --test=./interesting.sh %s`", self->ir)
                   : "");
}

const char *scripts_write_rest(struct reproducer *self) {
    struct arena *arena = self->arena;
    word_list options = culprit_options(self);
    const char *script =
        say(arena,
            "#!/usr/bin/env bash\ninput=%s\n%soptions=(%s)\nleast_ms=%" PRIu64
            "\nleast_ir_ms=%" PRIu64 "\n%s",
            WORD(self->input), describe_subject(self),
            for_shell(arena, options.items, options.count), least_ms(self, self->replayed_ns),
            least_ms(self, self->replayed_ir_ns), strchr(interesting_script, '\n'));
    free(options.items);
    const char *problem = put(self, "interesting.sh", script);
    problem = problem ? problem : put(self, "version.txt", self->version);
    return problem ? problem : put(self, "README.md", summary_of(self));
}

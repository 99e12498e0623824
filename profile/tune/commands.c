#include "profile/tune/commands.h"

#include "profile/util/files.h"

#include <unistd.h>

/* A path as it is in the tree, if that has it. */
static const char *mirrored(struct tune *tune, const char *tree, const char *path) {
    const char *within = tree && path[0] == '/' ? SAY("%s%s", tree, path) : NULL;
    return within && access(within, F_OK) == 0 ? within : path;
}

static const char *whole_path(struct tune *tune, const struct source *source) {
    return source->spelt[0] == '/' ? source->spelt : SAY("%s/%s", source->folder, source->spelt);
}

const char *oldcmd_batch_text(struct tune *tune, const struct compile *batch, const char *tree) {
    const char *text = "";
    VECTOR_FOR_EACH (member, &batch->members)
        text = SAY("%s#include \"%s\"\n", text, mirrored(tune, tree, whole_path(tune, *member)));
    return text;
}

/* As in CMake, what it includes raises no warnings. */
const char *oldcmd_header_text(struct tune *tune, const struct precompiled *precompiled,
                               const char *tree) {
    const char *text = "#pragma GCC system_header\n";
    VECTOR_FOR_EACH (header, &precompiled->headers)
        text = **header == '<' ? SAY("%s#include %s\n", text, *header)
                               : SAY("%s#include \"%s\"\n", text, mirrored(tune, tree, *header));
    return text;
}

const char *oldcmd_file_map(struct tune *tune, const struct source *source, const char *tree) {
    return source->spelt[0] == '/'
               ? NULL
               : SAY("-fmacro-prefix-map=%s%s/=", tree ? tree : "", source->folder);
}

/* These two are as CMake has them. */
void oldcmd_add_making(word_list *words, const struct source *source, const char *header,
                       const char *input) {
    if (source->is_clang)
        words_add(words, LIST("-fpch-instantiate-templates", "-Xclang", "-emit-pch", "-Xclang",
                              "-include", "-Xclang", header));
    else
        words_add(words, LIST("-include", header));
    words_add(words, LIST("-x", source->is_cxx ? "c++-header" : "c-header", "-c", input));
}

void oldcmd_add_using(struct tune *tune, word_list *words, const struct source *source,
                      const char *header) {
    if (source->is_clang)
        words_add(words, LIST("-Xclang", "-include-pch", "-Xclang", SAY("%s.pch", header),
                              "-Xclang", "-include", "-Xclang", header));
    else
        words_add(words, LIST("-Winvalid-pch", "-include", header));
}

static struct command_line begin(struct tune *tune, const struct source *source, const char *tree,
                                 enum purpose purpose, bool has_whole_paths) {
    struct command_line command = {mirrored(tune, tree, source->folder), source->program, {0}};
    VECTOR_FOR_EACH (flag, &source->flags) {
        const char *path = MATCHES(*flag, "/*", "-I/*", "-i[sqd]*/*") && flag > source->flags.items
                               ? strchr(*flag, '/')
                               : NULL;
        if (purpose == PURPOSE_BUILD ||
            !MATCHES(*flag, "-flto*", "-fwhole-program-vtables", "-gsplit-dwarf*"))
            VECTOR_PUSH(&command.words, path && tree ? SAY("%.*s%s", (int)(path - *flag), *flag,
                                                           mirrored(tune, tree, path))
                                                     : *flag);
    }
    if (tree)
        VECTOR_PUSH(&command.words, SAY("-fmacro-prefix-map=%s=", tree));
    if (has_whole_paths && oldcmd_file_map(tune, source, tree))
        VECTOR_PUSH(&command.words, oldcmd_file_map(tune, source, tree));
    /* Fortified headers complain without an optimiser, and other warnings show in the real compile.
     */
    if (purpose == PURPOSE_CHECK)
        words_add(&command.words, LIST("-O0", "-g0", "-fno-verbose-asm", "-Wno-error"));
    return command;
}

static const char *scratch_file(struct tune *tune, const char *suffix, const char *text) {
    const char *path = replayer_path(&tune->runner, suffix);
    if (!files_write(path, text, strlen(text)))
        tune->runner.stop = "the scratch folder cannot be written";
    return path;
}

static const char *suffix_of(const struct source *source) {
    return source->is_cxx ? ".cpp" : ".c";
}

struct command_line oldcmd_compile(struct tune *tune, const struct compile *compile,
                                   enum purpose purpose, const char *output) {
    const struct source *source = compile->members.items[0];
    bool is_batch = compile->members.count > 1;
    struct command_line command =
        begin(tune, source, compile->tree, purpose, is_batch || compile->precompiled);
    if (compile->precompiled) {
        oldcmd_add_using(tune, &command.words, source, compile->precompiled->files[purpose]);
        VECTOR_PUSH(&command.words, "-Werror=invalid-pch");
    }
    if (compile->extra_flag)
        VECTOR_PUSH(&command.words, compile->extra_flag);
    if (is_batch && source->is_clang)
        VECTOR_PUSH(&command.words, "-ferror-limit=0");
    const char *input = is_batch ? scratch_file(tune, SAY("-batch%s", suffix_of(source)),
                                                oldcmd_batch_text(tune, compile, compile->tree))
                                 : mirrored(tune, compile->tree, source->spelt);
    words_add(&command.words, LIST(purpose == PURPOSE_CHECK ? "-S" : "-c", input, "-o", output));
    return command;
}

struct command_line oldcmd_precompile(struct tune *tune, struct precompiled *precompiled,
                                      enum purpose purpose) {
    const struct source *source = precompiled->owner;
    struct command_line command = begin(tune, source, tune->tree, purpose, true);
    const char *header = precompiled->files[purpose] =
        scratch_file(tune, ".h", oldcmd_header_text(tune, precompiled, tune->tree));
    oldcmd_add_making(&command.words, source, header, scratch_file(tune, suffix_of(source), ""));
    words_add(&command.words, LIST("-o", SAY("%s%s", header, oldcmd_precompiled_suffix(source))));
    return command;
}

struct command_line oldcmd_try_file(struct tune *tune, const struct source *source,
                                    const char *tree, const char *path, const char *more) {
    struct command_line command = begin(tune, source, tree, PURPOSE_CHECK, false);
    const char *text = SAY("#include \"%s\"\n%s", mirrored(tune, tree, path), more);
    words_add(&command.words,
              LIST("-w", "-Wno-fatal-errors",
                   source->is_clang ? "-ferror-limit=0" : "-fmax-errors=0", "-fsyntax-only",
                   scratch_file(tune, SAY(PROBE_STEM "%s", suffix_of(source)), text)));
    return command;
}

/* A precompiled header has found its files and raised its warnings already. */
const char *oldcmd_key(struct tune *tune, const struct source *source, bool is_for_precompiling) {
    char *key =
        concat(source->is_cxx ? "c++" : "c", source->spelt[0] == '/' ? "" : source->folder, NULL);
    for (size_t i = 0; i < source->flags.count; i++) {
        const char *flag = source->flags.items[i];
        if (is_for_precompiling && MATCHES(flag, "-I", "-isystem", "-iquote"))
            i++;
        else if (!is_for_precompiling ||
                 !MATCHES(flag, "-I*", "-isystem*", "-W", "-W?[!,]*", "-w", "-pedantic*"))
            key = reconcat(key, key, "\n", flag, NULL);
    }
    const char *kept = arena_copy(&tune->arena, key);
    free(key);
    return kept;
}

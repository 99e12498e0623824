#include "profile/tune/patches.h"

#include "profile/util/files.h"
#include "profile/util/shell.h"
#include "profile/util/spawn.h"
#include <errno.h>

struct patches patches_make(struct tuning *tuning, const candidate_list *candidates, size_t count) {
    struct build_files *files = &tuning_first(tuning)->files;
    struct patches patches = {0};
    for (size_t i = 0; i < count; i++) {
        VECTOR_FOR_EACH (edit, &candidates->items[i]->edits)
            VECTOR_PUSH(&patches.source_edits, *edit);
        if (candidates->items[i]->change)
            VECTOR_PUSH(&patches.changes, candidates->items[i]->change);
    }
    if (patches.source_edits.count && files->system->follow)
        files->system->follow(files, &patches.source_edits);
    VECTOR_FOR_EACH (edit, &patches.source_edits)
        VECTOR_PUSH(&patches.all_edits, *edit);
    if (patches.changes.count)
        files->system->write(files, &patches.changes, &patches.all_edits);
    return patches;
}

void patches_free(struct patches *patches) {
    free(patches->source_edits.items);
    free(patches->all_edits.items);
    free(patches->changes.items);
}

/* Returns false if there is no such file, even with the edits. */
static bool write_edited(struct tuning *tuning, const edit_list *edits, const char *path,
                         const char *to) {
    const char *text = build_files_read(&tuning_first(tuning)->files, path);
    size_t size = text ? strlen(text) : 0;
    AUTO_FREE char *edited = edits_apply(edits, path, text ? text : "", &size);
    if (!files_write(to, edited, size))
        runner_fail(tuning->runner,
                    say(&tuning->arena, "%s cannot be written: %s", to, strerror(errno)));
    return text || size;
}

void patches_fill_change(struct tuning *tuning, const edit_list *edits, struct change *change) {
    VECTOR_FOR_EACH (path, &change->paths) {
        write_edited(tuning, &(edit_list){0}, *path, change_file(change, SIDE_BASE, *path));
        write_edited(tuning, edits, *path, change_file(change, SIDE_NEW, *path));
    }
}

/* As git writes it, and as patch reads it too. */
static const char *quoted_name(struct arena *arena, char side, const char *name) {
    const char *text = "";
    bool is_plain = true;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool is_special = *at < ' ' || *at == '"' || *at == '\\';
        is_plain &= !is_special && *at != ' ';
        text = is_special ? say(arena, "%s\\%03o", text, *at) : say(arena, "%s%c", text, *at);
    }
    return say(arena, is_plain ? "%c/%s" : "\"%c/%s\"", side, text);
}

const char *patches_diff(struct tuning *tuning, const edit_list *from, const edit_list *to,
                         const char *top) {
    struct arena *arena = &tuning->arena;
    const char *copies[] = {runner_path(tuning->runner, ""), runner_path(tuning->runner, "")};

    AUTO_FREE char *patch = NULL;
    size_t size;
    FILE *file = must(open_memstream(&patch, &size));
    word_list paths = edits_paths(to);
    VECTOR_FOR_EACH (path, &paths) {
        bool was_there = write_edited(tuning, from, *path, copies[0]);
        write_edited(tuning, to, *path, copies[1]);
        if (files_are_same(copies[0], copies[1]))
            continue;
        const char *log = runner_path(tuning->runner, ".log");
        spawn_succeeds(NULL, LIST("env", "LC_ALL=C", "diff", "-aup", copies[0], copies[1]), log);
        AUTO_FREE char *text = files_read(log, NULL);
        const char *hunks = text ? strstr(text, "\n@@ ") : NULL;
        const char *names[] = {quoted_name(arena, 'a', path_below(top, *path)),
                               quoted_name(arena, 'b', path_below(top, *path))};
        if (hunks)
            fprintf(file, "diff --git %s %s\n%s--- %s\n+++ %s%s", names[0], names[1],
                    was_there ? "" : "new file mode 100644\n", was_there ? names[0] : "/dev/null",
                    names[1], hunks);
        else
            runner_fail(tuning->runner, say(arena, "diff cannot compare two copies of %s: %s",
                                            *path, text ? text : ""));
    }
    free(paths.items);
    fclose(file);
    return arena_copy(arena, patch);
}

const char *patches_command(struct arena *arena, const char *folder, const char *name) {
    AUTO_FREE char *path = shell_quote(say(arena, "%s/%s", folder, name));
    return say(arena, "patch -p1 --binary -N -i %s", path);
}

word_list patches_commands(struct tuning *tuning, const struct patches *patches,
                           const char *folder) {
    word_list commands = {0};
    if (patches->source_edits.count)
        VECTOR_PUSH(&commands, patches_command(&tuning->arena, folder, SOURCES_PATCH));
    if (patches->changes.count)
        VECTOR_PUSH(&commands, patches_command(&tuning->arena, folder, BUILD_PATCH));
    return commands;
}

command_list patches_stage(struct tuning *tuning, const struct patches *patches) {
    const char *top = tuning_first(tuning)->files.top;
    const char *folder = runner_path(tuning->runner, "");
    const char *texts[] = {patches_diff(tuning, &(edit_list){0}, &patches->source_edits, top),
                           patches_diff(tuning, &patches->source_edits, &patches->all_edits, top)};
    if (!files_write(plan_path(folder, SOURCES_PATCH), texts[0], strlen(texts[0])) ||
        !files_write(plan_path(folder, BUILD_PATCH), texts[1], strlen(texts[1])))
        runner_fail(tuning->runner,
                    say(&tuning->arena, "%s cannot be written: %s", folder, strerror(errno)));
    word_list scripts = patches_commands(tuning, patches, folder);
    command_list commands = {0};
    VECTOR_FOR_EACH (script, &scripts)
        VECTOR_PUSH(&commands, real_build_shell_command(&tuning->arena, top, *script));
    free(scripts.items);
    return commands;
}

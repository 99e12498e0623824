#include "profile/buildsys/build_system.h"

#include "profile/util/files.h"
#include "profile/util/prose.h"

static bool recognises_any(struct build_files *files) {
    (void)files;
    return true;
}

const struct build_system other_system = {"this build tool", .recognises = recognises_any};

/* CMake and Meson come before the make that they may run. */
static const struct build_system *const systems[] = {&cargo_system, &cmake_system, &meson_system,
                                                     &make_system, &other_system};

/* It holds the build's own folder, and each source that is not installed. */
static const char *common_folder(const struct recorded *recorded) {
    const char *folder = plan_path(recorded->build.directory, ".");
    VECTOR_FOR_EACH (step, &recorded->plan.steps) {
        const char *source = (*step)->source;
        const char *around = folder;
        while (source && around[1] && !path_is_below(around, source))
            around = plan_path(around, "..");
        folder = around[1] ? around : folder;
    }
    return folder;
}

void build_files_find(struct build_files *files, struct recorded *recorded) {
    for (size_t i = 0; i == 0 || !files->system->recognises(files); i++)
        *files = (struct build_files){systems[i], recorded, .generated = MAP_OF(bool)};
    files->top = files->top ? files->top : common_folder(recorded);
    files->folder = files->folder ? files->folder : plan_path(recorded->build.directory, ".");
    files->name = path_last(files->top);
}

const char *build_files_read(struct build_files *files, const char *path) {
    AUTO_FREE char *text = files_read(view_file(files->snapshot, path), NULL);
    return text ? view_unspell(files->snapshot, arena_copy(&files->runner->arena, text)) : NULL;
}

const char *build_files_ask(struct build_files *files, const char *folder, const char *const *words,
                            const char **problem) {
    struct task task = {files->workshop, folder, .words = {0}};
    words_add(&task.words, words);
    runner_run(files->runner, &task, 1);
    AUTO_FREE char *text = task.has_succeeded ? files_read(task.log, NULL) : NULL;
    *problem = text ? NULL
               : files->runner->stop
                   ? files->runner->stop
                   : say(&files->runner->arena, "%s fails in a copy of the project: %s",
                         path_last(words[0]), runner_error(files->runner, &task));
    return text ? arena_copy(&files->runner->arena, text) : NULL;
}

void build_files_insert(struct build_files *files, edit_list *edits, const char *path,
                        size_t offset, const char *text) {
    const char *old = build_files_read(files, path);
    bool has_returns = old && strstr(old, "\r\n");
    char *own = arena_allocate(&files->runner->arena, 2 * strlen(text) + 1);
    for (char *at = own; *text; text++) {
        if (*text == '\n' && has_returns)
            *at++ = '\r';
        *at++ = *text;
    }
    VECTOR_PUSH(edits, (struct text_edit){path, offset, offset, own});
}

void build_files_append(struct build_files *files, edit_list *edits, const char *path,
                        const char *text) {
    const char *old = build_files_read(files, path);
    size_t size = old ? strlen(old) : 0;
    bool is_ended = !size || old[size - 1] == '\n';
    bool is_first = true;
    VECTOR_FOR_EACH (edit, edits)
        is_first &= edit->start != size || strcmp(edit->path, path) != 0;
    build_files_insert(files, edits, path, size,
                       say(&files->runner->arena, "%s%s%s", is_ended || !is_first ? "" : "\n",
                           size || !is_first ? "\n" : "", text));
}

const char *build_files_folder_with(const struct step *step, const char *name) {
    for (const char *folder = plan_path(step->output, ".."); folder[1];
         folder = plan_path(folder, "..")) {
        if (files_exist(folder, name))
            return folder;
    }
    return NULL;
}

void target_take_compiles(struct target *target, const struct plan *plan,
                          const word_list *sources) {
    struct map steps = MAP_OF(struct step *);
    step_list own = {0};
    VECTOR_FOR_EACH (step, &plan->steps) {
        if ((*step)->kind == STEP_COMPILE && path_is_below(target->objects, (*step)->output))
            *(struct step **)map_get(&steps, (*step)->source) = VECTOR_PUSH(&own, *step);
    }
    VECTOR_FOR_EACH (source, sources) {
        struct step **step = map_find(&steps, *source);
        if (step && *step)
            VECTOR_PUSH(&target->compiles, *step);
        if (step)
            *step = NULL;
    }
    VECTOR_FOR_EACH (step, &own) {
        if (*(struct step **)map_find(&steps, (*step)->source))
            VECTOR_PUSH(&target->compiles, *step);
    }
    free(own.items);
    map_free(&steps);
}

const char *relative_path(struct arena *arena, const char *folder, const char *path) {
    const char *up = "";
    for (; folder[1] && !path_is_below(folder, path); folder = plan_path(folder, ".."))
        up = say(arena, "../%s", up);
    return say(arena, "%s%s", up, folder[1] ? path_below(folder, path) : path + 1);
}

const char *build_change_includes(struct build_files *files, const struct build_change *change) {
    const char *text = "";
    VECTOR_FOR_EACH (header, &change->headers)
        text = **header == '<'
                   ? say(&files->runner->arena, "%s#include %s\n", text, *header)
                   : say(&files->runner->arena, "%s#include \"%s\"\n", text,
                         files->system->spell_header(files, change->targets.items[0], *header));
    return text;
}

bool build_change_has_user(const struct build_change *change, const struct step *step) {
    VECTOR_FOR_EACH (user, &change->users) {
        if (*user == step)
            return true;
    }
    return false;
}

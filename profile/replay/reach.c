#include "profile/replay/reach.h"

#include "include/tool_names.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"

/* Each `--extern` names a file whose name ends in its crate's `extra-filename`. */
static bool has_all_crates(const struct plan *plan) {
    struct map hashes = MAP_OF(bool);
    bool has_all = true;
    VECTOR_FOR_EACH (step, &plan->steps) {
        const char *hash = (*step)->kind == STEP_CRATE
                               ? invocation_setting(&(*step)->invocation, "extra-filename")
                               : NULL;
        map_get(&hashes, hash ? hash : "");
        FOR_EACH_ARGUMENT (argument, &(*step)->invocation) {
            const char *its =
                argument.kind == ARGUMENT_CRATE ? strrchr(path_last(argument.value), '-') : NULL;
            has_all &= !its || map_find_bytes(&hashes, its, strcspn(its, "."));
        }
    }
    map_free(&hashes);
    return has_all;
}

bool reach_is_whole_build(const struct recorded *recorded) {
    VECTOR_FOR_EACH (step, &recorded->plan.steps) {
        VECTOR_FOR_EACH (input, &(*step)->inputs) {
            if (MATCHES(*input, "*.o", "*.obj") &&
                !MATCHES(*input, "*/*crt*.o", "/usr/lib*", "/lib*") &&
                !plan_maker(&recorded->plan, *input))
                return false;
        }
        if ((*step)->precompiled && !plan_maker(&recorded->plan, (*step)->precompiled))
            return false;
    }
    return !recorded->baseline.refusal && has_all_crates(&recorded->plan);
}

static bool is_as_recorded(const struct recorded *recorded, const char *path, const char *file,
                           uint64_t read_at) {
    AUTO_FREE char *real = realpath(path, NULL);
    const struct file_note *note =
        build_file_fact(&recorded->build, FILE_CONTENT, real ? real : path);
    uint64_t changed_at = files_changed_at(file);
    return note ? note->digest == files_digest(file) : changed_at && changed_at < read_at;
}

const char *reach_changed_read(const struct recorded *recorded, const struct step *step) {
    const struct step *readers[] = {step, plan_maker(&recorded->plan, step->precompiled)};
    for (size_t i = 0; i < COUNT_OF(readers) && readers[i]; i++) {
        VECTOR_FOR_EACH (path, &readers[i]->reads) {
            if (!is_as_recorded(recorded, *path, *path, readers[i]->start_epoch_ns))
                return *path;
        }
    }
    return NULL;
}

enum side reach_recorded_side(const struct recorded *recorded, struct change *change) {
    int lean = 0;
    VECTOR_FOR_EACH (path, &change->paths) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && map_find(&recorded->spellings, *path);
             side++)
            lean +=
                (side ? 1 : -1) * is_as_recorded(recorded, *path, change_file(change, side, *path),
                                                 recorded->build.start_epoch_ns);
    }
    return lean > 0 ? SIDE_NEW : SIDE_BASE;
}

void reach_check_steps(struct recorded *recorded, struct view *view) {
    struct map verdicts = MAP_OF(int);
    VECTOR_FOR_EACH (item, &recorded->plan.steps) {
        struct step *step = *item;
        const struct step *header = plan_maker(&recorded->plan, step->precompiled);
        step->is_as_recorded = !step->reads_unknown && (!header || header->is_as_recorded);
        VECTOR_FOR_EACH (path, &step->reads) {
            int *verdict = map_get(&verdicts, *path);
            if (!*verdict)
                *verdict = plan_maker(&recorded->plan, *path) ||
                                   is_as_recorded(recorded, *path, view_file(view, *path),
                                                  step->start_epoch_ns)
                               ? 1
                               : -1;
            step->is_as_recorded &= *verdict > 0;
        }
        step->reads_unknown |= step->kind == STEP_COMPILE && !step->is_as_recorded;
        VECTOR_FOR_EACH (path, &step->inputs) {
            const struct step *maker = plan_maker(&recorded->plan, *path);
            step->is_as_recorded &= !maker || maker == step || maker->is_as_recorded;
        }
    }
    map_free(&verdicts);
}

/* A file may be read through a link, or as the copy that a build made of it. */
static struct map names_of(const word_list *paths) {
    struct map names = MAP_OF(bool);
    VECTOR_FOR_EACH (path, paths)
        map_get(&names, path_last(*path));
    return names;
}

static bool is_reached(const struct step *step, const struct plan *plan, const struct plan *from,
                       const struct map *paths) {
    bool is_reached = step->kind == STEP_COMPILE && step->reads_unknown && paths->values.count;
    VECTOR_FOR_EACH (path, &step->reads)
        is_reached |= map_find(paths, *path) != NULL;
    VECTOR_FOR_EACH (path, &step->inputs)
        is_reached |= plan_maker(plan, *path) && plan_maker(plan, *path) != plan_maker(from, *path);
    return is_reached || plan_maker(plan, step->precompiled) != plan_maker(from, step->precompiled);
}

void reach_make_plan(struct plan *plan, const struct plan *from, const word_list *paths,
                     struct arena *arena) {
    struct map changed = MAP_OF(bool);
    VECTOR_FOR_EACH (path, paths)
        map_get(&changed, *path);
    *plan = (struct plan){0};
    VECTOR_FOR_EACH (step, &from->steps)
        plan_add(plan, is_reached(*step, plan, from, &changed) ? step_copy(arena, *step) : *step);
    map_free(&changed);
}

static bool is_named_by_change(struct change *change, const char *path) {
    VECTOR_FOR_EACH (other, &change->paths) {
        for (enum side side = SIDE_BASE; side <= SIDE_NEW && *other != path; side++) {
            AUTO_FREE char *text = files_read(change_file(change, side, *other), NULL);
            if (source_has_word(text, path_last(path)))
                return true;
        }
    }
    return false;
}

/* A unit that only asks whether a header is there does not read it. */
static bool may_be_asked_for(const struct recorded *recorded, const char *path) {
    VECTOR_FOR_EACH (file, &recorded->spellings.values) {
        AUTO_FREE char *text = files_read(map_key(&recorded->spellings, *file), NULL);
        for (const char *at = text; at && (at = strstr(at, "__has_include")); at++) {
            if (memmem(at, strcspn(at, "\n"), path_last(path), strlen(path_last(path))))
                return true;
        }
    }
    return false;
}

/* A header that only the other side has can only be reached through a changed file, unless it hides
 * one of its name. */
static const char *doubt_about_file(struct recorded *recorded, struct change *change,
                                    const char *path, const struct map *read_names,
                                    enum side recorded_side) {
    bool is_read = map_find(&recorded->spellings, path) != NULL;
    bool is_on_both = files_exist(change_file(change, SIDE_BASE, path), "") &&
                      files_exist(change_file(change, SIDE_NEW, path), "");
    if (!is_on_both && MATCHES(path, HEADER_NAMES) && may_be_asked_for(recorded, path))
        return say(&change->arena, "a source asks whether %s exists",
                   path_below(change->top, path));
    if (is_read ? is_on_both || MATCHES(path, HEADER_NAMES) : MATCHES(path, PROSE_NAMES))
        return NULL;
    if (MATCHES(path, HEADER_NAMES) && !files_exist(change_file(change, recorded_side, path), "") &&
        !map_find(read_names, path_last(path)) && is_named_by_change(change, path))
        return NULL;
    return say(&change->arena, is_on_both ? "no compile reads %s" : "%s is on one side only",
               path_below(change->top, path));
}

/* A file that is read under two paths, or that the build has copied, is read by more than it seems.
 */
static const char *doubt_about_twins(struct recorded *recorded, struct change *change,
                                     enum side side) {
    struct map names = names_of(&change->paths);
    const char *doubt = NULL;
    VECTOR_FOR_EACH (file, &recorded->spellings.values) {
        const char *read = map_key(&recorded->spellings, *file);
        for (size_t i = 0; map_find(&names, path_last(read)) && i < change->paths.count; i++) {
            const char *path = change->paths.items[i];
            AUTO_FREE char *real = realpath(read, NULL);
            if (!words_have(&change->paths, read) &&
                ((real && strcmp(real, path) == 0) ||
                 files_are_same(read, change_file(change, side, path))))
                doubt = say(&change->arena, "the build reads %s as %s too",
                            path_below(change->top, path), path_below(change->top, read));
        }
    }
    map_free(&names);
    return doubt;
}

/* Whether a shell's script has `< NAME`, with any folders before the name. */
static bool redirects_from(const struct process *shell, const struct map *names) {
    for (size_t i = 1; i < shell->arguments.count; i++) {
        for (const char *at = shell->arguments.items[i]; (at = strchr(at, '<'));) {
            at += 1 + strspn(at + 1, " \t\"'");
            AUTO_FREE char *path = xstrndup(at, strcspn(at, " \t\n\"';&|<>)"));
            if (map_find(names, path_last(path)))
                return true;
        }
    }
    return false;
}

/* Such a run is no unit, so what it has included is not known. A probe's input is gone by now. */
static bool only_preprocesses(const struct process *process, const char *top) {
    const struct invocation *command = &process->invocation;
    const char *input = command->input ? plan_path(process->directory, command->input) : NULL;
    return process_role(process) == ROLE_DRIVER &&
           invocation_has(command, ARGUMENT_PREPROCESS_ONLY) &&
           !(process->parent && tool_is_of_c_toolchain(process->parent->invocation.tool)) &&
           input && path_is_below(top, input) && files_exist(input, "");
}

static const char *doubt_about_process(struct change *change, const struct map *names,
                                       const struct process *process) {
    if (only_preprocesses(process, change->top))
        return say(&change->arena, "the build preprocesses %s by itself",
                   process->invocation.input);
    if (process_role(process) == ROLE_SHELL)
        return redirects_from(process, names)
                   ? "the build gives a changed file to a command as its input"
                   : NULL;
    if (process->unit || process->first_child || tool_is_of_c_toolchain(process->invocation.tool) ||
        (process_role(process) == ROLE_CONFIGURER &&
         !string_list_has(&process->arguments, "copy")) ||
        process->invocation.tool->reads_no_files)
        return NULL;
    for (size_t i = 1; i < process->arguments.count; i++) {
        const char *word = process->arguments.items[i];
        if (map_find(names, path_last(word)) &&
            words_have(&change->paths, plan_path(process->directory, word)))
            return say(&change->arena, "the build gives %s to %s", path_last(word), process->tool);
    }
    return NULL;
}

/* What a generator reads, or is made of, may change sources that the recording calls unchanged. */
static const char *doubt_about_generators(struct recorded *recorded, struct change *change,
                                          const struct plan *plan) {
    struct map names = names_of(&change->paths);
    const char *doubt = NULL;
    VECTOR_FOR_EACH (item, &recorded->build.processes) {
        const struct process *process = *item;
        const char *program = process->program[0] ? plan_path("", process->program)
                              : process->arguments.count
                                  ? plan_path(process->directory, process->arguments.items[0])
                                  : NULL;
        if (plan_maker(plan, program) != plan_maker(&recorded->plan, program))
            doubt =
                say(&change->arena, "the build runs %s, which the change reaches", process->tool);
        doubt = doubt ? doubt : doubt_about_process(change, &names, process);
    }
    map_free(&names);
    return doubt;
}

const char *reach_need_of_build_tool(struct recorded *recorded, struct change *change) {
    if (!reach_is_whole_build(recorded))
        return "the recording is not of a whole, clean build";
    struct map read_names = MAP_OF(bool);
    VECTOR_FOR_EACH (file, &recorded->spellings.values)
        map_get(&read_names, path_last(map_key(&recorded->spellings, *file)));
    enum side side = reach_recorded_side(recorded, change);
    const char *doubt = NULL;
    VECTOR_FOR_EACH (path, &change->paths)
        doubt = doubt ? doubt : doubt_about_file(recorded, change, *path, &read_names, side);
    map_free(&read_names);
    struct plan plan;
    reach_make_plan(&plan, &recorded->plan, &change->paths, &change->arena);
    for (size_t i = 0; i < plan.steps.count && !doubt; i++) {
        const struct step *step = plan.steps.items[i];
        if (step != recorded->plan.steps.items[i] && step->refusal && step->kind != STEP_LINK)
            doubt =
                say(&change->arena, "%s cannot be run by itself: %s", step->name, step->refusal);
        else if (step != recorded->plan.steps.items[i] && plan_maker(&plan, step->source))
            doubt = say(&change->arena, "%s is itself a compiler's output", step->name);
    }
    doubt = doubt ? doubt : doubt_about_twins(recorded, change, side);
    doubt = doubt ? doubt : doubt_about_generators(recorded, change, &plan);
    plan_free(&plan);
    return doubt;
}

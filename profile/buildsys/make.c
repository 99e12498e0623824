/* Make and autotools. A change only adds variables, prerequisites and rules at the end of a file,
 * so the user's recipes stay in force. */
#include "profile/buildsys/build_system.h"
#include "profile/buildsys/make_database.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"

#define WIDEST_LINE 80

/* The objects that one recipe makes, in one folder. */
struct make_target {
    struct target target;
    const char *compiler; /* As make_database_compiler gives it. */
    const char *variable; /* One that it reads, and that takes another flag. */
    unsigned number;      /* Among those of its file. */
    bool has_clean;
};

static const struct process *make_of(const struct step *step) {
    const struct process *at = step->unit ? step->unit->process : NULL;
    while (at && process_role(at) != ROLE_BUILD_TOOL)
        at = at->parent;
    return at && MATCHES(at->tool, "make", "gmake") ? at : NULL;
}

static bool recognises(struct build_files *files) {
    VECTOR_FOR_EACH (step, &files->recorded->plan.steps) {
        if (make_of(*step))
            return true;
    }
    return false;
}

static const char *makefile_of(const struct step *step) {
    const struct string_list *words = &make_of(step)->arguments;
    for (size_t i = 1; i + 1 < words->count; i++) {
        if (MATCHES(words->items[i], "-f", "--file"))
            return plan_path(step->folder, words->items[i + 1]);
    }
    for (const char *const *name = LIST("GNUmakefile", "makefile", "Makefile"); *name; name++) {
        if (files_exist(step->folder, *name))
            return plan_path(step->folder, *name);
    }
    return NULL;
}

/* `configure` writes a Makefile from a template, and automake writes that. */
static const char *file_to_edit(struct build_files *files, const struct make_database *database,
                                const char *makefile) {
    const char **folder = map_find(&database->variables, "srcdir");
    const char *sources =
        plan_path(plan_path(makefile, ".."), folder ? view_unspell(files->workshop, *folder) : ".");
    for (const char *const *suffix = LIST("am", "in"); *suffix; suffix++) {
        const char *name = say(&files->runner->arena, "%s.%s", path_last(makefile), *suffix);
        if (files_exist(sources, name))
            return plan_path(sources, name);
    }
    return makefile;
}

static const char *goal_of(const struct step *step) {
    return step->invocation.output ? step->invocation.output
                                   : path_below(step->folder, step->output);
}

static const char *variable_for_flag(const struct make_database *database, const char *compiler) {
    for (const char *const *name = LIST("CPPFLAGS", "CXXFLAGS", "CFLAGS", "CXX", "CC");
         compiler && *name; name++) {
        if (make_database_uses(database, compiler, *name))
            return *name;
    }
    return NULL;
}

static void add_step(struct build_files *files, const struct make_database *database,
                     const char *file, struct map *targets, struct step *step) {
    struct arena *arena = &files->runner->arena;
    const char *compiler =
        step->kind == STEP_COMPILE ? make_database_compiler(database, arena, goal_of(step)) : NULL;
    const char **recipe = map_find(&database->recipes, goal_of(step));
    if (step->kind == STEP_LINK && (!recipe || !make_database_uses(database, *recipe, "LDFLAGS")))
        return;
    struct make_target **known = map_get(targets, step->kind == STEP_LINK ? step->output
                                                  : compiler              ? compiler
                                                                          : "");
    if (!*known) {
        unsigned number = 1;
        VECTOR_FOR_EACH (other, &files->targets)
            number += (*other)->file == file && (*other)->compiles.count;
        *known = arena_allocate(arena, sizeof **known);
        **known =
            (struct make_target){{path_below(files->top, file), file, step->folder, .link = NULL},
                                 compiler,
                                 variable_for_flag(database, compiler),
                                 number,
                                 map_find(&database->rules, "clean") != NULL};
        (*known)->target.refusal =
            (*known)->variable ? NULL : "its recipe reads no variable that could take a flag";
        VECTOR_PUSH(&files->targets, &(*known)->target);
    }
    if (step->kind == STEP_LINK)
        (*known)->target.link = step;
    else
        VECTOR_PUSH(&(*known)->target.compiles, step);
}

static const char *add_targets(struct build_files *files, const char *makefile,
                               const step_list *steps) {
    const struct step *first = steps->items[0];
    const struct string_list *own = &make_of(first)->arguments;
    word_list words = {0};
    words_add(&words, LIST(make_of(first)->tool, "-pnk", "-f", makefile));
    for (size_t i = 1; i < own->count; i++) {
        if (MATCHES(own->items[i], "[!-]*=*"))
            VECTOR_PUSH(&words, own->items[i]);
    }
    VECTOR_FOR_EACH (step, steps)
        VECTOR_PUSH(&words, goal_of(*step));
    VECTOR_PUSH(&words, NULL);
    const char *problem = NULL;
    const char *text = build_files_ask(files, first->folder, words.items, &problem);
    free(words.items);
    struct make_database database = make_database_read(&files->runner->arena, text ? text : "");
    const char *file = file_to_edit(files, &database, makefile);
    struct map targets = MAP_OF(struct make_target *);
    for (size_t i = 0; text && i < steps->count; i++)
        add_step(files, &database, file, &targets, steps->items[i]);
    map_free(&targets);
    make_database_free(&database);
    return problem;
}

static const char *list_targets(struct build_files *files) {
    struct map groups = MAP_OF(step_list);
    VECTOR_FOR_EACH (step, &files->recorded->plan.steps) {
        const char *makefile = make_of(*step) && !(*step)->refusal ? makefile_of(*step) : NULL;
        step_list *group =
            makefile && !strpbrk(goal_of(*step), " \t\n#$%:;=\\")
                ? map_get(&groups, say(&files->runner->arena, "%s\n%s", makefile, (*step)->folder))
                : NULL;
        if (group)
            VECTOR_PUSH(group, *step);
    }
    const char *problem = NULL;
    VECTOR_FOR_EACH (item, &groups.values) {
        step_list *group = *item;
        const char *own = add_targets(files, makefile_of(group->items[0]), group);
        problem = own ? own : problem;
        free(group->items);
    }
    map_free(&groups);
    return files->targets.count ? NULL
           : problem            ? problem
                                : "make has no rule of its own for any object";
}

static const char *number_of(struct build_files *files, const struct target *target) {
    const char *text = build_files_read(files, target->file);
    unsigned number = ((const struct make_target *)target)->number;
    for (const char *at = text ? text : ""; (at = strstr(at, "_OBJECTS ?= ")); at++)
        number++;
    return number > 1 ? say(&files->runner->arena, "%u", number) : "";
}

static const char *header_path(struct build_files *files, const struct build_change *change) {
    const struct target *target = change->targets.items[0];
    return plan_path(target->folder,
                     say(&files->runner->arena, "precompiled%s.%s", number_of(files, target),
                         build_change_is_cxx(change) ? "hpp" : "h"));
}

/* A template's paths depend on where it is configured. */
static const char *spell_header(struct build_files *files, const struct target *target,
                                const char *path) {
    const char *spelt = relative_path(&files->runner->arena, target->folder, path);
    return MATCHES(target->file, "*.am", "*.in") || !path_is_below(files->top, path) ||
                   strpbrk(spelt, " \t\n#$%'\\")
               ? NULL
               : spelt;
}

static const char *wrapped(struct arena *arena, const char *text, const char *word) {
    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') : text;
    return say(arena, "%s %s%s", text, strlen(line) + strlen(word) > WIDEST_LINE ? "\\\n  " : "",
               word);
}

static const char *cleaning_lines(struct build_files *files, const struct make_target *target,
                                  const char *header) {
    struct arena *arena = &files->runner->arena;
    const char *names = say(arena, "%s %s.gch %s.d", header, header, header);
    const char *number = number_of(files, &target->target);
    if (has_suffix(target->target.file, ".am"))
        return say(
            arena, "CLEANFILES %s %s\n",
            number[0] || source_has_word(build_files_read(files, target->target.file), "CLEANFILES")
                ? "+="
                : "=",
            names);
    return target->has_clean
               ? say(arena, ".PHONY: clean-pch%s\nclean: clean-pch%s\nclean-pch%s:\n\trm -f %s\n",
                     number, number, number, names)
               : "";
}

static const char *precompiling_lines(struct build_files *files,
                                      const struct build_change *change) {
    struct arena *arena = &files->runner->arena;
    const struct make_target *target = (const struct make_target *)change->targets.items[0];
    const char *header = path_last(header_path(files, change));
    const char *objects = say(arena, "PCH%s_OBJECTS", number_of(files, &target->target));
    const char *list = say(arena, "%s ?=", objects);
    VECTOR_FOR_EACH (user, &change->users)
        list = wrapped(arena, list, goal_of(*user));
    const char *printing = "\tprintf '#include %s\\n'";
    VECTOR_FOR_EACH (name, &change->headers)
        printing = wrapped(
            arena, printing,
            **name == '<' ? say(arena, "'%s'", *name)
                          : say(arena, "'\"%s\"'", spell_header(files, &target->target, *name)));
    const char *text = say(
        arena, "# These objects share a precompiled header. `make %s=` builds without it.\n%s\n",
        objects, list);
    text = say(arena, "%s$(%s): private override %s += -include %s\n$(%s): %s.gch\n", text, objects,
               target->variable, header, objects, header);
    text = say(arena,
               "%s%s:\n%s > $@\n%s.gch: %s\n\t%s -MMD -MP -MF %s.d -c $< -o $@\n-include %s.d\n",
               text, header, printing, header, header, target->compiler, header, header);
    return say(arena, "%s%s", text, cleaning_lines(files, target, header));
}

static void write_changes(struct build_files *files, const change_list *changes, edit_list *edits) {
    VECTOR_FOR_EACH (item, changes) {
        const struct build_change *change = *item;
        word_list done = {0};
        VECTOR_FOR_EACH (target, &change->targets) {
            if (!words_have(&done, (*target)->file))
                build_files_append(
                    files, edits, VECTOR_PUSH(&done, (*target)->file),
                    change->kind == CHANGE_PRECOMPILE
                        ? precompiling_lines(files, change)
                        : say(&files->runner->arena,
                              "# A faster linker, where it is installed.\noverride LDFLAGS += $(if "
                              "$(shell command -v ld.%s),-fuse-ld=%s)\n",
                              change->linker, change->linker));
        }
        free(done.items);
    }
}

const struct build_system make_system = {
    "Make",       recognises,    list_targets,        header_path,
    spell_header, write_changes, .picks_users = true, .lists_users = true};

/* Meson: its targets, and arguments added to the calls that declare them. */
#include "profile/buildsys/build_system.h"
#include "profile/replay/commands.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"

#define INFO_FOLDER "meson-info"
#define CONDITION "fast_build"
#define TARGET_FUNCTIONS                                                          \
    "executable", "library", "static_library", "shared_library", "shared_module", \
        "both_libraries", "build_target"

/* A call of a function, by offsets in its file. */
struct call {
    size_t start;
    size_t last; /* The end of its last argument, or of the comma after that. */
    size_t end;  /* Of its line. */
    const char *last_line;
    bool has_comma;
    bool is_in_loop;
};

static const char *token_end(const char *at) {
    if (*at == '#')
        return strchrnul(at, '\n');
    if (strncmp(at, "'''", 3) == 0)
        return strstr(at + 3, "'''") ? strstr(at + 3, "'''") + 3 : strchr(at, '\0');
    if (*at == '\'') {
        for (at++; *at && *at != '\''; at++)
            at += *at == '\\' && at[1];
        return at + (*at != '\0');
    }
    const char *end = at;
    while (source_is_letter(*end))
        end++;
    return end + (end == at);
}

static struct call read_call(const char *text, const char *name, const char *bracket) {
    struct call call = {(size_t)(name - text), .last_line = text};
    const char *at = bracket + 1;
    for (int depth = 1; *at && (depth > 1 || *at != ')'); at = token_end(at)) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (strchr(" \t\r\n#", *at))
            continue;
        call.last = (size_t)(token_end(at) - text);
        call.has_comma = *at == ',';
    }
    const char *newline = memrchr(text, '\n', call.last);
    call.last_line = newline ? newline + 1 : text;
    call.end = (size_t)(strchrnul(at, '\n') - text);
    call.end += text[call.end] != '\0';
    return call;
}

/* The one call of such a function whose first argument is that name; with NULL, any. It has no end
 * if there is not exactly one. */
static struct call find_call(const char *text, const char *const *functions, const char *name) {
    struct call found = {0};
    size_t count = 0;
    int loops = 0;
    for (const char *at = text ? text : ""; *at; at = token_end(at)) {
        AUTO_FREE char *token = xstrndup(at, (size_t)(token_end(at) - at));
        const char *bracket = token_end(at) + strspn(token_end(at), " \t");
        loops += (strcmp(token, "foreach") == 0) - (strcmp(token, "endforeach") == 0);
        if (*bracket != '(' || (at > text && at[-1] == '.') || !matches_any(token, functions))
            continue;
        const char *first = bracket + 1 + strspn(bracket + 1, " \t\r\n");
        if (name && (*first != '\'' || strncmp(first + 1, name, strlen(name)) != 0 ||
                     first[1 + strlen(name)] != '\''))
            continue;
        found = read_call(text, at, bracket);
        found.is_in_loop = loops > 0;
        count++;
    }
    return count == 1 && !found.is_in_loop ? found : (struct call){0};
}

static struct call call_of(struct build_files *files, const struct target *target) {
    const char *text = build_files_read(files, target->file);
    struct call call = find_call(text, LIST(TARGET_FUNCTIONS), target->name);
    return call.end ? call : find_call(text, LIST(TARGET_FUNCTIONS), NULL);
}

static json_t *read_info(const struct build_files *files, const char *name) {
    AUTO_FREE char *path = concat(files->folder, "/" INFO_FOLDER "/", name, NULL);
    return json_load_file(path, 0, NULL);
}

static bool recognises(struct build_files *files) {
    for (size_t i = 0; !files->folder && i < files->recorded->plan.steps.count; i++) {
        const struct step *step = files->recorded->plan.steps.items[i];
        files->folder =
            strstr(step->output, ".p/") ? build_files_folder_with(step, INFO_FOLDER) : NULL;
    }
    json_t *info = files->folder ? read_info(files, "meson-info.json") : NULL;
    const char *top = text_at(json_object_get(info, "directories"), "source");
    files->top = top[0] ? plan_path(top, ".") : NULL;
    json_decref(info);
    return files->top != NULL;
}

static void find_refusals(struct build_files *files, struct target *target, const json_t *listed) {
    struct call call = call_of(files, target);
    AUTO_FREE char *text = call.end ? xstrndup(build_files_read(files, target->file) + call.start,
                                               call.last - call.start)
                                    : NULL;
    if (json_is_string(json_object_get(listed, "subproject")))
        target->refusal = "it is part of a subproject";
    else if (!text || source_has_word(text, "kwargs") || strstr(text, "both_libraries"))
        target->refusal = "no call in its `meson.build` declares it alone";
    else if (source_has_word(text, "override_options"))
        target->batch_refusal = "it overrides options already";
    VECTOR_FOR_EACH (step, &target->compiles) {
        if (path_is_below(files->folder, (*step)->source))
            target->batch_refusal = "it has batches or generated sources";
    }
}

/* These files hold what `meson introspect` prints. */
static const char *list_targets(struct build_files *files) {
    struct arena *arena = &files->runner->arena;
    json_t *all = read_info(files, "intro-targets.json");
    size_t index;
    const json_t *listed;
    json_array_foreach (all, index, listed) {
        const char *product =
            json_string_value(json_array_get(json_object_get(listed, "filename"), 0));
        struct target *target = arena_allocate(arena, sizeof *target);
        target->name = arena_copy(arena, text_at(listed, "name"));
        target->file = plan_path(files->top, text_at(listed, "defined_in"));
        target->folder = plan_path(target->file, "..");
        target->objects = plan_path(files->folder, say(arena, "%s.p", product ? product : ""));
        word_list sources = {0};
        size_t at;
        const json_t *group;
        json_array_foreach (json_object_get(listed, "target_sources"), at, group) {
            const json_t *paths = json_object_get(group, "sources");
            for (size_t i = 0; i < json_array_size(paths); i++)
                VECTOR_PUSH(&sources,
                            plan_path(files->top, json_string_value(json_array_get(paths, i))));
        }
        target_take_compiles(target, &files->recorded->plan, &sources);
        free(sources.items);
        struct step *link =
            product ? plan_maker(&files->recorded->plan, plan_path(files->folder, product)) : NULL;
        target->link = link && link->kind == STEP_LINK ? link : NULL;
        find_refusals(files, target, listed);
        if (target->compiles.count || target->link)
            VECTOR_PUSH(&files->targets, target);
    }
    json_decref(all);
    return files->targets.count ? NULL : "Meson lists none of the recorded targets";
}

static const char *language_of(const struct build_change *change) {
    return build_change_is_cxx(change) ? "cpp" : "c";
}

/* Meson wants it in a folder that has no sources. */
static const char *header_path(struct build_files *files, const struct build_change *change) {
    const struct target *target = change->targets.items[0];
    char *name = (char *)arena_copy(&files->runner->arena, target->name);
    for (char *at = name; *at; at++)
        *at = (char)(source_is_letter(*at) ? *at : '_');
    return plan_path(target->folder, say(&files->runner->arena, "pch/%s_pch.%s", name,
                                         build_change_is_cxx(change) ? "hpp" : "h"));
}

static const char *spell_header(struct build_files *files, const struct target *target,
                                const char *path) {
    return path_is_below(files->top, path) && !path_is_below(files->folder, path)
               ? relative_path(&files->runner->arena, plan_path(target->folder, "pch"), path)
               : NULL;
}

static const char *build_type(struct build_files *files, const struct build_files *of) {
    json_t *options = read_info(of, "intro-buildoptions.json");
    const char *type = "";
    size_t index;
    const json_t *option;
    json_array_foreach (options, index, option) {
        if (strcmp(text_at(option, "name"), "buildtype") == 0)
            type = arena_copy(&files->runner->arena, text_at(option, "value"));
    }
    json_decref(options);
    return type;
}

/* That of an earlier run keeps its own configurations. */
static const char *condition_name(struct build_files *files) {
    const char *text = build_files_read(files, plan_path(files->top, "meson.build"));
    const char *name = CONDITION;
    for (unsigned number = 2; source_has_word(text, name); number++)
        name = say(&files->runner->arena, CONDITION "_%u", number);
    return name;
}

static const char *condition_lines(struct build_files *files, const char *language) {
    struct arena *arena = &files->runner->arena;
    const char *proved = "";
    for (const struct build_files *each = files; each; each = each->next) {
        bool is_clang = false;
        VECTOR_FOR_EACH (step, &each->recorded->plan.steps)
            is_clang |= (*step)->language && step_is_by_clang(*step);
        const char *own =
            say(arena, "'linux/%s/%s'", is_clang ? "clang" : "gcc", build_type(files, each));
        proved =
            strstr(proved, own) ? proved : say(arena, "%s%s%s", proved, proved[0] ? ", " : "", own);
    }
    return say(arena,
               "\n# The configurations in which faster settings were shown to give the same "
               "program.\n%s = [%s].contains('/'.join(\n  [host_machine.system(), "
               "meson.get_compiler('%s').get_id(), get_option('buildtype')]))\n",
               condition_name(files), proved, language);
}

static const char *linker_lines(struct build_files *files, const struct build_change *change) {
    return say(&files->runner->arena,
               "if %s and meson.get_compiler('%s').has_link_argument('-fuse-ld=%s')\n  "
               "add_project_link_arguments('-fuse-ld=%s', language: ['c', 'cpp'])\nendif\n",
               condition_name(files), language_of(change), change->linker, change->linker);
}

static void add_argument(struct build_files *files, const struct target *target,
                         const char *argument, edit_list *edits) {
    struct arena *arena = &files->runner->arena;
    const char *text = build_files_read(files, target->file);
    struct call call = call_of(files, target);
    int indent = (int)strspn(call.last_line, " \t");
    const char *lead = say(arena, "\n%.*s%s", indent, call.last_line,
                           call.last_line > text + call.start ? "" : "  ");
    /* A comment stays with its line. */
    const char *rest = text + call.last + strspn(text + call.last, " \t");
    size_t offset =
        call.has_comma && *rest == '#' ? (size_t)(rest - text) + strcspn(rest, "\r\n") : call.last;
    build_files_insert(files, edits, target->file, offset,
                       call.has_comma ? say(arena, "%s%s,", lead, argument)
                                      : say(arena, ",%s%s", lead, argument));
}

static void write_changes(struct build_files *files, const change_list *changes, edit_list *edits) {
    struct arena *arena = &files->runner->arena;
    const char *top_file = plan_path(files->top, "meson.build");
    size_t after_project = find_call(build_files_read(files, top_file), LIST("project"), NULL).end;
    build_files_insert(files, edits, top_file, after_project,
                       condition_lines(files, language_of(changes->items[0])));
    VECTOR_FOR_EACH (item, changes) {
        const struct build_change *change = *item;
        const struct target *target = change->targets.items[0];
        if (change->kind == CHANGE_LINKER) {
            build_files_insert(files, edits, top_file, after_project, linker_lines(files, change));
        } else if (change->kind == CHANGE_BATCH) {
            add_argument(files, target,
                         say(arena, "override_options: %s ? ['unity=on', 'unity_size=%zu'] : []",
                             condition_name(files), change->batches.items[0].sources.count),
                         edits);
        } else {
            const char *header = header_path(files, change);
            add_argument(files, target,
                         say(arena, "%s_pch: %s ? '%s' : []", language_of(change),
                             condition_name(files), path_below(target->folder, header)),
                         edits);
            build_files_append(files, edits, header, build_change_includes(files, change));
        }
    }
}

const struct build_system meson_system = {"Meson",
                                          recognises,
                                          list_targets,
                                          header_path,
                                          spell_header,
                                          write_changes,
                                          .batching = BATCHES_WHOLE_TARGETS,
                                          .keeps_to_configurations = true};

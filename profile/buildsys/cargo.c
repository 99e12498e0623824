#include "profile/buildsys/cargo.h"

#include "profile/processes/crates.h"
#include "profile/toolchain/manifest.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"

#define CONFIGURATION_MARK \
    "# Written by `ccprof tune`. Use it with `cargo --config tune.toml build`.\n"

const struct build_unit *cargo_main_crate(const struct recorded *recorded) {
    const struct build_unit *found = NULL;
    VECTOR_FOR_EACH (item, &recorded->build.units) {
        const struct build_unit *unit = *item;
        if (build_unit_is_crate(unit) && !unit->is_dependency && crates_cargo(unit) &&
            strcmp(unit->crate_kind, CRATE_BUILD_SCRIPT) != 0 &&
            (!found || unit->busy_ns > found->busy_ns))
            found = unit;
    }
    return found;
}

/* Cargo compiles a workspace's members from its top. */
static bool recognises(struct build_files *files) {
    double crates_ns = 0;
    VECTOR_FOR_EACH (step, &files->recorded->plan.steps)
        crates_ns += (*step)->kind == STEP_CRATE ? (*step)->cpu_ns : 0;
    const struct build_unit *crate = cargo_main_crate(files->recorded);
    files->top = crate ? plan_path(crate->process->directory, ".") : NULL;
    return crate && crates_ns > plan_cpu_ns(&files->recorded->plan) / 2;
}

const char *cargo_setting_line(struct arena *arena, const struct build_change *change) {
    return say(arena, "%s.%s = %s", change->table, change->key, change->value);
}

static struct manifest read_manifest(struct build_files *files, const char *path) {
    return manifest_read(view_file(files->snapshot, path));
}

bool cargo_drop(struct build_files *files, const char *package_folder, const char *crate,
                edit_list *edits) {
    const char *path = plan_path(package_folder, "Cargo.toml");
    struct manifest manifest = read_manifest(files, path);
    size_t count = edits->count;
    VECTOR_FOR_EACH (entry, &manifest.entries) {
        if (MATCHES(entry->key, "dependencies.*") && manifest_is_dependency(entry, crate))
            VECTOR_PUSH(edits, (struct text_edit){path, entry->start, entry->end, ""});
    }
    manifest_free(&manifest);
    return edits->count > count;
}

/* As a manifest's entries have their keys. */
static const char *unquoted(struct arena *arena, const char *key) {
    char *result = arena_allocate(arena, strlen(key) + 1);
    for (char *at = result; *key; key++) {
        if (*key != '"')
            *at++ = *key;
    }
    return result;
}

static void write_setting(struct build_files *files, const struct build_change *change,
                          bool has_table, edit_list *edits) {
    struct arena *arena = &files->runner->arena;
    const char *path = plan_path(
        files->top, MATCHES(change->table, "profile.*") ? "Cargo.toml" : ".cargo/config.toml");
    struct manifest manifest = read_manifest(files, path);
    const char *heading_key = unquoted(arena, change->table);
    const struct manifest_entry *old =
        manifest_find(&manifest, say(arena, "%s.%s", heading_key, change->key));
    const struct manifest_entry *heading = manifest_find(&manifest, heading_key);
    const char *line = say(arena, "%s = %s\n", change->key, change->value);
    if (old || heading)
        build_files_insert(files, edits, path, old ? old->start : heading->end, line);
    else if (has_table)
        build_files_insert(files, edits, path, edits->items[edits->count - 1].start, line);
    else
        build_files_append(files, edits, path, say(arena, "[%s]\n%s", change->table, line));
    if (old)
        edits->items[edits->count - 1].end = old->end;
    manifest_free(&manifest);
}

static void write_changes(struct build_files *files, const change_list *changes, edit_list *edits) {
    word_list tables = {0};
    VECTOR_FOR_EACH (first, changes) {
        if (words_have(&tables, (*first)->table))
            continue;
        VECTOR_PUSH(&tables, (*first)->table);
        VECTOR_FOR_EACH (change, changes) {
            if (strcmp((*change)->table, (*first)->table) == 0)
                write_setting(files, *change, change != first, edits);
        }
    }
    free(tables.items);
}

static void write_to_workshop(struct build_files *files, const edit_list *edits) {
    word_list paths = edits_paths(edits);
    VECTOR_FOR_EACH (path, &paths) {
        const char *text = build_files_read(files, *path);
        size_t size = strlen(text);
        AUTO_FREE char *edited = edits_apply(edits, *path, text, &size);
        const char *spelt = view_spell(files->workshop, edited);
        view_write(files->workshop, *path, spelt, strlen(spelt));
    }
    free(paths.items);
}

static void restore_workshop(struct build_files *files, const edit_list *edits) {
    word_list paths = edits_paths(edits);
    VECTOR_PUSH(&paths, plan_path(files->top, "Cargo.lock"));
    VECTOR_FOR_EACH (path, &paths) {
        const char *text = build_files_read(files, *path);
        text = text ? view_spell(files->workshop, text) : NULL;
        view_write(files->workshop, *path, text, text ? strlen(text) : 0);
    }
    free(paths.items);
}

static const struct process *recorded_cargo(const struct build_files *files) {
    return crates_cargo(cargo_main_crate(files->recorded));
}

/* With the toolchain that the recorded one was asked for. Free the items. */
static word_list cargo_words(const struct build_files *files, const char *const *more) {
    const struct process *cargo = recorded_cargo(files);
    word_list words = {0};
    VECTOR_PUSH(&words, cargo->program[0] ? cargo->program : "cargo");
    if (!cargo->program[0] && cargo->command.count > 1 && cargo->command.items[1][0] == '+')
        VECTOR_PUSH(&words, cargo->command.items[1]);
    words_add(&words, more);
    return words;
}

static const char *ask(struct build_files *files, const char *const *arguments) {
    word_list words = cargo_words(files, arguments);
    VECTOR_PUSH(&words, NULL);
    const char *answer = build_files_ask(files, files->top, words.items, &(const char *){NULL});
    free(words.items);
    return answer;
}

static bool update_lock(struct build_files *files) {
    return ask(files, LIST("update", "--workspace", "--offline")) != NULL;
}

/* A build with `--locked` fails unless the lock file follows its manifests. */
static void follow(struct build_files *files, edit_list *edits) {
    const char *lock = plan_path(files->top, "Cargo.lock");
    const char *old = build_files_read(files, lock);
    write_to_workshop(files, edits);
    AUTO_FREE char *text =
        old && update_lock(files) ? files_read(view_file(files->workshop, lock), NULL) : NULL;
    restore_workshop(files, edits);
    if (text && strcmp(text, old) != 0)
        VECTOR_PUSH(edits, (struct text_edit){lock, 0, strlen(old),
                                              arena_copy(&files->runner->arena, text)});
}

const char *cargo_list_features(struct build_files *files, const edit_list *edits) {
    write_to_workshop(files, edits);
    const char *list = ask(files, LIST("tree", "--quiet", "--offline", "--workspace", "--edges",
                                       "normal,build", "--format", "{p} {f}"));
    restore_workshop(files, edits);
    return list;
}

/* A command that does more than build is run as it is. */
static word_list checking_words(const struct build_files *files) {
    const struct invocation *cargo = &recorded_cargo(files)->invocation;
    const char *subcommand = invocation_subcommand(cargo);
    word_list words = cargo_words(files, (const char *const[]){NULL});
    for (size_t i = 1; i < cargo->words.count; i++) {
        const char *word = cargo->words.items[i];
        if (i > 1 || word[0] != '+')
            VECTOR_PUSH(&words, word == subcommand && MATCHES(word, "build", "b") ? "check" : word);
    }
    return words;
}

const char *cargo_check(struct build_files *files, const edit_list *edits, bool takes_all) {
    write_to_workshop(files, edits);
    update_lock(files);
    struct task task = {
        files->workshop, takes_all ? files->top : plan_path(recorded_cargo(files)->directory, "."),
        .words = takes_all ? cargo_words(files,
                                         LIST("check", "--offline", "--workspace", "--all-targets"))
                           : checking_words(files)};
    runner_run(files->runner, &task, 1);
    restore_workshop(files, edits);
    AUTO_FREE char *log = task.log && !task.has_succeeded ? runner_read_log(task.log) : NULL;
    return task.has_succeeded
               ? NULL
               : view_unspell(files->workshop, arena_text(&files->runner->arena, log ? log : "",
                                                          log ? strlen(log) : 0));
}

const char *cargo_configuration_file(struct build_files *files, const change_list *changes,
                                     const char *path) {
    struct arena *arena = &files->runner->arena;
    const struct process *cargo = recorded_cargo(files);
    AUTO_FREE char *old = NULL;
    for (size_t i = 1; i < cargo->arguments.count && !old; i++) {
        const char *word = cargo->arguments.items[i];
        if (plan_path(cargo->directory,
                      MATCHES(word, "--config=*") ? strchr(word, '=') + 1 : word) == path)
            old = files_read(path, NULL);
    }
    const char *text = old ? old : CONFIGURATION_MARK;
    VECTOR_FOR_EACH (change, changes) {
        if (!strstr(text, say(arena, "\n%s.%s =", (*change)->table, (*change)->key)))
            text = say(arena, "%s%s\n", text, cargo_setting_line(arena, *change));
    }
    return arena_copy(arena, text);
}

const struct build_system cargo_system = {"cargo", recognises, .write = write_changes,
                                          .follow = follow};

#include "profile/record/file_facts.h"

#include "include/digest.h"
#include "include/times.h"
#include "profile/record/crate_edits.h"
#include "profile/record/fingerprints.h"
#include "profile/toolchain/flags.h"
#include "profile/util/files.h"
#include "profile/util/history.h"
#include "profile/util/paths.h"

#include "include/recording_folder.h"
#include "profile/graph/packages.h"
#include "profile/toolchain/manifest.h"
#include <sys/stat.h>

#define MEMO_FILE "0000000000000000" MEMO_SUFFIX

/* As a hook would note it now. Only a file of `size` bytes is read, unless that is UINT64_MAX. */
static struct file_note state_of(const char *path, uint64_t size) {
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return (struct file_note){0};
    bool is_read = size == UINT64_MAX || (size && size == (uint64_t)status.st_size);
    return (struct file_note){.modified_epoch_ns = ns_of(status.st_mtim) | 1,
                              .digest = is_read ? digest_of(path, (uint64_t)status.st_size) : 0};
}

static void compare_output(const struct noter *self, const struct file_note *old) {
    struct file_note now = old->fact == FILE_OUTPUT && old->digest ? state_of(old->path, old->size)
                                                                   : (struct file_note){0};
    if (now.digest && now.digest == old->digest && now.modified_epoch_ns != old->modified_epoch_ns)
        noter_note(self, FILE_SAME, old->path, 0, "");
}

/* The memo speaks of the old output only if no other build has written that since. */
static void compare_command(const struct noter *self, const struct build_unit *unit) {
    const struct process *noter = NULL;
    const struct file_note *old =
        unit->crate_kind[0] ? NULL : build_old_output(self->build, unit, &noter);
    AUTO_FREE char *output = path_resolve(self->build->directory, unit->output);
    if (!old || strcmp(old->path, output) != 0)
        return;
    AUTO_FREE char *flags = flags_from(&noter->invocation, unit->kind == UNIT_LINK);
    json_t *commands = noter_memo(self, "commands");
    json_int_t time_ns = 0;
    const char *old_flags = NULL;
    bool is_known =
        json_unpack(json_object_get(commands, output), "[Is]", &time_ns, &old_flags) == 0;
    AUTO_FREE char *change = is_known && (uint64_t)time_ns == old->modified_epoch_ns
                                 ? flags_compare(&clang_tool, old_flags, flags, &(unsigned){0})
                                 : NULL;
    if (change)
        noter_note(self, FILE_COMMAND, output, 0, change);
    json_object_set_new(
        commands, output,
        json_pack("[Is]", (json_int_t)state_of(output, 0).modified_epoch_ns, flags));
}

static void compare_input(struct noter *self, const struct file_note *input,
                          const struct process *reader) {
    if (input->fact != FILE_INPUT ||
        input->modified_epoch_ns + FILE_CLOCK_LAG_NS < reader->run_epoch_ns ||
        map_find(&self->seen, input->path))
        return;
    map_get(&self->seen, input->path);
    json_t *contents = noter_memo(self, "contents");
    json_int_t digest = (json_int_t)(state_of(input->path, UINT64_MAX).digest & INT64_MAX);
    if (digest && digest == json_integer_value(json_object_get(contents, input->path)))
        noter_note(self, FILE_SAME, input->path, 0, "");
    json_object_set_new(contents, input->path, json_integer(digest));
}

/* The checkout is that of the costliest of the user's compiles. */
static void note_history(const struct noter *self) {
    const struct build_unit *own = NULL;
    VECTOR_FOR_EACH (unit, &self->build->units) {
        if ((*unit)->kind == UNIT_COMPILE && !(*unit)->is_dependency &&
            (!own || (*unit)->busy_ns > own->busy_ns))
            own = *unit;
    }
    if (!own || self->build->units.count < 2)
        return;
    AUTO_FREE char *path =
        path_resolve(self->build->directory, own->package[0] ? own->package : own->name);
    struct map changes;
    history_read(path, &changes);
    VECTOR_FOR_EACH (count, &changes.values)
        noter_note(self, FILE_COMMITS, map_key(&changes, *count), *(unsigned *)*count, "");
    map_free(&changes);
}

static void note_dependencies(const struct noter *self, const struct package *needer) {
    AUTO_FREE char *path = concat(needer->folder, "/Cargo.toml", NULL);
    struct manifest manifest = manifest_read(path);
    VECTOR_FOR_EACH (package, &needer->needs) {
        AUTO_FREE char *key = concat(path, "/", (*package)->row.name, NULL);
        uint32_t line = 0;
        VECTOR_FOR_EACH (entry, &manifest.entries)
            line =
                !line && manifest_is_dependency(entry, (*package)->row.name) ? entry->line : line;
        if (line)
            noter_note(self, FILE_DEPENDENCY, key, line, "");
    }
    manifest_free(&manifest);
}

/* Those that a user can turn off: the members of `default`, and any that no other turns on. Free
 * the items. */
static word_list outermost_features(struct manifest *manifest, const struct package *package) {
    AUTO_FREE char *list = package_features(package->crate);
    word_list enabled = {0};
    word_list implied = {0};
    for (char *rest = list, *feature; (feature = strtok_r(rest, ", ", &rest));) {
        word_list listed = manifest_feature(manifest, feature);
        if (strcmp(feature, "default") != 0) {
            VECTOR_PUSH(&enabled, arena_copy(&manifest->arena, feature));
            words_add_count(&implied, listed.items, listed.count);
        }
        free(listed.items);
    }
    word_list outermost = {0};
    VECTOR_FOR_EACH (feature, &enabled) {
        if (!words_have(&implied, *feature))
            VECTOR_PUSH(&outermost, *feature);
    }
    free(enabled.items);
    free(implied.items);
    return outermost;
}

static void note_features(const struct noter *self, const struct package *package) {
    AUTO_FREE char *path = concat(package->folder, "/Cargo.toml", NULL);
    struct manifest manifest = manifest_read(path);
    word_list features = outermost_features(&manifest, package);
    VECTOR_FOR_EACH (needed, &package->needs) {
        const char *bringer = NULL;
        size_t count = 0;
        VECTOR_FOR_EACH (feature, &features) {
            bool brings = manifest_feature_brings(&manifest, *feature, (*needed)->row.name);
            bringer = brings ? *feature : bringer;
            count += brings;
        }
        AUTO_FREE char *key = concat(path, "/", (*needed)->row.name, NULL);
        if (count == 1)
            noter_note(self, FILE_FEATURE, key, 0, bringer);
    }
    free(features.items);
    manifest_free(&manifest);
}

static void note_packages(const struct noter *self) {
    struct packages packages;
    packages_find(&packages, self->build);
    VECTOR_FOR_EACH (item, &packages.all.values) {
        const struct package *package = *item;
        bool is_direct = false;
        VECTOR_FOR_EACH (needer, &package->needers)
            is_direct |= !(*needer)->is_dependency;
        if (!package->is_dependency && package->folder[0] == '/')
            note_dependencies(self, package);
        else if (is_direct && package->crate && package->needs.count)
            note_features(self, package);
    }
    crate_edits_note(self, &packages);
    packages_free(&packages);
}

static void add_read_file(struct map *read_files, const char *path, uint64_t modified_epoch_ns) {
    uint64_t *read_at =
        MATCHES(path, "/usr/include/*", "/usr/lib*/*") ? NULL : map_get(read_files, path);
    if (read_at && (!*read_at || modified_epoch_ns < *read_at))
        *read_at = modified_epoch_ns | 1;
}

void file_facts_add_unit(void *read_files, const struct build_unit *summary,
                         const struct unit *unit) {
    if (summary->is_dependency || summary->kind != UNIT_COMPILE)
        return;
    for (size_t i = 0; i < unit->input_count; i++) {
        const char *input = unit->inputs[i].path;
        AUTO_FREE char *path =
            concat(input[0] == '/' ? "" : unit->directory, input[0] == '/' ? "" : "/", input, NULL);
        add_read_file(read_files, path, unit->inputs[i].modified_epoch_ns);
    }
    AUTO_FREE char *source = path_resolve(unit->directory, unit->name);
    uint64_t changed_at = files_changed_at(source);
    add_read_file(read_files, source,
                  changed_at < summary->process->start_epoch_ns ? changed_at : 0);
}

static void note_contents(struct noter *self, const struct map *read_files) {
    VECTOR_FOR_EACH (read_at, &read_files->values) {
        AUTO_FREE char *path = realpath(map_key(read_files, *read_at), NULL);
        AUTO_FREE char *key = path ? concat("k", path, NULL) : NULL;
        if (key && !map_find(&self->seen, key) && map_get(&self->seen, key) &&
            files_changed_at(path) == *(uint64_t *)*read_at)
            noter_note(self, FILE_CONTENT, path, files_digest(path), "");
    }
}

void file_facts_note(struct build *build, const struct map *read_files, const char *folder,
                     const char *run) {
    AUTO_FREE char *log_path = concat(folder, "/", run, SEALED_LOG_SUFFIX, NULL);
    AUTO_FREE char *memo_path = concat(folder, "/" MEMO_FILE, NULL);
    int fd = build->has_files ? open(log_path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    json_t *memo = json_load_file(memo_path, 0, NULL);
    struct noter self = {build, must(fdopen(fd, "a")),
                         json_is_object(memo) ? json_incref(memo) : must(json_object()),
                         MAP_OF(bool)};
    json_decref(memo);
    /* Objects are compared as outputs, and not again as a link's inputs. */
    VECTOR_FOR_EACH (process, &build->processes) {
        VECTOR_FOR_EACH (file, &(*process)->files) {
            compare_output(&self, file);
            if (file->fact == FILE_OUTPUT && file->digest)
                map_get(&self.seen, file->path);
            compare_input(&self, file, *process);
        }
    }
    VECTOR_FOR_EACH (unit, &build->units) {
        compare_command(&self, *unit);
        VECTOR_FOR_EACH (input, &(*unit)->inputs)
            compare_input(&self, input, (*unit)->process);
    }
    note_contents(&self, read_files);
    note_history(&self);
    fingerprints_note(&self);
    note_packages(&self);
    fclose(self.log);
    AUTO_FREE char *partial = concat(folder, "/", run, MEMO_SUFFIX PARTIAL_SUFFIX, NULL);
    fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, recording_file_mode(partial));
    FILE *file = fd < 0 ? NULL : must(fdopen(fd, "w"));
    if (file && ((json_dumpf(self.memo, file, JSON_COMPACT) | fclose(file)) ||
                 rename(partial, memo_path) < 0))
        unlink(partial);
    json_decref(self.memo);
    map_free(&self.seen);
}

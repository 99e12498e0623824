#include "profile/record/fingerprints.h"

#include "profile/toolchain/flags.h"
#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/word_list.h"
#include <dirent.h>

#define HASH_DIGITS 16

/* Each of `deps` is its package, its name, whether it is public, and its own fingerprint's hash. */
#define DEPENDENCY_NAME 1

static const char *const keys[CARGO_CHANGE_COUNT] = {
    [CARGO_SOURCE_PATH] = "path",      [CARGO_COMPILER] = "rustc",
    [CARGO_FEATURES] = "features",     [CARGO_DECLARED_FEATURES] = "declared_features",
    [CARGO_TARGET] = "target",         [CARGO_PROFILE] = "profile",
    [CARGO_RUSTFLAGS] = "rustflags",   [CARGO_CONFIGURATION] = "config",
    [CARGO_PLATFORM] = "compile_kind", [CARGO_OTHER_BUILD] = "deps",
};

struct reader {
    const struct noter *noter;
    struct map listed;   /* Its keys are the folders that have been read. */
    struct map siblings; /* A word_list of hashes, by the path before them. */
    struct arena arena;
};

struct fingerprint {
    json_t *json; /* NULL if there is none. */
    const char *folder;
    uint64_t changed_at;
};

/* Its hashes have 64 bits without a sign. As reals, they still tell one from another. */
static json_t *parse(const char *text) {
    return text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

static struct fingerprint read_fingerprint(struct reader *self, const char *folder,
                                           const char *name) {
    const char *path = say(&self->arena, "%s/%s", folder, name);
    AUTO_FREE char *text = files_read(path, NULL);
    return (struct fingerprint){parse(text), folder, files_changed_at(path)};
}

static const char *json_name_in(struct reader *self, const char *folder) {
    DIR *listing = opendir(folder);
    const char *name = NULL;
    for (const struct dirent *entry; listing && !name && (entry = readdir(listing));)
        name = has_suffix(entry->d_name, ".json") ? arena_copy(&self->arena, entry->d_name) : NULL;
    if (listing)
        closedir(listing);
    return name;
}

/* Features are a list within a string. Free the items. */
static word_list names_in(struct reader *self, const json_t *json, enum cargo_change change) {
    word_list names = {0};
    json_t *list = change == CARGO_FEATURES ? parse(text_at(json, "features"))
                                            : json_incref(json_object_get(json, "deps"));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name =
            json_string_value(json_is_array(item) ? json_array_get(item, DEPENDENCY_NAME) : item);
        if (name)
            VECTOR_PUSH(&names, arena_copy(&self->arena, name));
    }
    json_decref(list);
    return names;
}

/* `+derive -std`; or empty. */
static const char *compare_names(struct reader *self, const json_t *old, const json_t *new,
                                 enum cargo_change change) {
    word_list names[] = {names_in(self, new, change), names_in(self, old, change)};
    const char *text = "";
    for (int side = 0; side < 2; side++) {
        VECTOR_FOR_EACH (name, &names[side]) {
            if (!words_have(&names[!side], *name))
                text = say(&self->arena, "%s%s%c%s", text, text[0] ? " " : "", "+-"[side], *name);
        }
    }
    free(names[0].items);
    free(names[1].items);
    return text;
}

/* A bit for each change. */
static unsigned compare(struct reader *self, const json_t *old, const json_t *new) {
    unsigned changes = 0;
    for (enum cargo_change change = 0; change < CARGO_CHANGE_COUNT; change++) {
        const json_t *before = keys[change] ? json_object_get(old, keys[change]) : NULL;
        bool differs = keys[change]
                           ? before && !json_equal(before, json_object_get(new, keys[change]))
                           : compare_names(self, old, new, change)[0] != '\0';
        changes |= (unsigned)differs << change;
    }
    return changes;
}

static const word_list *hashes_after(struct reader *self, const char *stem) {
    const char *folder = arena_copy_bytes(&self->arena, stem, (size_t)(path_last(stem) - stem));
    DIR *listing = map_find(&self->listed, folder) ? NULL : opendir(folder);
    map_get(&self->listed, folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int size = (int)strlen(entry->d_name) - HASH_DIGITS;
        word_list *hashes = size < 0 ? NULL
                                     : map_get(&self->siblings, say(&self->arena, "%s%.*s", folder,
                                                                    size, entry->d_name));
        if (hashes)
            VECTOR_PUSH(hashes, arena_copy(&self->arena, entry->d_name + size));
    }
    if (listing)
        closedir(listing);
    return map_get(&self->siblings, stem);
}

static const char *with_hash(struct reader *self, const char *path, const char *own,
                             const char *other) {
    char *copy = (char *)arena_copy(&self->arena, path);
    for (char *at = copy; (at = strstr(at, own)); at += HASH_DIGITS)
        memcpy(at, other, HASH_DIGITS);
    return copy;
}

/* What `cargo check` has made is no earlier build of what `cargo build` makes. */
static bool is_only_checked(struct reader *self, const struct build_unit *crate, const char *own,
                            const char *hash) {
    const struct invocation *rustc = &crate->process->invocation;
    const char *stem = with_hash(self,
                                 say(&self->arena, "%s/lib%s-%s",
                                     invocation_last(rustc, ARGUMENT_OUTPUT_FOLDER).value,
                                     invocation_last(rustc, ARGUMENT_CRATE_NAME).value, own),
                                 own, hash);
    return files_changed_at(say(&self->arena, "%s.rmeta", stem)) &&
           !files_changed_at(say(&self->arena, "%s.rlib", stem));
}

/* Of its builds before this run, the closest, and then the latest. One for macros and scripts may
 * lie beside one for the program, and one version beside another. */
static struct fingerprint find_last(struct reader *self, const struct build_unit *crate,
                                    const struct fingerprint *new, const char *name) {
    const char *extra = invocation_setting(&crate->process->invocation, "extra-filename");
    const char *own =
        extra && strlen(extra) == HASH_DIGITS + 1 ? strstr(new->folder, extra + 1) : NULL;
    struct fingerprint last = {0};
    if (!own)
        return last;
    const word_list *hashes = hashes_after(
        self, arena_copy_bytes(&self->arena, new->folder, (size_t)(own - new->folder)));
    int fewest = CARGO_CHANGE_COUNT + 1;
    VECTOR_FOR_EACH (hash, hashes) {
        if (strcmp(*hash, extra + 1) == 0 || is_only_checked(self, crate, extra + 1, *hash) !=
                                                 is_only_checked(self, crate, extra + 1, extra + 1))
            continue;
        struct fingerprint other =
            read_fingerprint(self, with_hash(self, new->folder, extra + 1, *hash), name);
        int count =
            __builtin_popcount(compare(self, other.json, new->json) & ~(1U << CARGO_OTHER_BUILD));
        bool is_better =
            other.json && other.changed_at < crate->process->run_epoch_ns &&
            (count < fewest || (count == fewest && other.changed_at > last.changed_at));
        json_decref(is_better ? last.json : other.json);
        last = is_better ? other : last;
        fewest = is_better ? count : fewest;
    }
    return last;
}

/* The fingerprint has only a hash of the profile, so its flags are known only from a recording. */
static const char *compare_flags(struct reader *self, const struct build_unit *crate,
                                 const char *old_folder, const char *flags) {
    const char *old =
        json_string_value(json_object_get(noter_memo(self->noter, "crates"), old_folder));
    AUTO_FREE char *change =
        old ? flags_compare(crate->process->invocation.tool, old, flags, &(unsigned){0}) : NULL;
    return arena_copy(&self->arena, change ? change : "");
}

static void note_change(struct reader *self, const struct build_unit *crate, const char *output,
                        const struct fingerprint sides[2], const char *flags) {
    unsigned changes = compare(self, sides[0].json, sides[1].json);
    enum cargo_change change = 0;
    while (change < CARGO_CHANGE_COUNT && !(changes >> change & 1))
        change++;
    const char *how = "";
    if (change == CARGO_FEATURES || change == CARGO_DEPENDENCIES)
        how = compare_names(self, sides[0].json, sides[1].json, change);
    else if (change == CARGO_PROFILE)
        how = compare_flags(self, crate, sides[0].folder, flags);
    if (change < CARGO_CHANGE_COUNT)
        noter_note(self->noter, FILE_SETTING, output, change, how);
}

static void note_crate(struct reader *self, const struct build_unit *crate) {
    const struct process *noter = NULL;
    const struct file_note *output = build_old_output(self->noter->build, crate, &noter);
    const struct file_note *seen = NULL;
    VECTOR_FOR_EACH (note, &crate->process->files)
        seen = note->fact == FILE_FINGERPRINT ? note : seen;
    const char *name = output && seen ? json_name_in(self, seen->path) : NULL;
    if (!name)
        return;
    struct fingerprint sides[] = {{parse(seen->text), seen->path, 0},
                                  read_fingerprint(self, seen->path, name)};
    if (sides[1].json && !sides[0].json)
        sides[0] = find_last(self, crate, &sides[1], name);
    AUTO_FREE char *flags = flags_from(&crate->process->invocation, false);
    if (sides[0].json && sides[1].json)
        note_change(self, crate, output->path, sides, flags);
    json_object_set_new(noter_memo(self->noter, "crates"), seen->path, json_string(flags));
    json_decref(sides[0].json);
    json_decref(sides[1].json);
}

/* Those that `cargo clean` has removed. */
static void forget_lost(const struct noter *noter) {
    json_t *crates = json_object_get(noter->memo, "crates");
    const char *folder;
    json_t *flags;
    void *next;
    json_object_foreach_safe(crates, next, folder, flags) {
        if (!files_exist(folder, "."))
            json_object_del(crates, folder);
    }
}

void fingerprints_note(const struct noter *noter) {
    struct reader self = {noter, MAP_OF(bool), MAP_OF(word_list), {0}};
    forget_lost(noter);
    VECTOR_FOR_EACH (unit, &noter->build->units) {
        if (build_unit_is_crate(*unit))
            note_crate(&self, *unit);
    }
    VECTOR_FOR_EACH (hashes, &self.siblings.values)
        free(((word_list *)*hashes)->items);
    map_free(&self.listed);
    map_free(&self.siblings);
    arena_free(&self.arena);
}

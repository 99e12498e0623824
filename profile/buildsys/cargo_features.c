#include "profile/buildsys/cargo_features.h"

#include "profile/toolchain/manifest.h"
#include "profile/util/prose.h"

#define LIST_NAME "dependencies."
#define DEFAULTS_KEY "default[-_]features"

struct editor {
    struct build_files *files;
    const struct feature_request *request;
    edit_list *edits;
    struct arena *arena;
    const char *path;
    const char *text;
    struct manifest manifest;
    bool inherits; /* Some place does. */
};

/* What one place says of the dependency. */
struct listing {
    word_list features;
    bool inherits;
};

/* Returns whether the field gives way to the new ones. */
static bool take_field(struct editor *self, struct listing *listing, const char *key,
                       const char *value) {
    listing->inherits |= strcmp(key, "workspace") == 0;
    if (strcmp(key, "features") != 0)
        return self->request->drops_defaults && MATCHES(key, DEFAULTS_KEY);
    word_list old = manifest_strings(&self->manifest, value);
    if (!self->request->drops_defaults)
        words_add_count(&listing->features, old.items, old.count);
    free(old.items);
    return true;
}

/* Each stands between `before` and `after`. Only the workspace can turn its defaults off. */
static const char *new_fields(struct editor *self, struct listing *listing, const char *before,
                              const char *after) {
    VECTOR_FOR_EACH (feature, &self->request->features) {
        if (!words_have(&listing->features, *feature))
            VECTOR_PUSH(&listing->features, *feature);
    }
    const char *list = "";
    VECTOR_FOR_EACH (feature, &listing->features)
        list = say(self->arena, "%s%s\"%s\"", list, list[0] ? ", " : "", *feature);
    free(listing->features.items);
    self->inherits |= listing->inherits;
    const char *text = self->request->drops_defaults && !listing->inherits
                           ? say(self->arena, "%sdefault-features = false%s", before, after)
                           : "";
    return list[0] ? say(self->arena, "%s%sfeatures = [%s]%s", text, before, list, after) : text;
}

/* `NAME = "1"`, or `NAME = { version = "1" }`. A comment after it stays. */
static void edit_line(struct editor *self, const struct manifest_entry *entry) {
    const char *value = entry->value + strspn(entry->value, " \t");
    struct listing listing = {0};
    const char *kept = "";
    manifest_entries fields = manifest_fields(&self->manifest, value);
    VECTOR_FOR_EACH (field, &fields) {
        if (!take_field(self, &listing, field->key, field->value))
            kept = say(self->arena, "%s%s%.*s", kept, kept[0] ? ", " : "",
                       (int)(field->end - field->start), value + field->start);
    }
    size_t size = manifest_value_size(value);
    kept = *value == '{' ? kept : say(self->arena, "version = %.*s", (int)size, value);
    free(fields.items);
    size_t start = entry->end - (self->text[entry->end - 1] == '\n') - strlen(value);
    VECTOR_PUSH(self->edits, (struct text_edit){self->path, start, start + size,
                                                say(self->arena, "{ %s%s }", kept,
                                                    new_fields(self, &listing, ", ", ""))});
}

/* `[dependencies.NAME]` with its fields below, or `NAME.version = "1"`. */
static void edit_table(struct editor *self, const char *key, bool has_heading) {
    struct listing listing = {0};
    const struct manifest_entry *last = NULL;
    size_t size = strlen(key);
    VECTOR_FOR_EACH (entry, &self->manifest.entries) {
        if (!entry->value || strncmp(entry->key, key, size) != 0 || entry->key[size] != '.')
            continue;
        last = entry;
        if (take_field(self, &listing, entry->key + size + 1, entry->value))
            VECTOR_PUSH(self->edits, (struct text_edit){self->path, entry->start, entry->end, ""});
    }
    const char *name = strstr(key, LIST_NAME) + strlen(LIST_NAME);
    const char *lines =
        new_fields(self, &listing, has_heading ? "" : say(self->arena, "%s.", name), "\n");
    if (last && lines[0])
        build_files_insert(
            self->files, self->edits, self->path, last->end,
            say(self->arena, "%s%s", self->text[last->end - 1] == '\n' ? "" : "\n", lines));
}

static bool is_place(const struct editor *self, const struct manifest_entry *entry,
                     bool is_workspace) {
    struct manifest_entry own = *entry;
    if (MATCHES(entry->key, "workspace.*") != is_workspace ||
        MATCHES(own.key, "*dev[-_]" LIST_NAME "*"))
        return false;
    own.key += is_workspace ? strlen("workspace.") : 0;
    return manifest_is_dependency(&own, self->request->crate);
}

/* Returns whether it has a place. */
static bool edit_manifest(struct editor *self, const char *folder, bool is_workspace) {
    self->path = plan_path(folder, "Cargo.toml");
    self->text = build_files_read(self->files, self->path);
    self->manifest = manifest_read(view_file(self->files->snapshot, self->path));
    word_list done = {0};
    for (size_t i = 0; self->text && i < self->manifest.entries.count; i++) {
        const struct manifest_entry *entry = &self->manifest.entries.items[i];
        if (!is_place(self, entry, is_workspace))
            continue;
        const char *end = strchrnul(strstr(entry->key, LIST_NAME) + strlen(LIST_NAME), '.');
        const char *key = arena_copy_bytes(self->arena, entry->key, (size_t)(end - entry->key));
        if (words_have(&done, key))
            continue;
        VECTOR_PUSH(&done, key);
        if (entry->value && !*end)
            edit_line(self, entry);
        else
            edit_table(self, key, !entry->value);
    }
    free(done.items);
    manifest_free(&self->manifest);
    return done.count > 0;
}

bool cargo_features_ask(struct build_files *files, const char *package_folder,
                        const struct feature_request *request, edit_list *edits) {
    struct editor self = {files, request, edits, .arena = &files->runner->arena};
    bool has_place = edit_manifest(&self, package_folder, false);
    return self.inherits && request->drops_defaults ? edit_manifest(&self, files->top, true)
                                                    : has_place;
}

#include "profile/tune/result_folder.h"

#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_FILE "state.json"
#define STATE_MARK "ccprof tune"

static const char *path_of(struct result_folder *self, const char *name) {
    return say(&self->arena, "%s/%s", self->path, name);
}

static const char *digest_of(struct result_folder *self, const char *name) {
    return say(&self->arena, "%" PRIx64, files_digest(path_of(self, name)));
}

static bool is_own(struct result_folder *self, const char *name) {
    struct stat status;
    AUTO_FREE char *parent = files_parent(path_of(self, name));
    bool is_through_link =
        strchr(name, '/') && lstat(parent, &status) == 0 && !S_ISDIR(status.st_mode);
    if (is_through_link || lstat(path_of(self, name), &status) < 0)
        return !is_through_link;
    if (strcmp(name, STATE_FILE) == 0)
        return S_ISREG(status.st_mode) &&
               strcmp(text_at(self->state, "written_by"), STATE_MARK) == 0;
    return S_ISREG(status.st_mode) &&
           strcmp(text_at(json_object_get(self->state, "files"), name), digest_of(self, name)) == 0;
}

static const char *refusal_of(struct result_folder *self, const char *name) {
    return is_own(self, name) ? NULL
                              : say(&self->arena,
                                    "%s: is not as `tune` wrote it, and will not be overwritten; "
                                    "move it away, or give -o another folder",
                                    path_of(self, name));
}

const char *result_folder_open(struct result_folder *self, const char *path,
                               const char *const *names) {
    *self = (struct result_folder){path, .written = must(json_object())};
    if (!files_make_folder(path) || access(path, W_OK) < 0)
        return say(&self->arena, "%s: cannot write there: %s", path, strerror(errno));
    AUTO_FREE char *text = files_read(path_of(self, STATE_FILE), NULL);
    self->state = text ? json_loads(files_skip_mark(text), 0, NULL) : NULL;
    const char *refusal = refusal_of(self, STATE_FILE);
    for (; *names && !refusal; names++)
        refusal = refusal_of(self, *names);
    self->state = self->state ? self->state : must(json_pack("{ss}", "written_by", STATE_MARK));
    if (!json_is_object(json_object_get(self->state, "trials")))
        json_object_set_new(self->state, "trials", must(json_object()));
    return refusal;
}

/* A build that includes the file is configured again if its time changes. */
const char *result_folder_write(struct result_folder *self, const char *name, const char *text) {
    const char *refusal = refusal_of(self, name);
    AUTO_FREE char *old = files_read(path_of(self, name), NULL);
    if (!refusal && !(old && strcmp(old, text) == 0) &&
        !files_write(path_of(self, name), text, strlen(text)))
        return say(&self->arena, "%s: cannot be written: %s", path_of(self, name), strerror(errno));
    if (!refusal)
        json_object_set_new(self->written, name, json_string(digest_of(self, name)));
    return refusal;
}

bool result_folder_keep(struct result_folder *self) {
    json_t *files = json_object_get(self->state, "files");
    bool has_fix = false;
    const char *name;
    const json_t *digest;
    json_object_foreach (files, name, digest)
        has_fix |= MATCHES(name, "patches/*", "trades/*") && files_exist(self->path, name);
    return has_fix && json_object_update(self->written, files) == 0;
}

const char *result_folder_close(struct result_folder *self) {
    const char *name;
    const json_t *digest;
    json_object_foreach (json_object_get(self->state, "files"), name, digest) {
        if (!json_object_get(self->written, name) && !strstr(name, "..") && is_own(self, name))
            unlink(path_of(self, name));
    }
    json_object_set_new(self->state, "files", json_deep_copy(self->written));
    AUTO_FREE char *text = must(json_dumps(self->state, JSON_COMPACT));
    return result_folder_write(self, STATE_FILE, text);
}

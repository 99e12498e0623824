#include "profile/record/noter.h"

#include "profile/read/live.h"
#include <inttypes.h>

void noter_note(const struct noter *self, enum file_fact fact, const char *path, uint64_t number,
                const char *words) {
    bool is_digest = fact == FILE_CONTENT;
    AUTO_FREE char *text = text_format("%c%016x%016" PRIx64 "%016" PRIx64 "%s", fact, 0,
                                       is_digest ? 0 : number, is_digest ? number : 0, words);
    struct log_header header = {LOG_MAGIC, RECORDING_VERSION, LOG_FILE,
                                (uint32_t)(sizeof header + strlen(path) + strlen(text) + 2),
                                .epoch_ns = live_now_epoch_ns()};
    fwrite(&header, sizeof header, 1, self->log);
    fprintf(self->log, "%s%c%s%c", path, 0, text, 0);
    /* An edit's cost is kept only if the edit was the reason, which this may overrule. */
    if (fact == FILE_SETTING)
        build_add_file_fact(self->build,
                            (struct file_note){fact, arena_copy(&self->build->arena, path),
                                               .size = number, .text = ""});
}

json_t *noter_memo(const struct noter *self, const char *key) {
    if (!json_is_object(json_object_get(self->memo, key)))
        json_object_set_new(self->memo, key, json_object());
    return json_object_get(self->memo, key);
}

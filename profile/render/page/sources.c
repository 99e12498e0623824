#include "profile/render/page/sources.h"

#include "profile/util/files.h"
#include "profile/util/json_values.h"
#include "profile/util/paths.h"
#include <sys/stat.h>

#define ROWS_WITH_SOURCES 200
#define CONTEXT_LINES 3
#define LONGEST_LINE 200
#define LARGEST_SOURCE (16 << 20)

/* A recording has digests of the user's sources. Any other file has only its time, which a fresh
 * checkout changes too. */
static const char *state_of(const struct report *report, const char *path) {
    if (report->saved)
        return "unsure";
    AUTO_FREE char *real = realpath(path, NULL);
    const struct file_note *note =
        build_file_fact(&report->build, FILE_CONTENT, real ? real : path);
    if (note)
        return note->digest == files_digest(path) ? "same" : "changed";
    return files_changed_at(path) < report->build.start_epoch_ns ? "same" : "unsure";
}

static void add_lines(json_t *lines, const char *path, uint64_t wanted) {
    AUTO_FREE char *text = files_read(path, NULL);
    struct arena arena = {0};
    uint64_t number = 0;
    FOR_EACH_LINE (line, text ? files_skip_mark(text) : NULL) {
        if (++number > wanted + CONTEXT_LINES)
            break;
        if (number + CONTEXT_LINES < wanted)
            continue;
        size_t size = strcspn(line, "\r\n");
        AUTO_FREE char *key = text_format("%llu", (unsigned long long)number);
        json_object_set_new(
            lines, key,
            json_string(arena_text(&arena, line, size < LONGEST_LINE ? size : LONGEST_LINE)));
    }
    arena_free(&arena);
}

static void add_place(json_t *sources, struct report *report, const char *folder,
                      const json_t *row) {
    const char *file = text_at(row, "file");
    AUTO_FREE char *path = path_resolve(folder, file);
    struct stat status;
    if (!count_at(row, "line") || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_SOURCE)
        return;
    bool is_new = !json_object_get(sources, file);
    if (is_new)
        json_object_set_new(sources, file,
                            json_pack("{ss s{}}", "state", state_of(report, path), "lines"));
    const json_t *source = json_object_get(sources, file);
    if (strcmp(text_at(source, "state"), "changed") != 0)
        add_lines(json_object_get(source, "lines"), path, count_at(row, "line"));
    else if (is_new)
        build_warn(&report->build, file,
                   "has changed since it was recorded, so its lines are not in the page");
}

json_t *page_sources_make(struct report *report, const char *folder, const json_t *shown) {
    json_t *sources = must(json_object());
    for (size_t i = 0; i < json_array_size(shown); i++) {
        const json_t *rows = json_object_get(json_array_get(shown, i), "rows");
        for (size_t row = 0; row < json_array_size(rows) && row < ROWS_WITH_SOURCES; row++)
            add_place(sources, report, folder, json_array_get(rows, row));
    }
    return sources;
}

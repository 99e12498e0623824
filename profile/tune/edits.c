#include "profile/tune/edits.h"

#include "profile/util/files.h"

#include <unistd.h>

#define CONTEXT 3

struct lines edits_read_lines(const char *path) {
    size_t size = 0;
    struct lines lines = {.text = files_read(path, &size)};
    const char *end = lines.text ? lines.text + size : NULL;
    for (const char *at = lines.text; at != end; lines.count++) {
        VECTOR_PUSH(&lines.starts, at);
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        at = feed ? feed + 1 : end;
    }
    VECTOR_PUSH(&lines.starts, end);
    return lines;
}

void edits_free_lines(struct lines *lines) {
    free(lines->text);
    free(lines->starts.items);
}

/* Lines count from 1. */
static void put_line(FILE *file, const struct lines *lines, size_t line) {
    fwrite(lines->starts.items[line - 1], 1,
           (size_t)(lines->starts.items[line] - lines->starts.items[line - 1]), file);
}

static bool is_edit_at(const struct edit *edit, const char *path, size_t line) {
    return edit->line == line && strcmp(edit->path, path) == 0;
}

static bool is_removed(const line_edit_list *edits, const char *path, size_t line) {
    VECTOR_FOR_EACH (edit, edits) {
        if (!edit->insertion && is_edit_at(edit, path, line))
            return true;
    }
    return false;
}

char *line_edits_apply(const line_edit_list *edits, const char *path, size_t *size) {
    struct lines lines = edits_read_lines(path);
    if (!lines.text) {
        edits_free_lines(&lines);
        return NULL;
    }
    char *text;
    FILE *file = must(open_memstream(&text, size));
    for (size_t line = 1; line <= lines.count; line++) {
        if (is_removed(edits, path, line))
            fputc('\n', file);
        else
            put_line(file, &lines, line);
        VECTOR_FOR_EACH (edit, edits) {
            if (edit->insertion && is_edit_at(edit, path, line))
                fprintf(file, "%s\n#line %zu\n", edit->insertion, line + 1);
        }
    }
    fclose(file);
    edits_free_lines(&lines);
    return text;
}

static bool write_copy(const line_edit_list *edits, const char *path, const char *copy) {
    size_t size;
    AUTO_FREE char *text = line_edits_apply(edits, path, &size);
    return text && files_write(copy, text, size);
}

const char *edits_make_tree(struct tune *tune, const line_edit_list *edits) {
    const char *tree = replayer_path(&tune->runner, "-tree");
    bool is_made = true;
    VECTOR_FOR_EACH (source, &tune->sources)
        is_made &= files_make_folder(SAY("%s%s", tree, (*source)->folder));
    VECTOR_FOR_EACH (item, &tune->own_files.values) {
        const char *spelt = map_key(&tune->own_files, *item);
        AUTO_FREE char *real = realpath(spelt, NULL);
        AUTO_FREE char *copy = concat(tree, spelt, NULL);
        AUTO_FREE char *folder = xstrndup(copy, (size_t)(path_last(copy) - copy));
        AUTO_FREE char *settled = path_resolve("", copy);
        if (!real || !path_is_below(tree, settled) || !files_make_folder(folder) ||
            access(copy, F_OK) == 0)
            continue;
        bool is_edited = false;
        VECTOR_FOR_EACH (edit, edits)
            is_edited |= strcmp(edit->path, real) == 0;
        is_made &= is_edited ? write_copy(edits, real, copy) : symlink(real, copy) == 0;
    }
    return is_made ? tree : NULL;
}

static size_t edits_at(const line_edit_list *edits, const char *path, size_t line,
                       bool are_insertions) {
    size_t count = 0;
    VECTOR_FOR_EACH (edit, edits)
        count += is_edit_at(edit, path, line) && !edit->insertion != are_insertions;
    return count;
}

static bool is_touched(const line_edit_list *edits, const char *path, size_t line) {
    return edits_at(edits, path, line, false) || edits_at(edits, path, line, true);
}

static void put_hunk_lines(FILE *patch, const line_edit_list *edits, const char *path,
                           const struct lines *lines, size_t line) {
    const char *end = lines->starts.items[line];
    fputc(is_removed(edits, path, line) ? '-' : ' ', patch);
    put_line(patch, lines, line);
    if (end[-1] != '\n')
        fputs("\n\\ No newline at end of file\n", patch);
    VECTOR_FOR_EACH (edit, edits) {
        if (edit->insertion && is_edit_at(edit, path, line))
            fprintf(patch, "+%s%s", edit->insertion,
                    end - lines->text > 1 && end[-2] == '\r' ? "\r\n" : "\n");
    }
}

/* Both git and patch take a name in C's quotes. */
static void put_name(FILE *patch, const char *lead, const char *side, const char *name) {
    bool is_plain = !name[strcspn(name, " \t\"\\\n")];
    fprintf(patch, "%s %s%s/", lead, is_plain ? "" : "\"", side);
    for (; *name; name++)
        fprintf(patch, strchr("\t\"\\\n", *name) ? "\\%03o" : "%c", *name);
    fputs(is_plain ? "\n" : "\"\n", patch);
}

static void write_file_patch(const line_edit_list *edits, FILE *patch, const char *path,
                             const char *name) {
    struct lines lines = edits_read_lines(path);
    put_name(patch, "---", "a", name);
    put_name(patch, "+++", "b", name);
    size_t new_first = 1;
    for (size_t line = 1, old_first = 1; line <= lines.count; line++) {
        if (!is_touched(edits, path, line))
            continue;
        size_t first = line > CONTEXT ? line - CONTEXT : 1;
        size_t last = line;
        for (size_t at = line; at <= lines.count && at <= last + 2 * (size_t)CONTEXT + 1; at++)
            last = is_touched(edits, path, at) ? at : last;
        last = last + CONTEXT < lines.count ? last + CONTEXT : lines.count;
        size_t new_count = 0;
        for (size_t at = first; at <= last; at++)
            new_count += !is_removed(edits, path, at) + edits_at(edits, path, at, true);
        new_first += first - old_first;
        fprintf(patch, "@@ -%zu,%zu +%zu,%zu @@\n", first, last - first + 1, new_first - !new_count,
                new_count);
        for (size_t at = first; at <= last; at++)
            put_hunk_lines(patch, edits, path, &lines, at);
        new_first += new_count;
        old_first = last + 1;
        line = last;
    }
    edits_free_lines(&lines);
}

void edits_write_patch(struct tune *tune, FILE *patch) {
    AUTO_FREE char *top = realpath(tune->top, NULL);
    struct map done = {0};
    VECTOR_FOR_EACH (edit, &tune->edits) {
        if (top && !map_find(&done, edit->path))
            write_file_patch(&tune->edits, patch, edit->path, path_below(top, edit->path));
        map_get(&done, edit->path);
    }
    map_free(&done);
}

#include "profile/rewrite/layout.h"

#include "profile/util/files.h"
#include "profile/util/prose.h"
#include <stdio.h>

static size_t text_start(const struct file *file) {
    return (size_t)(files_skip_mark(file->text) - file->text);
}

size_t layout_line_start(const struct file *file, size_t offset) {
    const char *previous = memrchr(file->text, '\n', offset);
    return previous ? (size_t)(previous + 1 - file->text) : text_start(file);
}

size_t layout_line_end(const struct file *file, size_t offset) {
    const char *end = strchrnul(file->text + offset, '\n');
    return (size_t)(end - file->text) + (*end != '\0');
}

bool layout_is_blank_after(const struct file *file, size_t offset) {
    return file->text[offset + strspn(file->text + offset, " \t\r")] == '\n';
}

bool layout_is_blank_before(const struct file *file, size_t offset) {
    return offset <= text_start(file) ||
           layout_is_blank_after(file, layout_line_start(file, offset - 1));
}

size_t layout_start_with_comments(const struct file *file, size_t offset) {
    size_t start = layout_line_start(file, offset);
    while (start > text_start(file)) {
        size_t above = layout_line_start(file, start - 1);
        AUTO_FREE char *line = xstrndup(file->text + above, start - above);
        const char *words = line + strspn(line, " \t");
        if (MATCHES(words, "*\\*/\n", "*\\*/\r\n") && !MATCHES(words, "//*")) {
            size_t opening = start - 1;
            while (opening > 0 && strncmp(file->text + opening, "/*", 2) != 0)
                opening--;
            above = layout_line_start(file, opening);
            if (above + strspn(file->text + above, " \t") != opening)
                break;
        } else if (!MATCHES(words, "//*")) {
            break;
        }
        start = above;
    }
    return start;
}

const char *layout_indentation(struct codebase *self, const struct file *file, size_t offset) {
    const char *line = file->text + layout_line_start(file, offset);
    return arena_copy_bytes(&self->arena, line, strspn(line, " \t"));
}

const char *layout_in_namespaces(struct codebase *self, const struct file *file,
                                 const char *namespaces, const char *lines, const char *gap) {
    const char *remark = strstr(file->text, "}  // namespace")  ? "  // namespace "
                         : strstr(file->text, "} // namespace") ? " // namespace "
                                                                : NULL;
    const char *opening = "";
    const char *closing = "";
    for (const char *at = namespaces; *at; at += strspn(at, ":")) {
        bool is_inline = strncmp(at, INLINE_MARK, strlen(INLINE_MARK)) == 0;
        at += is_inline ? strlen(INLINE_MARK) : 0;
        const char *name = arena_copy_bytes(&self->arena, at, strcspn(at, ":"));
        opening =
            say(&self->arena, "%s%snamespace %s {\n", opening, is_inline ? "inline " : "", name);
        closing = say(&self->arena, "}%s%s\n%s", remark ? remark : "", remark ? name : "", closing);
        at += strlen(name);
    }
    return namespaces[0] ? say(&self->arena, "%s%s%s%s%s", opening, gap, lines, gap, closing)
                         : lines;
}

void layout_replace(struct codebase *self, edit_list *edits, const struct file *file,
                    struct range range, const char *text) {
    const char *first = strchr(file->text, '\n');
    bool has_returns = first && first > file->text && first[-1] == '\r';
    char *own = arena_allocate(&self->arena, 2 * strlen(text) + 1);
    for (char *to = own; *text; text++) {
        if (*text == '\n' && has_returns)
            *to++ = '\r';
        if (*text != '\r' || text[1] != '\n')
            *to++ = *text;
    }
    VECTOR_PUSH(edits, (struct text_edit){file->path, range.start, range.end, own});
}

void layout_insert(struct codebase *self, edit_list *edits, const struct file *file, size_t offset,
                   const char *lines) {
    if (offset == file->size && offset > text_start(file) && file->text[offset - 1] != '\n')
        layout_replace(self, edits, file, (struct range){offset, offset}, "\n");
    layout_replace(self, edits, file, (struct range){offset, offset}, lines);
}

static const char *find_style(const struct codebase *self, const struct file *file) {
    const char *top = self->request->project->top;
    for (const char *folder = file->path; folder != top && path_is_below(top, folder);) {
        folder = plan_path(folder, "..");
        for (const char *const *name = LIST(".clang-format", "_clang-format"); *name; name++) {
            if (files_exist(folder, *name))
                return plan_path(folder, *name);
        }
    }
    return NULL;
}

const char *layout_format(struct codebase *self, const struct file *file, const char *lines) {
    struct runner *runner = self->request->runner;
    const char *style = find_style(self, file);
    const char *path = runner_path(runner, ".cpp");
    if (!style || !files_write(path, lines, strlen(lines)))
        return lines;
    struct task task = {self->request->view, self->request->project->top, .words = {0}};
    words_add(&task.words,
              LIST("clang-format", "-i", say(&self->arena, "--style=file:%s", style), path));
    runner_run(runner, &task, 1);
    AUTO_FREE char *formatted = task.has_succeeded ? files_read(path, NULL) : NULL;
    remove(path);
    return formatted && formatted[0] ? arena_copy(&self->arena, formatted) : lines;
}

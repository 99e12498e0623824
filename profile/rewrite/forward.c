#include "profile/rewrite/forward.h"

#include "profile/rewrite/layout.h"
#include "profile/util/prose.h"

static size_t first_use(const struct need *need) {
    size_t first = need->offset;
    VECTOR_FOR_EACH (other, &need->file->needs) {
        if ((*other)->class == need->class && (*other)->offset < first)
            first = (*other)->offset;
    }
    return first;
}

/* The file's first declaration in the class's namespace, if that will do; or NULL. */
static const struct spot *find_spot(const struct need *need) {
    const struct file *file = need->file;
    const struct spot *first = NULL;
    VECTOR_FOR_EACH (spot, &file->spots) {
        if (strcmp(spot->namespaces, need->class->namespaces) == 0 &&
            (!first || spot->range.start < first->range.start))
            first = spot;
    }
    if (!first || first->range.start > first_use(need) ||
        ranges_find(&file->conditionals, first->range.start))
        return NULL;
    size_t line = layout_line_start(file, first->range.start);
    AUTO_FREE char *before = xstrndup(file->text + line, first->range.start - line);
    return MATCHES(before, "*{*", "*namespace*") ? NULL : first;
}

/* A macro often names an inline namespace, or has one only in some configurations. Then only a
 * namespace that the file opens itself will do. */
bool forward_is_possible(const struct need *need) {
    const struct class *class = need->class;
    const char *text = class_owner(class)->text;
    return find_spot(need) || (!strstr(class->namespaces, INLINE_MARK) &&
                               !strstr(text, "_NAMESPACE") && !strstr(text, "NAMESPACE_"));
}

/* The name that the line declares, if it is a declaration such as ours; or NULL. */
static const char *declared_at(const struct file *file, size_t offset) {
    const char *line = file->text + offset + strspn(file->text + offset, " \t");
    AUTO_FREE char *whole = xstrndup(line, strcspn(line, "\r\n"));
    return MATCHES(whole, "class *;", "struct *;", "union *;") && !strpbrk(whole, "{*(")
               ? strchr(line, ' ') + 1
               : NULL;
}

static size_t find_offset(const struct need *need) {
    const struct file *file = need->file;
    const struct spot *spot = find_spot(need);
    if (!spot) {
        const struct range *conditional = ranges_find(&file->conditionals, file->code_start);
        size_t offset =
            layout_start_with_comments(file, conditional ? conditional->start : file->code_start);
        return offset > file->preamble_end ? offset : file->preamble_end;
    }
    size_t offset = layout_line_start(file, spot->range.start);
    if (!declared_at(file, offset)) {
        offset = layout_start_with_comments(file, offset);
        return offset > file->preamble_end ? offset : file->preamble_end;
    }
    while (declared_at(file, offset) && strcmp(declared_at(file, offset), need->class->name) < 0)
        offset = layout_line_end(file, offset);
    return offset;
}

static int in_text_order(const void *left, const void *right) {
    const struct need *a = *(struct need *const *)left;
    const struct need *b = *(struct need *const *)right;
    int order = COMPARE(a->file->index, b->file->index);
    order = order ? order : strcmp(a->class->namespaces, b->class->namespaces);
    return order ? order : strcmp(a->class->name, b->class->name);
}

static bool stand_together(const struct need *need, const struct need *other) {
    return need->file == other->file && find_offset(need) == find_offset(other) &&
           strcmp(need->class->namespaces, other->class->namespaces) == 0;
}

void forward_write(struct codebase *self, const struct cut *cut, edit_list *edits) {
    need_list needs = cut->declared;
    VECTOR_SORT(&needs, in_text_order);
    for (size_t first = 0, end = 0; first < needs.count; first = end) {
        const struct need *need = needs.items[first];
        const struct file *file = need->file;
        const struct spot *spot = find_spot(need);
        const char *indentation = spot ? layout_indentation(self, file, spot->range.start) : "";
        const char *lines = "";
        for (; end < needs.count && stand_together(need, needs.items[end]); end++)
            lines = say(&self->arena, "%s%s%s %s;\n", lines, indentation,
                        needs.items[end]->class->keyword, needs.items[end]->class->name);
        if (!spot)
            lines = layout_in_namespaces(self, file, need->class->namespaces, lines, "");
        if (!spot || !declared_at(file, layout_line_start(file, spot->range.start)))
            lines = say(&self->arena, "%s\n", lines);
        layout_insert(self, edits, file, find_offset(need), lines);
    }
}

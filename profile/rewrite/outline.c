#include "profile/rewrite/outline.h"

#include "profile/rewrite/layout.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include <ctype.h>
#include <stdio.h>

#define SPACES " \t\r\n"
#define KEEPS_IN_HEADER \
    "constexpr", "consteval", "auto", "friend", "extern", "requires", "__*", "*always_inline*"
#define ONLY_IN_DECLARATION "inline", "static", "virtual", "explicit", "*_API", "*EXPORT"

static bool looks_like_macro(const char *word) {
    return isupper((unsigned char)word[0]) && strchr(word, '_') && !MATCHES(word, "*[[:lower:]]*");
}

static bool copy_result(FILE *stream, const struct body *body) {
    const char *text = body->file->text;
    for (const char *at = text + body->whole.start, *end; at < text + body->name_offset; at = end) {
        bool is_attribute = strncmp(at, "[[", 2) == 0 && strstr(at, "]]");
        end = is_attribute ? strstr(at, "]]") + 2 : source_token_end(at, DIALECT_C);
        AUTO_FREE char *word = xstrndup(at, (size_t)(end - at));
        if (MATCHES(word, KEEPS_IN_HEADER, "//*"))
            return false;
        if (is_attribute || MATCHES(word, ONLY_IN_DECLARATION)) {
            end += strspn(end, SPACES);
            continue;
        }
        VECTOR_FOR_EACH (offset, &body->nested_types)
            fputs(body->is_in_class && at == text + *offset ? body->classes : "", stream);
        fputs(word, stream);
        if (looks_like_macro(word))
            return false;
    }
    return true;
}

static const char *default_argument_end(const char *at) {
    for (int depth = 0; *at && (depth > 0 || (*at != ',' && *at != ')'));
         at = source_token_end(at, DIALECT_C))
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL && at[-1] != '-');
    return at;
}

/* Spaces are written once a token follows them, so that none is left before what is dropped. */
static bool copy_declarator(FILE *stream, const struct body *body) {
    const char *text = body->file->text;
    const char *spaces = text + body->name_offset;
    int depth = 0;
    bool has_parameters = false;
    for (const char *at = spaces, *end; at < text + body->start; at = end) {
        end = *at == '=' && depth == 1 ? default_argument_end(at) : source_token_end(at, DIALECT_C);
        if (isspace((unsigned char)*at))
            continue;
        AUTO_FREE char *word = xstrndup(at, (size_t)(end - at));
        bool is_after = has_parameters && !depth;
        if (MATCHES(word, "//*", "auto", "requires") ||
            (is_after && (looks_like_macro(word) || MATCHES(word, "__*"))))
            return false;
        if (!(*at == '=' && depth == 1) && !(is_after && MATCHES(word, "override", "final")))
            fwrite(spaces, 1, (size_t)(end - spaces), stream);
        depth += (*at == '(') - (*at == ')');
        has_parameters |= *at == ')';
        spaces = end;
    }
    return true;
}

const char *outline_signature(struct codebase *self, const struct body *body) {
    const struct file *file = body->file;
    size_t above = layout_line_start(file, body->whole.start);
    above = above ? layout_line_start(file, above - 1) : 0;
    AUTO_FREE char *before = xstrndup(file->text + above, body->whole.start - above);
    AUTO_FREE char *signature = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&signature, &size));
    bool is_known = !MATCHES(before, "*INLINE*", "*always_inline*") && copy_result(stream, body);
    fputs(body->is_in_class ? body->classes : "", stream);
    is_known = is_known && copy_declarator(stream, body);
    fclose(stream);
    return is_known ? arena_copy(&self->arena, signature) : NULL;
}

static size_t declarator_end(const struct body *body) {
    size_t end = body->start;
    while (isspace((unsigned char)body->file->text[end - 1]))
        end--;
    return end;
}

/* A literal that spans lines must keep its spaces. */
static const char *indent_anew(struct codebase *self, const char *text, const char *old,
                               const char *new) {
    if (strstr(text, "R\"") || strstr(text, "\\\n") || strstr(text, "\\\r"))
        return text;
    const char *result = "";
    FOR_EACH_LINE (line, text) {
        const char *rest = strncmp(line, old, strlen(old)) == 0 ? line + strlen(old) : line;
        int size = (int)strcspn(rest, "\r\n");
        result = say(&self->arena, "%s%s%.*s\n", result, size ? new : "", size, rest);
    }
    return result;
}

static bool is_declared_apart(const struct body *body) {
    return !body->is_in_class && body->classes[0];
}

static const char *definition_of(struct codebase *self, const struct body *body) {
    const struct file *file = body->file;
    size_t start = declarator_end(body);
    size_t line = layout_line_start(file, body->whole.start);
    size_t comments = is_declared_apart(body) ? layout_start_with_comments(file, line) : line;
    const char *indentation = layout_indentation(self, file, line);
    const char *text = say(&self->arena, "%.*s%s%s%.*s\n", (int)(line - comments),
                           file->text + comments, indentation, outline_signature(self, body),
                           (int)(body->whole.end - start), file->text + start);
    return layout_format(self, body->destination, indent_anew(self, text, indentation, ""));
}

static void leave_declaration(struct codebase *self, const struct body *body, edit_list *edits) {
    const struct file *file = body->file;
    size_t end = body->whole.end + (file->text[body->whole.end] == ';');
    if (is_declared_apart(body)) {
        size_t line = layout_line_start(file, body->whole.start);
        bool is_alone = layout_is_blank_after(file, end) &&
                        line + strspn(file->text + line, " \t") == body->whole.start;
        struct range range = {body->whole.start, end};
        if (is_alone)
            range =
                (struct range){layout_start_with_comments(file, line), layout_line_end(file, end)};
        if (is_alone && layout_is_blank_before(file, range.start) &&
            layout_is_blank_after(file, range.end))
            range.end = layout_line_end(file, range.end);
        layout_replace(self, edits, file, range, "");
        return;
    }
    for (const char *at = file->text + body->whole.start; at < file->text + body->name_offset;
         at = source_token_end(at, DIALECT_C)) {
        size_t offset = (size_t)(at - file->text);
        const char *after = source_token_end(at, DIALECT_C);
        if (after == at + strlen("inline") && strncmp(at, "inline", strlen("inline")) == 0)
            layout_replace(
                self, edits, file,
                (struct range){offset, offset + strlen("inline") + strspn(after, SPACES)}, "");
    }
    layout_replace(self, edits, file, (struct range){declarator_end(body), end}, ";");
}

/* The source's last function in that namespace, if lines can follow it; or NULL. */
static const struct spot *find_last_function(const struct body *body) {
    const struct file *source = body->destination;
    const struct spot *last = NULL;
    VECTOR_FOR_EACH (spot, &source->spots) {
        const char *after = source->text + spot->range.end;
        after += strspn(after, "; \t");
        if (spot->is_function_definition && strcmp(spot->namespaces, body->namespaces) == 0 &&
            !ranges_find(&source->conditionals, spot->range.start) &&
            (strchr("\r\n", *after) || strncmp(after, "//", 2) == 0) &&
            (!last || spot->range.start > last->range.start))
            last = spot;
    }
    return last;
}

static int in_text_order(const void *left, const void *right) {
    const struct body *a = *(struct body *const *)left;
    const struct body *b = *(struct body *const *)right;
    return a->file != b->file ? COMPARE(a->file->index, b->file->index)
                              : COMPARE(a->whole.start, b->whole.start);
}

void outline_write(struct codebase *self, const struct cut *cut, edit_list *edits) {
    body_list bodies = cut->moved;
    VECTOR_SORT(&bodies, in_text_order);
    for (size_t first = 0, end = 0; first < bodies.count; first = end) {
        const struct body *body = bodies.items[first];
        const struct file *source = body->destination;
        const struct spot *last = find_last_function(body);
        const char *text = "";
        for (; end < bodies.count && bodies.items[end]->destination == source &&
               strcmp(bodies.items[end]->namespaces, body->namespaces) == 0;
             end++) {
            text = say(&self->arena, "%s%s%s", text, end > first ? "\n" : "",
                       definition_of(self, bodies.items[end]));
            leave_declaration(self, bodies.items[end], edits);
        }
        text =
            last ? indent_anew(self, text, "", layout_indentation(self, source, last->range.start))
                 : layout_in_namespaces(self, source, body->namespaces, text, "\n");
        layout_insert(self, edits, source,
                      last ? layout_line_end(source, last->range.end) : source->size,
                      say(&self->arena, "\n%s", text));
    }
}

#include "profile/rewrite/include_lines.h"

#include "profile/rewrite/layout.h"
#include "profile/rewrite/needs.h"
#include "profile/util/prose.h"

/* In the order in which most projects have them. */
enum group {
    GROUP_C,
    GROUP_CXX,
    GROUP_LIBRARY,
    GROUP_OWN
};

struct insertion {
    const struct inclusion *line;
    size_t offset;
    bool has_gap_before; /* It begins a block of its own, or ends one. */
    bool has_gap_after;
};

static enum group group_of(const struct inclusion *line) {
    if (line->spelling[0] != '<')
        return GROUP_OWN;
    if (!line->to->is_system)
        return GROUP_LIBRARY;
    return !strchr(line->spelling, '.')                                        ? GROUP_CXX
           : MATCHES(line->spelling, "<sys/*") || !strchr(line->spelling, '/') ? GROUP_C
                                                                               : GROUP_LIBRARY;
}

static bool is_plain(const struct inclusion *line) {
    return line->line.end > line->line.start && line->reach == REACH_SURE && !line->is_late &&
           line->spelling[0];
}

/* Nothing may come before a source's own header if that is first, nor before one that sets up the
 * others. */
static size_t find_floor(const struct file *file) {
    size_t floor = 0;
    bool is_first = true;
    VECTOR_FOR_EACH (item, &file->includes) {
        const struct inclusion *line = *item;
        if (is_plain(line) &&
            (line->to->configures || (is_first && needs_are_paired(file, line->to))))
            floor = line->line.end;
        is_first &= !is_plain(line);
    }
    return floor;
}

static size_t likeness(const struct inclusion *line, const struct inclusion *other) {
    size_t folders = 0;
    for (const char *a = line->spelling, *b = other->spelling; *a && *a == *b; a++, b++)
        folders += *a == '/';
    if (group_of(line) != group_of(other))
        return group_of(line) != GROUP_OWN && group_of(other) != GROUP_OWN;
    return 2 + 2 * folders + (!strchr(line->spelling, '/') == !strchr(other->spelling, '/'));
}

static bool comes_after(const struct inclusion *line, const struct inclusion *other) {
    if (group_of(line) != group_of(other))
        return group_of(line) > group_of(other);
    AUTO_FREE char *name = xstrndup(line->spelling, strlen(line->spelling) - 1);
    AUTO_FREE char *other_name = xstrndup(other->spelling, strlen(other->spelling) - 1);
    return strcasecmp(name, other_name) > 0;
}

static struct insertion place_apart(const struct inclusion *line, const inclusion_list *anchors,
                                    size_t floor) {
    const struct file *file = line->from;
    bool has_blocks = anchors->count < 2;
    for (size_t i = 1; i < anchors->count; i++)
        has_blocks |= layout_is_blank_before(file, anchors->items[i]->line.start);
    if (anchors->count && group_of(line) == GROUP_OWN)
        return (struct insertion){line, anchors->items[anchors->count - 1]->line.end, has_blocks,
                                  false};
    if (anchors->count) {
        size_t offset = layout_start_with_comments(file, anchors->items[0]->line.start);
        bool is_apart = layout_is_blank_before(file, offset) && offset >= file->preamble_end;
        return (struct insertion){line, is_apart ? offset : anchors->items[0]->line.start, false,
                                  has_blocks && is_apart};
    }
    size_t offset = floor ? floor : file->preamble_end;
    if (!floor && file->configures && file->first_definition < file->code_start)
        offset = layout_start_with_comments(file, file->code_start);
    return (struct insertion){line, offset, !layout_is_blank_before(file, offset),
                              offset < file->size && !layout_is_blank_after(file, offset)};
}

static struct insertion place(const struct cut *cut, const struct inclusion *line) {
    const struct file *file = line->from;
    size_t floor = find_floor(file);
    inclusion_list anchors = {0};
    size_t best = 0;
    VECTOR_FOR_EACH (item, &file->includes) {
        struct inclusion *other = *item;
        if (!is_plain(other) || other->line.start < floor ||
            !(inclusion_is_live(other) || other->removed_by == cut))
            continue;
        VECTOR_PUSH(&anchors, other);
        best = likeness(line, other) > best ? likeness(line, other) : best;
    }
    struct insertion insertion =
        best ? (struct insertion){line, 0, false, false} : place_apart(line, &anchors, floor);
    for (size_t i = 0; best && i < anchors.count; i++) {
        const struct inclusion *other = anchors.items[i];
        if (likeness(line, other) == best && (!insertion.offset || comes_after(line, other)))
            insertion.offset = 1 + (comes_after(line, other) ? other->line.end : other->line.start);
    }
    insertion.offset -= best != 0;
    free(anchors.items);
    return insertion;
}

static int in_text_order(const void *left, const void *right) {
    const struct insertion *a = left;
    const struct insertion *b = right;
    if (a->line->from != b->line->from)
        return COMPARE(a->line->from->index, b->line->from->index);
    return a->offset != b->offset ? COMPARE(a->offset, b->offset)
                                  : comes_after(a->line, b->line) - comes_after(b->line, a->line);
}

static bool has_insertion(const struct file *file, struct range range) {
    VECTOR_FOR_EACH (offset, &file->insertions) {
        if (range.start <= *offset && *offset <= range.end)
            return true;
    }
    return false;
}

static void add_lines(struct codebase *self, const struct cut *cut, edit_list *edits) {
    VECTOR(struct insertion) all = {0};
    VECTOR_FOR_EACH (line, &cut->added)
        VECTOR_PUSH(&all, place(cut, *line));
    VECTOR_SORT(&all, in_text_order);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        const struct insertion *at = &all.items[first];
        struct file *file = at->line->from;
        bool follows = has_insertion(file, (struct range){at->offset, at->offset});
        const char *text = at->has_gap_before && !follows ? "\n" : "";
        for (; end < all.count && all.items[end].line->from == file &&
               all.items[end].offset == at->offset;
             end++) {
            const struct insertion *next = &all.items[end];
            bool begins_block = end > first && next->has_gap_before &&
                                group_of(next->line) == GROUP_OWN &&
                                group_of(next[-1].line) != GROUP_OWN;
            text = say(&self->arena, "%s%s#include %s\n", text, begins_block ? "\n" : "",
                       next->line->spelling);
        }
        layout_insert(
            self, edits, file, at->offset,
            say(&self->arena, "%s%s", text, all.items[end - 1].has_gap_after ? "\n" : ""));
        VECTOR_PUSH(&file->insertions, at->offset);
    }
    free(all.items);
}

/* The lines around it that are gone too. `*last` is the last of those that this cut removes. */
static struct range find_gap(const struct inclusion *line, const struct inclusion **last) {
    struct range gap = line->line;
    *last = line;
    for (size_t size = 0; size != gap.end - gap.start;) {
        size = gap.end - gap.start;
        VECTOR_FOR_EACH (item, &line->from->includes) {
            const struct inclusion *other = *item;
            if (!cut_is_on(other->removed_by))
                continue;
            if (other->line.start == gap.end && other->removed_by == line->removed_by)
                *last = other;
            gap.end = other->line.start == gap.end ? other->line.end : gap.end;
            gap.start = other->line.end == gap.start ? other->line.start : gap.start;
        }
    }
    return gap;
}

void include_lines_write(struct codebase *self, const struct cut *cut, edit_list *edits) {
    add_lines(self, cut, edits);
    VECTOR_FOR_EACH (item, &cut->removed) {
        const struct inclusion *line = *item;
        const struct file *file = line->from;
        const struct inclusion *last;
        struct range gap = find_gap(line, &last);
        layout_replace(self, edits, file, line->line, "");
        if (last == line && layout_is_blank_before(file, gap.start) &&
            layout_is_blank_after(file, gap.end) && !has_insertion(file, gap))
            layout_replace(self, edits, file,
                           (struct range){gap.end, layout_line_end(file, gap.end)}, "");
    }
}

#include "profile/replay/lines.h"

#include "include/tool_names.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include <stdio.h>

/* Equal lines are many, and only so many of them are weighed for the start of a run. */
#define MOST_CANDIDATES 256
#define LONGEST_RUN 64

struct text_file;

struct line {
    const struct text_file *file;
    const char *start;
    /* One pointer for all lines that are equal but for spaces and comments. */
    const struct occurrences *text;
    uint32_t number;
    bool may_follow_directive; /* It is code, and begins outside any comment, literal or macro. */
    bool may_follow_skipped;   /* A `#line` before it may have been in a branch not taken. */
};

struct occurrences {
    VECTOR(const struct line *) lines; /* On the other side. */
    const char *code;
    bool has_word;
};

struct text_file {
    const char *path;
    char *text;
    VECTOR(struct line) lines;
    struct text_file *twin; /* On the other side. */
    bool has_own_directives;
};

static bool is_c_like(const char *path) {
    return MATCHES(path, C_FAMILY_NAMES);
}

/* `first` is where its first token begins, which is past any that an earlier line has begun. */
static const struct occurrences *intern(struct map *texts, const char *line, const char *first) {
    const char *end = strchrnul(line, '\n');
    AUTO_FREE char *code = xmalloc((size_t)(end - line) + 1);
    size_t size = 0;
    bool has_word = false;
    for (const char *at = first, *next; at < end; at = next) {
        next = source_token_end(at, DIALECT_C);
        for (const char *byte = at;
             !source_is_comment(at) && !strchr(" \t\r", *at) && byte < next && byte < end; byte++) {
            has_word |= source_is_letter(*byte);
            code[size++] = *byte;
        }
    }
    struct occurrences *text = map_get_bytes(texts, code, size);
    text->code = map_key(texts, text);
    text->has_word = has_word;
    return text;
}

static void split(struct text_file *file, struct map *texts) {
    const char *start = files_skip_mark(file->text);
    const char *token_end = start;
    bool follows_conditional = false;
    uint32_t number = 0;
    FOR_EACH_LINE (line, start) {
        while (token_end < line)
            token_end = source_token_end(token_end, DIALECT_C);
        const char *code = line + strspn(line, " \t");
        bool is_continued =
            line > start + 1 && line[line[-2] == '\r' && line > start + 2 ? -3 : -2] == '\\';
        bool is_free = token_end == line && !is_continued;
        const char *first = code;
        while (first[0] == '/' && first[1] == '*') {
            first = source_token_end(first, DIALECT_C);
            first += strspn(first, " \t");
        }
        bool is_code = is_free && !strchr("#\r\n", *first) && !source_is_comment(first);
        VECTOR_PUSH(&file->lines, (struct line){file, line, intern(texts, line, token_end),
                                                ++number, is_code, follows_conditional});
        const char *directive = is_free && *code == '#' ? code + 1 + strspn(code + 1, " \t") : "";
        follows_conditional = (follows_conditional && !is_code) ||
                              strncmp(directive, "el", 2) == 0 ||
                              strncmp(directive, "endif", strlen("endif")) == 0;
        file->has_own_directives |= strncmp(directive, "line", strlen("line")) == 0;
    }
}

/* The next that has code. */
static const struct line *after(const struct line *line) {
    do
        line = line && line->number < line->file->lines.count ? line + 1 : NULL;
    while (line && !line->text->code[0]);
    return line;
}

static size_t run_length(const struct line *line, const struct line *other) {
    size_t length = 0;
    for (; line && other && line->text == other->text && length < LONGEST_RUN; length++) {
        line = after(line);
        other = after(other);
    }
    return length;
}

static size_t count_of(const struct text_file *file, const struct occurrences *text) {
    size_t count = 0;
    VECTOR_FOR_EACH (line, &file->lines)
        count += line->text == text;
    return count;
}

/* The line that starts the longest run of equal ones. One of another file must have left that. */
static const struct line *find_origin(const struct line *line, const struct line *expected) {
    const struct line *best = expected && expected->text == line->text ? expected : NULL;
    if (!line->text->has_word || (best && run_length(line, best) > 1))
        return best;
    size_t best_score = best ? 3 : 0;
    size_t weighed = 0;
    VECTOR_FOR_EACH (item, &line->text->lines) {
        const struct line *other = *item;
        bool is_twins = other->file == line->file->twin;
        if (line->text->lines.count > MOST_CANDIDATES &&
            (!is_twins || (expected && other->number < expected->number)))
            continue;
        size_t score = 2 * run_length(line, other) + is_twins;
        if (score > best_score && (is_twins || count_of(other->file->twin, line->text) <
                                                   count_of(other->file, line->text))) {
            best = other;
            best_score = score;
        }
        if (++weighed == MOST_CANDIDATES)
            break;
    }
    return best;
}

/* A line may be a piece of one that has been broken up: the last, or the next. */
static const struct line *find_whole(const struct line *line, const struct line *last,
                                     const struct line *expected) {
    const char *code = line->text->code;
    if (line->text->has_word && last && strstr(last->text->code, code))
        return last;
    return line->text->has_word && expected &&
                   strncmp(expected->text->code, code, strlen(code)) == 0
               ? expected
               : NULL;
}

struct aligner {
    struct view *view;
    const struct map *const *spellings;
};

static void write_directive(const struct aligner *self, FILE *output, uint32_t number,
                            const char *path) {
    fprintf(output, "#line %u", number);
    const char *spelling = path;
    for (int side = 0; path && side < 2; side++) {
        const char **known = self->spellings[side] ? map_find(self->spellings[side], path) : NULL;
        spelling = known ? *known : spelling;
    }
    fputs(path ? " \"" : "", output);
    for (const char *at = path ? view_spell(self->view, spelling) : ""; *at; at++)
        fprintf(output, strchr("\"\\\n", *at) ? "\\%03o" : "%c", (unsigned char)*at);
    fputs(path ? "\"\n" : "\n", output);
}

static bool align(const struct aligner *self, const struct text_file *file) {
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *output = must(open_memstream(&text, &size));
    const struct line *expected = file->twin->lines.items;
    expected = expected && !expected->text->code[0] ? after(expected) : expected;
    const struct line *last = NULL;
    const char *path = file->path;
    uint32_t number = 1;
    bool has_directive = false;
    bool has_left_file = false;
    VECTOR_FOR_EACH (line, &file->lines) {
        const struct line *origin = line->text->code[0] ? find_origin(line, expected) : NULL;
        origin = origin ? origin : find_whole(line, last, expected);
        const struct line *place = origin ? origin : expected;
        bool is_lost = has_directive && line->may_follow_skipped;
        const char *its_path = place ? place->file->path : path;
        if (line->may_follow_directive &&
            (is_lost || (origin && (origin->number != number || its_path != path)))) {
            has_left_file |= its_path != file->path;
            number = origin ? origin->number : number;
            path = origin ? its_path : path;
            write_directive(self, output, number, has_left_file ? path : NULL);
            has_directive = true;
        }
        fwrite(line->start, 1, strcspn(line->start, "\n"), output);
        fputc('\n', output);
        if (origin || line->text->has_word) {
            expected = after(place);
            last = origin;
        }
        number++;
    }
    fclose(output);
    return has_directive && !file->has_own_directives &&
           view_write(self->view, file->path, must(text), size);
}

bool lines_align(struct change *change, enum side side, struct view *view,
                 const struct map *const spellings[2]) {
    struct map texts = MAP_OF(struct occurrences);
    size_t count = 2 * change->paths.count;
    AUTO_FREE struct text_file *files = xcalloc(count + 1, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const char *path = change->paths.items[i / 2];
        size_t size = 0;
        char *text = is_c_like(path)
                         ? files_read(change_file(change, i % 2 ? !side : side, path), &size)
                         : NULL;
        files[i] = (struct text_file){path, text, .twin = &files[i ^ 1]};
        if (text && strlen(text) == size)
            split(&files[i], &texts);
        for (size_t at = 0; i % 2 && at < files[i].lines.count; at++)
            VECTOR_PUSH(&((struct occurrences *)files[i].lines.items[at].text)->lines,
                        &files[i].lines.items[at]);
    }
    bool has_aligned = false;
    for (size_t i = 0; i < count; i += 2)
        has_aligned |= align(&(struct aligner){view, spellings}, &files[i]);
    for (size_t i = 0; i < count; i++) {
        free(files[i].text);
        free(files[i].lines.items);
    }
    VECTOR_FOR_EACH (text, &texts.values)
        free(((struct occurrences *)*text)->lines.items);
    map_free(&texts);
    return has_aligned;
}

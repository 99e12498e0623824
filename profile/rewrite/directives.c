#include "profile/rewrite/directives.h"

#include "include/tool_names.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include <ctype.h>
#include <ftw.h>

#define MOST_OPEN_FOLDERS 32
/* The C and C++ libraries look at these, on this platform or on another. */
#define LIBRARY_SWITCHES                                                                    \
    "_*_SOURCE*", "_*_BITS", "_GLIBCXX_*", "_LIBCPP_*", "__STDC_*", "NDEBUG", "_REENTRANT", \
        "_USE_MATH_DEFINES", "NOMINMAX"

struct reading {
    struct codebase *codebase;
    struct map *by_last_name; /* Of file_list. */
    struct file *file;
    size_t count; /* Of its directives so far. */
    size_t depth;
    size_t guards; /* 1 while it is within its guard. */
    size_t condition_start;
    const char *guard; /* What the first directive has tested, if that was `#ifndef`. */
    int pushes;
    bool is_in_c_block;
    bool has_check;
    bool is_kept; /* Between IWYU's `begin_keep` or `begin_exports`, and their ends. */
};

const char *directives_line_end(const char *at) {
    while (*at && *at != '\n')
        at = at[0] == '\\' && at[1] ? at + (at[1] == '\r' && at[2] ? 3 : 2)
             : *at == '\''          ? at + 1
                                    : source_token_end(at, DIALECT_C);
    return at + (*at != '\0');
}

/* Without flags to go by, a name stands for every file whose path ends in it. */
static void add_unseen(struct reading *self, struct inclusion line) {
    AUTO_FREE char *name = xstrndup(line.spelling + 1, strlen(line.spelling) - 2);
    AUTO_FREE char *beside = concat(self->file->path, "/../", name, NULL);
    AUTO_FREE char *settled = path_resolve("", beside);
    AUTO_FREE char *ending = concat("/", name, NULL);
    struct file *near = line.spelling[0] == '"' ? codebase_find(self->codebase, settled) : NULL;
    const file_list *namesakes = map_find(self->by_last_name, path_last(name));
    line.is_pinned = true;
    if (self->file->is_scanned)
        line.reach = REACH_SKIPPED;
    if (line.reach != REACH_SURE)
        VECTOR_PUSH(&self->file->unseen_includes, line.line.start);
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        line.to = namesakes->items[i];
        bool is_meant = line.to->is_system
                            ? line.to->spelling && strlen(line.to->spelling) == strlen(name) + 2 &&
                                  strncmp(line.to->spelling + 1, name, strlen(name)) == 0
                            : has_suffix(line.to->path, ending);
        if (near ? line.to == near : is_meant && line.to != self->file)
            codebase_include(self->codebase, line);
    }
}

/* Whether a comment on the line says that it is there for more than its declarations. */
static bool is_explained(const char *line) {
    const char *comment = strstr(line, " //") ? strstr(line, " //") : strstr(line, " /*");
    for (const char *const *hint = LIST("keep", "must", "need", "requir", "warning", "compat",
                                        "side effect", "not remove", "n't remove");
         comment && *hint; hint++) {
        if (strcasestr(comment, *hint))
            return true;
    }
    return false;
}

static void take_include(struct reading *self, struct range range, size_t hash, const char *rest) {
    struct file *file = self->file;
    struct inclusion line = {file,
                             NULL,
                             range,
                             "",
                             self->depth > self->guards ? REACH_CONDITIONAL : REACH_SURE,
                             .is_late = file->code_start < hash};
    size_t size = strcspn(rest + 1, rest[0] == '<' ? ">\n" : "\"\n") + 2;
    if ((rest[0] == '<' || rest[0] == '"') && rest[size - 1] && size > 2)
        line.spelling = arena_copy_bytes(&self->codebase->arena, rest, size);
    AUTO_FREE char *whole = xstrndup(file->text + range.start, range.end - range.start);
    line.is_in_c_block = self->is_in_c_block;
    line.is_pinned = self->is_kept || !line.spelling[0] || line.is_late ||
                     line.reach != REACH_SURE || whole[strspn(whole, " \t")] != '#' ||
                     MATCHES(whole, "*IWYU pragma: [kea]*", "*include_next*", "*\n?*") ||
                     is_explained(whole);
    size_t found = 0;
    for (int pass = 0; pass < 2; pass++) {
        VECTOR_FOR_EACH (item, &file->includes) {
            struct inclusion *seen = *item;
            if (seen->line.start != hash || seen->line.end != hash)
                continue;
            found += !pass;
            line.to = seen->to;
            line.is_pinned |= found > 1;
            if (pass)
                *seen = line;
        }
    }
    if (!found && line.spelling[0])
        add_unseen(self, line);
}

static void take_condition(struct reading *self, struct range range, const char *word,
                           const char *rest) {
    if (word[0] == 'i' && self->depth++ == self->guards)
        self->condition_start = range.start;
    if (word[0] == 'i' && self->count <= 1 && !self->guards &&
        self->file->code_start > range.start &&
        (strcmp(word, "ifndef") == 0 || MATCHES(rest, "!defined*")))
        self->guard = rest;
    if (strcmp(word, "endif") != 0 || !self->depth)
        return;
    if (--self->depth == self->guards)
        VECTOR_PUSH(&self->file->conditionals, (struct range){self->condition_start, range.end});
    self->guards = self->depth ? self->guards : 0;
}

static void take_pragma(struct reading *self, struct range range, const char *rest) {
    struct file *file = self->file;
    if (MATCHES(rest, "once*")) {
        file->is_guarded = true;
        file->preamble_end = file->code_start > range.start ? range.end : file->preamble_end;
    }
    self->pushes += MATCHES(rest, "*push*") - MATCHES(rest, "*pop*");
    if (!self->pushes && !MATCHES(rest, "*pop*") &&
        MATCHES(rest, "pack*", "GCC optimize*", "GCC target*", "GCC poison*", "GCC diagnostic*",
                "clang diagnostic*", "STDC *", "weak *", "comment*", "redefine_extname*"))
        file->has_effect = true;
}

static void take_directive(struct reading *self, struct range range, size_t hash) {
    struct file *file = self->file;
    const char *start = file->text + hash + 1 + strspn(file->text + hash + 1, " \t");
    const char *word = arena_copy_bytes(&self->codebase->arena, start,
                                        strspn(start, "abcdefghijklmnopqrstuvwxyz_"));
    start += strlen(word) + strspn(start + strlen(word), " \t");
    const char *rest = arena_copy_bytes(&self->codebase->arena, start, strcspn(start, "\r\n"));
    AUTO_FREE char *macro = xstrndup(rest, (size_t)(source_token_end(rest, DIALECT_C) - rest));
    const char *guard = self->guard;
    self->guard = NULL;
    if (MATCHES(word, "include*")) {
        take_include(self, range, hash, rest);
    } else if (MATCHES(word, "if*", "endif")) {
        take_condition(self, range, word, rest);
    } else if (MATCHES(word, "error", "warning")) {
        self->has_check = true;
    } else if (MATCHES(word, "pragma")) {
        take_pragma(self, range, rest);
    } else if (MATCHES(word, "define") && source_has_word(guard, macro) && !file->is_source &&
               (file->is_guarded || !file->is_scanned)) {
        self->guards = 1;
        file->is_guarded = true;
        file->preamble_end = range.end;
    } else if (MATCHES(word, "define", "undef")) {
        file->first_definition = file->first_definition < hash ? file->first_definition : hash;
        bool is_switch = MATCHES(macro, LIBRARY_SWITCHES);
        file->configures |= is_switch;
        file->has_effect |= is_switch && file->is_scanned && !ranges_find(&file->skipped, hash);
    }
    self->count++;
}

static void take_comment(struct reading *self, const char *at, const char *end) {
    AUTO_FREE char *comment = xstrndup(at, (size_t)(end - at));
    const char *pragma = strstr(comment, "IWYU pragma: ");
    if (!self->count && self->file->code_start == self->file->size)
        self->file->preamble_end = (size_t)(directives_line_end(end) - self->file->text);
    pragma = pragma ? pragma + strlen("IWYU pragma: ") : "";
    self->file->is_private |= MATCHES(pragma, "private*");
    self->file->has_effect |= MATCHES(pragma, "always_keep*");
    self->is_kept = MATCHES(pragma, "begin_*") || (self->is_kept && !MATCHES(pragma, "end_*"));
}

/* `extern "C" {` declares nothing, and often comes before the includes. */
static const char *token_end(const char *at) {
    static const char opening[] = "extern \"C\"";
    if (*at == '#')
        return directives_line_end(at);
    const char *brace = strncmp(at, opening, strlen(opening)) == 0 ? at + strlen(opening) : "";
    brace += strspn(brace, " \t\r\n");
    return *brace == '{' ? brace + 1 : source_token_end(at, DIALECT_C);
}

static void read_file(struct reading *self) {
    struct file *file = self->file;
    const char *line = files_skip_mark(file->text);
    file->code_start = file->first_definition = file->size;
    file->preamble_end = (size_t)(line - file->text);
    for (const char *at = line, *end; *at; at = end) {
        end = token_end(at);
        size_t offset = (size_t)(at - file->text);
        if (*at == '#')
            take_directive(self,
                           (struct range){(size_t)(line - file->text), (size_t)(end - file->text)},
                           offset);
        else if (source_is_comment(at))
            take_comment(self, at, end);
        else if (*at == 'e' && end[-1] == '{')
            self->is_in_c_block = true;
        else if (!isspace((unsigned char)*at) && file->code_start > offset)
            file->code_start = offset;
        line = end[-1] == '\n' ? end : line;
    }
    /* A header with checks and no code is there for those. */
    file->has_effect |= self->pushes > 0 || (self->has_check && file->code_start == file->size &&
                                             file->first_definition == file->size);
    /* What it has not recognised is no line of its own. */
    VECTOR_FOR_EACH (item, &file->includes)
        (*item)->is_pinned |= (*item)->line.start == (*item)->line.end;
}

static word_list found_paths;

static int note_path(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status;
    if (kind == FTW_D && position->level &&
        (path[position->base] == '.' || files_exist(path, "CMakeCache.txt")))
        return FTW_SKIP_SUBTREE;
    if (kind == FTW_F && MATCHES(path, C_FAMILY_NAMES))
        VECTOR_PUSH(&found_paths, plan_path("", path));
    return FTW_CONTINUE;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A file that git does not know yet may belong to an unbuilt target too. */
static void add_unbuilt_files(struct codebase *self) {
    nftw(self->request->project->top, note_path, MOST_OPEN_FOLDERS, FTW_PHYS | FTW_ACTIONRETVAL);
    VECTOR_SORT(&found_paths, by_text);
    VECTOR_FOR_EACH (path, &found_paths) {
        if (view_has(self->request->view, *path))
            codebase_file(self, *path, false);
    }
    found_paths.count = 0;
    for (size_t i = 0; i < self->request->recording_count; i++) {
        VECTOR_FOR_EACH (step, &self->request->recordings[i]->plan.steps) {
            VECTOR_FOR_EACH (path, &(*step)->reads) {
                if (view_has(self->request->view, *path) && MATCHES(*path, C_FAMILY_NAMES))
                    codebase_file(self, *path, false);
            }
        }
    }
}

static int by_place(const void *left, const void *right) {
    const struct inclusion *a = *(struct inclusion *const *)left;
    const struct inclusion *b = *(struct inclusion *const *)right;
    return a->line.start != b->line.start ? COMPARE(a->line.start, b->line.start)
                                          : COMPARE(a->to->index, b->to->index);
}

static void put_in_order(struct codebase *self) {
    AUTO_FREE size_t *visits = xcalloc(self->files.count, sizeof *visits);
    file_list open = {0};
    size_t order = 0;
    VECTOR_FOR_EACH (root, &self->files) {
        if (!visits[(*root)->index])
            visits[VECTOR_PUSH(&open, *root)->index] = 1;
        while (open.count) {
            struct file *file = open.items[open.count - 1];
            size_t next = visits[file->index]++ - 1;
            if (next >= file->includes.count)
                open.items[--open.count]->order = order++;
            else if (!visits[file->includes.items[next]->to->index])
                visits[VECTOR_PUSH(&open, file->includes.items[next]->to)->index] = 1;
        }
    }
    free(open.items);
}

void directives_read(struct codebase *self) {
    struct map by_last_name = MAP_OF(file_list);
    add_unbuilt_files(self);
    VECTOR_FOR_EACH (file, &self->files) {
        file_list *namesakes = map_get(&by_last_name, path_last((*file)->path));
        VECTOR_PUSH(namesakes, *file);
    }
    VECTOR_FOR_EACH (file, &self->files) {
        if ((*file)->text)
            read_file(&(struct reading){self, &by_last_name, *file, .count = 0});
        VECTOR_SORT(&(*file)->includes, by_place);
    }
    put_in_order(self);
    VECTOR_FOR_EACH (namesakes, &by_last_name.values)
        free(((file_list *)*namesakes)->items);
    map_free(&by_last_name);
}

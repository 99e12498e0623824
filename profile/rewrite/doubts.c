#include "profile/rewrite/doubts.h"

#include "profile/rewrite/layout.h"
#include "profile/util/source_text.h"
#include <ctype.h>

#define LONGEST_WORD 128
#define WINDOWS_MACROS "*WIN32*", "*WIN64*", "*WINDOWS*", "_MSC_VER", "__MINGW*"

struct word {
    size_t offset;
    char text[LONGEST_WORD];
    char previous[LONGEST_WORD]; /* The word before it, or before its `::`. */
    bool is_qualified;
    bool is_member;
    bool is_addressed;
    bool is_streamed; /* It stands beside `<<` or `>>`. */
    char next;        /* The first byte after it that is no space. */
};

struct doubter {
    struct codebase *codebase;
    struct file *file;
    const uint8_t *reaches;
    struct map words; /* All of the file's. */
    struct map seen;
    bool uses_all_of_std;
    bool works_on_objects;
    struct map switches; /* The macros that decide on the text in which it has unknown words. */
};

static const char *before_spaces(const char *start, const char *at) {
    while (at > start && isspace((unsigned char)at[-1]))
        at--;
    return at;
}

static void copy_word(char *to, const char *start, const char *end) {
    size_t size = end - start < LONGEST_WORD ? (size_t)(end - start) : 0;
    *(char *)mempcpy(to, start, size) = '\0';
}

static struct word word_at(const struct file *file, size_t offset) {
    const char *start = file->text;
    const char *end = source_token_end(start + offset, DIALECT_C);
    const char *before = before_spaces(start, start + offset);
    const char *after = end + strspn(end, " \t\r\n");
    char two[] = "  ";
    if (before - start > 1)
        memcpy(two, before - 2, 2);
    struct word word = {offset,
                        .is_qualified = strcmp(two, "::") == 0,
                        .is_member = strcmp(two, "->") == 0 || (two[1] == '.' && two[0] != '.'),
                        .is_streamed = MATCHES(two, "<<", ">>") ||
                                       ((*after == '<' || *after == '>') && after[1] == *after),
                        .is_addressed = two[1] == '&' && two[0] != '&',
                        .next = *after};
    copy_word(word.text, start + offset, end);
    before -= word.is_qualified ? 2 : 0;
    const char *previous = before;
    while (previous > start && source_is_letter(previous[-1]))
        previous--;
    copy_word(word.previous, previous, before);
    return word;
}

static bool is_word(const char *at) {
    return source_is_letter(*at) && !isdigit((unsigned char)*at);
}

/* The names of headers and the parameters of macros stand for no declaration. */
static bool is_idle(const struct file *file, const struct word *word) {
    const char *line = file->text + word->offset;
    while (line > file->text &&
           (line[-1] != '\n' || (line - file->text > 2 && memchr(line - 3, '\\', 2))))
        line--;
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    const char *directive = line + 1 + strspn(line + 1, " \t");
    if (strncmp(directive, "define", strlen("define")) != 0)
        return directive == file->text + word->offset ||
               (strncmp(directive, "if", 2) != 0 && strncmp(directive, "elif", 4) != 0 &&
                strncmp(directive, "undef", strlen("undef")) != 0);
    const char *name = directive + strlen("define") + strspn(directive + strlen("define"), " \t");
    const char *list = source_token_end(name, DIALECT_C);
    AUTO_FREE char *parameters = xstrndup(list, *list == '(' ? strcspn(list, ")") : 0);
    return name == file->text + word->offset || source_has_word(parameters, word->text);
}

static void add_meaning(struct codebase *self, struct file *file, const char *word) {
    meaning_list *meanings = map_get(&self->words, word);
    VECTOR_FOR_EACH (meaning, meanings) {
        if (meaning->file == file && meaning->kind == NAME_PLAIN)
            return;
    }
    VECTOR_PUSH(meanings, (struct meaning){file, NAME_PLAIN, ""});
}

static bool seems_declared(const struct codebase *self, const struct file *file,
                           const struct word *word) {
    if (word->is_qualified || word->is_member || MATCHES(word->text, "defined", "__*") ||
        source_has_word(COMMON_KEYWORDS, word->text))
        return false;
    if (MATCHES(word->previous, "define", "using"))
        return word->previous[0] == 'd' || word->next == '=';
    if (MATCHES(word->previous, "class", "struct", "union", "enum"))
        return word->next == '{' || word->next == ':';
    /* An indented variable is most likely a function's own. */
    bool is_indented = isblank((unsigned char)file->text[layout_line_start(file, word->offset)]);
    return word->previous[0] && (word->next == '(' || (word->next == ';' && !is_indented)) &&
           !MATCHES(word->previous, "return", "else", "new", "delete", "throw", "if*", "elif",
                    "endif", "defined", "case", "goto") &&
           !map_find(&self->words, word->text);
}

void doubts_add_meanings(struct codebase *self, struct file *file) {
    for (const char *at = file->text, *end; *at; at = end) {
        end = source_token_end(at, DIALECT_C);
        /* So configure writes a macro that another configuration has. */
        const char *unset =
            strncmp(at, "/* #undef ", strlen("/* #undef ")) == 0 ? at + strlen("/* #undef ") : NULL;
        if (unset)
            add_meaning(self, file, word_at(file, (size_t)(unset - file->text)).text);
        if (!file->is_scanned && is_word(at))
            VECTOR_PUSH(&file->doubts, (size_t)(at - file->text));
    }
    for (size_t i = 0; i < file->doubts.count && !file->is_source; i++) {
        size_t offset = file->doubts.items[i];
        if (file->is_scanned && !ranges_find(&file->skipped, offset))
            continue;
        struct word word = word_at(file, offset);
        if (seems_declared(self, file, &word))
            add_meaning(self, file, word.text);
    }
}

static bool may_mean(const struct doubter *self, const struct word *word,
                     const struct meaning *meaning) {
    if (!self->reaches[meaning->file->index] || word->is_member != (meaning->kind == NAME_MEMBER))
        return false;
    if (word->is_member)
        return true;
    /* Many a variable is called `time` or `round`. */
    if (meaning->kind == NAME_FUNCTION && meaning->file->is_system && !word->is_qualified &&
        !word->is_addressed && word->next != '(' && word->next != '<')
        return false;
    if (word->is_qualified && word->previous[0])
        return strcmp(word->previous, meaning->scope) == 0 ||
               (!meaning->file->is_system && strcmp(word->previous, "std") != 0 &&
                (!meaning->scope[0] || map_find(&self->words, meaning->scope)));
    /* A call also finds a function by its arguments' namespace. */
    if (strcmp(meaning->scope, "std") == 0)
        return self->uses_all_of_std || (word->next == '(' && MATCHES(word->text, "getline"));
    return !meaning->scope[0] || map_find(&self->words, meaning->scope) ||
           (word->next == '(' && !meaning->file->is_system);
}

static struct body *body_around(const struct file *file, size_t offset) {
    VECTOR_FOR_EACH (body, &file->bodies) {
        if ((*body)->start <= offset && offset < (*body)->whole.end)
            return *body;
    }
    return NULL;
}

/* Any of a library's files with that name will do, and any class with that member, since a class
 * that is named is a word too. Otherwise each of the user's files may be the one. */
static void add_needs_of_word(struct doubter *self, const struct word *word,
                              const meaning_list *meanings) {
    struct need need = {self->file,
                        word->offset,
                        map_key(&self->codebase->words, meanings),
                        .body = body_around(self->file, word->offset),
                        .is_written = !word->is_member,
                        .is_doubtful = true};
    file_list alternatives = {0};
    bool has_definition = false;
    VECTOR_FOR_EACH (meaning, meanings) {
        if (!may_mean(self, word, meaning) || meaning->kind == NAME_FORWARD)
            continue;
        if (meaning->file == self->file && (word->is_member || self->file->is_scanned))
            return;
        has_definition = true;
    }
    VECTOR_FOR_EACH (meaning, meanings) {
        if (!may_mean(self, word, meaning) || (has_definition && meaning->kind == NAME_FORWARD) ||
            meaning->file == self->file)
            continue;
        if (meaning->file->is_system || word->is_member)
            files_add(&alternatives, meaning->file);
        else
            codebase_need(self->codebase, need, meaning->file);
    }
    /* <iosfwd> and its like have the names of classes, and not their members. */
    VECTOR_FOR_EACH (file, &alternatives) {
        if (alternatives.count > 1 && (*file)->is_system && strstr((*file)->path, "fwd"))
            *file = alternatives.items[--alternatives.count];
    }
    need.providers = alternatives;
    if (alternatives.count)
        codebase_need(self->codebase, need, NULL);
}

/* Adds the macros that the conditional around a place tests. */
static void add_switches(struct map *switches, const struct file *file, size_t offset) {
    const struct range *range = ranges_find(&file->conditionals, offset);
    FOR_EACH_LINE (at, range ? file->text + range->start : NULL) {
        if (at > file->text + offset)
            break;
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        const char *hash = line + strspn(line, " \t");
        const char *directive = *hash == '#' ? hash + 1 + strspn(hash + 1, " \t") : "";
        for (const char *word =
                 MATCHES(directive, "if*", "elif*") ? source_token_end(directive, DIALECT_C) : "";
             *word; word = source_token_end(word, DIALECT_C)) {
            AUTO_FREE char *macro =
                xstrndup(word, (size_t)(source_token_end(word, DIALECT_C) - word));
            if (is_word(macro) && !MATCHES(macro, "defined", "__cplusplus", "__has_*"))
                map_get(switches, MATCHES(macro, WINDOWS_MACROS) ? "_WIN32" : macro);
        }
    }
}

/* No configuration reads what follows `#if 0`. */
static bool is_dead(const struct file *file, size_t offset) {
    const struct range *skipped = ranges_find(&file->skipped, offset);
    if (!skipped || strncmp(file->text + skipped->start, "#if 0", strlen("#if 0")) != 0)
        return false;
    AUTO_FREE char *text = xstrndup(file->text + skipped->start, offset - skipped->start);
    return MATCHES(text, "#if 0[\r\n]*") && !MATCHES(text, "*#*elif*");
}

static void take_word(struct doubter *self, const struct word *word) {
    struct file *file = self->file;
    const meaning_list *meanings = map_find(&self->codebase->words, word->text);
    AUTO_FREE char *key =
        text_format("%s %s %d %d %p", word->text, word->is_qualified ? word->previous : "",
                    word->is_member, word->next == '(', (void *)body_around(file, word->offset));
    if (is_dead(file, word->offset))
        return;
    self->works_on_objects |= word->is_member || word->is_streamed;
    if (map_find(&self->seen, key) || is_idle(file, word))
        return;
    map_get(&self->seen, key);
    if (meanings && !source_has_word(COMMON_KEYWORDS, word->text))
        add_needs_of_word(self, word, meanings);
    else if (!word->is_member && ranges_find(&file->skipped, word->offset))
        add_switches(&self->switches, file, word->offset);
}

/* An unbuilt file is often named for its platform or its option. */
static bool is_named_for(const struct file *file, const char *path, const char *macro) {
    if (source_has_word(file->text, macro))
        return true;
    AUTO_FREE char *core = xstrdup(macro);
    size_t size = strlen(core);
    while (size && !isalpha((unsigned char)core[size - 1]))
        core[--size] = '\0';
    const char *last = strrchr(core, '_') ? strrchr(core, '_') + 1 : core;
    for (const char *at = path; strlen(last) > 2 && (at = strcasestr(at, last)); at++) {
        const char *end = at + strlen(last);
        if ((at == path || !isalpha((unsigned char)at[-1])) &&
            (!islower((unsigned char)*end) || strncasecmp(at, "windows", strlen("windows")) == 0))
            return true;
    }
    return false;
}

/* What nothing here declares may come from a header that is included under the same condition. */
static bool may_bring_unknown_words(const struct doubter *self, const struct file *other) {
    const char *path = codebase_name(self->codebase, self->file);
    struct map switches = MAP_OF(bool);
    bool is_shared = false;
    VECTOR_FOR_EACH (offset, &other->unseen_includes)
        add_switches(&switches, other, *offset);
    VECTOR_FOR_EACH (item, &switches.values) {
        const char *macro = map_key(&switches, *item);
        is_shared |= self->file->is_scanned ? map_find(&self->switches, macro) != NULL
                                            : is_named_for(self->file, path, macro);
    }
    map_free(&switches);
    return is_shared;
}

void doubts_add_needs(struct codebase *self, struct file *file, const uint8_t *reaches) {
    struct doubter doubter = {self,         file,         reaches,
                              MAP_OF(bool), MAP_OF(bool), .switches = MAP_OF(bool)};
    for (const char *at = file->text, *end; *at; at = end) {
        end = source_token_end(at, DIALECT_C);
        if (is_word(at))
            map_get_bytes(&doubter.words, at, (size_t)(end - at));
    }
    VECTOR_FOR_EACH (other, &self->files) {
        if (reaches[(*other)->index] && (*other)->text && (*other == file || (*other)->has_effect))
            doubter.uses_all_of_std |= strstr((*other)->text, "using namespace std;") != NULL;
    }
    VECTOR_FOR_EACH (offset, &file->doubts) {
        struct word word = word_at(file, *offset);
        take_word(&doubter, &word);
    }
    for (size_t i = 0; i < self->files.count; i++) {
        struct file *other = self->files.items[i];
        if (reaches[i] && other != file && other->unseen_includes.count &&
            may_bring_unknown_words(&doubter, other))
            codebase_need(self, (struct need){file, 0, other->path, .is_doubtful = true}, other);
    }
    size_t kept = 0;
    VECTOR_FOR_EACH (need, &file->needs) {
        file->needs.items[kept] = *need;
        kept += !(*need)->is_perhaps || (doubter.works_on_objects && need_reach(*need, reaches));
    }
    file->needs.count = kept;
    map_free(&doubter.words);
    map_free(&doubter.seen);
    map_free(&doubter.switches);
}

#include "profile/rewrite/bodies.h"

#include "profile/rewrite/linking.h"
#include "profile/rewrite/needs.h"
#include "profile/rewrite/outline.h"
#include "profile/util/source_text.h"
#include <ctype.h>

/* A call costs about as much as a body of fewer tokens, unless that hides much work. */
#define FEWEST_TOKENS 24
#define MUCH_WORK_NS 25e6
#define SLOW_HEADERS "<*stream>", "<regex>", "<filesystem>", "<locale>", "<iomanip>", "<thread>"

static bool is_small(const struct body *body) {
    const char *text = body->file->text;
    size_t tokens = 0;
    for (const char *at = text + body->start; at < text + body->whole.end;
         at = source_token_end(at, DIALECT_C)) {
        tokens += !isspace((unsigned char)*at) && !source_is_comment(at);
        if (strncmp(at, "throw ", strlen("throw ")) == 0)
            return false;
    }
    VECTOR_FOR_EACH (item, &body->file->needs) {
        const struct need *need = *item;
        if (need->body == body && need->home && need->home->is_standard &&
            MATCHES(need->home->spelling, SLOW_HEADERS))
            return false;
    }
    return tokens < FEWEST_TOKENS && body->cost.most_ns < MUCH_WORK_NS;
}

/* A macro may tell its own place, or be gone by the end of the header. */
static bool is_bound_to_place(const struct codebase *self, const struct file *file,
                              const char *word) {
    if (MATCHES(word, "assert", "__FILE*", "__LINE__", "__COUNTER__", "source_location", "static",
                "thread_local", "__builtin_[LF]*", "__builtin_*_address"))
        return true;
    AUTO_FREE char *undefinition = concat("undef ", word, NULL);
    AUTO_FREE char *definition = concat("define ", word, NULL);
    const meaning_list *meanings = map_find(&self->words, word);
    for (size_t i = 0; meanings && i < meanings->count; i++) {
        const char *text = meanings->items[i].file->text;
        if (source_has_word(text, definition) &&
            (strstr(text, "__LINE__") || strstr(text, "__FILE__") || strstr(text, "assert(")))
            return true;
    }
    return source_has_word(file->text, undefinition);
}

static bool has_movable_text(const struct codebase *self, const struct body *body) {
    const struct file *file = body->file;
    for (const char *at = file->text + body->whole.start, *end; at < file->text + body->whole.end;
         at = end) {
        end = source_token_end(at, DIALECT_C);
        AUTO_FREE char *word = xstrndup(at, (size_t)(end - at));
        if (*at == '#' || (source_is_letter(*at) && at >= file->text + body->start &&
                           is_bound_to_place(self, file, word)))
            return false;
    }
    return !ranges_find(&file->conditionals, body->whole.start);
}

/* Another declaration that says `inline` would keep it so. */
static bool is_inline_elsewhere(const struct body *body) {
    const struct file *file = body->file;
    FOR_EACH_LINE (at, file->text) {
        size_t offset = (size_t)(at - file->text);
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        if ((offset + strlen(line) < body->whole.start || offset > body->whole.end) &&
            source_has_word(line, "inline") && source_has_word(line, body->name) &&
            !strchr(line, '{') && strstr(line, ";"))
            return true;
    }
    return false;
}

static bool defines_members(const struct file *source, const struct body *body) {
    size_t size = strlen(body->classes);
    AUTO_FREE char *class =
        text_format("%s::%.*s", body->namespaces, (int)(size ? size - 2 : 0), body->classes);
    return words_have(&source->member_classes, class);
}

/* The header's own source, or else the one that has the rest of the class. */
static struct file *find_destination(struct codebase *self, const struct body *body) {
    for (int pass = 0; pass < 2; pass++) {
        VECTOR_FOR_EACH (unit, &body->file->units) {
            struct file *source = (*unit)->source;
            if ((pass ? defines_members(source, body) : needs_are_paired(source, body->file)) &&
                linking_serves(self, source, body->file, body->is_exported))
                return source;
        }
    }
    return NULL;
}

struct file *bodies_destination(struct codebase *self, struct body *body) {
    if (body->is_judged)
        return body->destination;
    body->is_judged = true;
    /* Other platforms export a function only if a macro says so, which its class would have. */
    bool lacks_export = body->file->is_installed && !body->classes[0] &&
                        (strstr(body->file->text, "_API") || strstr(body->file->text, "EXPORT"));
    if (body->file->is_editable && !body->file->is_source && !lacks_export && !is_small(body) &&
        has_movable_text(self, body) && !is_inline_elsewhere(body) && outline_signature(self, body))
        body->destination = find_destination(self, body);
    return body->destination;
}

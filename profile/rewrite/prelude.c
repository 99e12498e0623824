#include "profile/rewrite/prelude.h"

#include "profile/rewrite/scan_command.h"
#include "profile/util/files.h"
#include "profile/util/prose.h"

#define FEWEST_UNITS 3

/* A standard header looks only at macros with reserved names. */
static size_t count_idle_words(const char *const *word) {
    if (MATCHES(*word, "-I", "-iquote", "-Xclang"))
        return 2;
    if (MATCHES(*word, "-D", "-U"))
        return MATCHES(word[1], "_*", "NDEBUG*") ? 0 : 2;
    return MATCHES(*word, "-I*", "-iquote*", "-[DU]*") &&
           !MATCHES(*word, "-[DU]_*", "-[DU]NDEBUG*");
}

struct prelude *prelude_join(struct map *preludes, const struct code_unit *unit,
                             const word_list *command) {
    if (scan_command_is_c(unit->step))
        return NULL;
    word_list words = {0};
    const char *key = "";
    for (size_t i = 0; i + 1 < command->count;) {
        size_t idle = count_idle_words(command->items + i);
        if (!idle)
            key = say(&preludes->arena, "%s %s", key, VECTOR_PUSH(&words, command->items[i]));
        i += idle ? idle : 1;
    }
    struct prelude *prelude = map_get(preludes, key);
    free(prelude->words.items);
    prelude->words = words;
    prelude->units++;
    return prelude;
}

/* A header that few units read would cost more in the prelude than in them. */
static const char *list_headers(struct codebase *codebase, size_t recording) {
    const struct analysis *analysis = &codebase->request->recordings[recording]->analysis;
    word_list headers = {0};
    const char *text = "";
    VECTOR_FOR_EACH (item, &analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        const struct name *header = edge->header;
        if (edge->line && header->is_library && header->row.units > 1 &&
            strstr(header->row.name, "/c++/") && !strpbrk(header->spelling, "./") &&
            !words_have(&headers, header->spelling))
            text = say(&codebase->arena, "%s#include %s\n", text,
                       VECTOR_PUSH(&headers, header->spelling));
    }
    free(headers.items);
    return text;
}

const char *prelude_make(struct prelude *self, struct fact_reader *reader,
                         const struct code_unit *unit) {
    if (self->is_tried || self->units < FEWEST_UNITS)
        return self->path;
    self->is_tried = true;
    const struct rewrite_request *request = reader->codebase->request;
    const char *text = list_headers(reader->codebase, unit->recording);
    const char *header = runner_path(request->runner, ".hpp");
    const char *path = runner_path(request->runner, ".pch");
    if (!text[0] || !files_write(header, text, strlen(text)))
        return NULL;
    struct task task = {codebase_view(reader->codebase, unit), unit->step->folder,
                        self->words.items[0], .variables = reader->codebase->scanner.variables};
    words_add(&task.words, LIST(self->words.items[0], SAVE_OPTION, path));
    words_add_count(&task.words, self->words.items + 1, self->words.count - 1);
    words_add(&task.words, LIST("-xc++-header", header));
    runner_run(request->runner, &task, 1);
    AUTO_FREE char *facts = task.has_succeeded ? files_read(task.log, NULL) : NULL;
    struct code_unit own = {unit->step, .recording = unit->recording};
    self->path = facts && fact_reader_take(reader, &own, facts) ? path : NULL;
    free(own.files.items);
    return self->path;
}

void prelude_complete(const struct codebase *codebase, struct code_unit *unit) {
    AUTO_FREE bool *is_listed = xcalloc(codebase->files.count, sizeof *is_listed);
    VECTOR_FOR_EACH (file, &unit->files)
        is_listed[(*file)->index] = true;
    for (size_t i = 0; i < unit->files.count; i++) {
        const struct file *file = unit->files.items[i];
        for (size_t at = 0; file->is_system && at < file->includes.count; at++) {
            struct file *header = file->includes.items[at]->to;
            if (!is_listed[header->index] && header->is_system)
                is_listed[VECTOR_PUSH(&unit->files, header)->index] = true;
        }
    }
}

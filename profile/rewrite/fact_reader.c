#include "profile/rewrite/fact_reader.h"

#include "profile/rewrite/scan_command.h"
#include "profile/util/prose.h"

struct record {
    struct fact_reader *reader;
    struct codebase *codebase;
    struct code_unit *unit;
    struct file *file; /* That of its first field. */
    char *rest;
};

struct fact_reader fact_reader_begin(struct codebase *codebase) {
    return (struct fact_reader){codebase, MAP_OF(bool), MAP_OF(struct file *),
                                MAP_OF(struct body *)};
}

void fact_reader_end(struct fact_reader *self) {
    map_free(&self->seen);
    map_free(&self->paths);
    map_free(&self->bodies);
}

static const char *next_field(struct record *record) {
    return record->rest ? strsep(&record->rest, "\t") : "";
}

static const char *next_text(struct record *record) {
    return arena_copy(&record->codebase->arena, next_field(record));
}

static size_t next_number(struct record *record) {
    return strtoul(next_field(record), NULL, 10);
}

static size_t next_place(struct record *record) {
    size_t offset = next_number(record);
    return offset < record->file->size ? offset : record->file->size;
}

static struct file *next_file(struct record *record) {
    size_t number = next_number(record);
    const file_list *files = &record->unit->files;
    return number && number <= files->count ? files->items[number - 1] : NULL;
}

static bool is_new(struct record *record, enum fact fact, size_t first, size_t second,
                   const char *text) {
    uint64_t key[] = {fact, record->file->index, first, second, map_hash(text, strlen(text))};
    bool *is_seen = map_get_bytes(&record->reader->seen, key, sizeof key);
    bool was_seen = *is_seen;
    *is_seen = true;
    return !was_seen;
}

static void take_file(struct record *record) {
    struct codebase *codebase = record->codebase;
    const char *spelt = next_field(record);
    const char *folder = record->unit->step->folder;
    AUTO_FREE char *key = concat(spelt[0] == '/' ? "" : folder, "/", spelt, NULL);
    struct file **known = map_get(&record->reader->paths, key);
    bool is_system = next_number(record);
    if (!*known)
        *known = codebase_file(
            codebase, plan_path(folder, view_unspell(codebase_view(codebase, record->unit), spelt)),
            is_system);
    struct file *file = VECTOR_PUSH(&record->unit->files, *known);
    file->is_scanned |= file->is_system || !is_system;
    file->is_guarded |= next_number(record) != 0;
    file->is_read_as_c |= scan_command_is_c(record->unit->step);
}

static void take_include(struct record *record) {
    size_t offset = next_number(record);
    struct file *header = next_file(record);
    if (header && !record->file)
        files_add(&record->unit->forced, header);
    if (!header || !record->file || !is_new(record, FACT_INCLUDE, offset, header->index, ""))
        return;
    const char *spelling = say(&record->codebase->arena, "<%s>", next_field(record));
    /* A system header may name its neighbour from its own folder. */
    if (header->is_system && (!header->spelling || !record->file->is_system))
        header->spelling = spelling;
    codebase_include(
        record->codebase,
        (struct inclusion){record->file, header, {offset, offset}, spelling, .reach = REACH_SURE});
}

static void take_name(struct record *record) {
    enum name_kind kind = (enum name_kind)next_number(record);
    if (!is_new(record, FACT_NAME, kind, 0, record->rest ? record->rest : ""))
        return;
    const char *scope = next_text(record);
    meaning_list *meanings = map_get(&record->codebase->words, next_field(record));
    VECTOR_PUSH(meanings, (struct meaning){record->file, kind, scope});
}

static void take_class(struct record *record) {
    size_t offset = next_place(record);
    if (!is_new(record, FACT_CLASS, offset, 0, record->rest ? record->rest : ""))
        return;
    bool is_definition = next_number(record);
    const char *keyword = next_text(record);
    const char *namespaces = next_text(record);
    const char *name = next_text(record);
    AUTO_FREE char *key = concat(namespaces, "::", name, NULL);
    struct class *class = map_get(&record->codebase->classes, key);
    if (is_definition || !class->name)
        *class = (struct class){keyword, namespaces, name, is_definition ? record->file : NULL,
                                class->declarations};
    VECTOR_PUSH(&class->declarations, (struct class_declaration){record->file, offset, NULL});
}

static struct body **body_at(struct record *record, size_t offset) {
    return map_get_bytes(&record->reader->bodies, (size_t[]){record->file->index, offset},
                         2 * sizeof offset);
}

static void take_use(struct record *record) {
    size_t body = next_place(record);
    size_t offset = next_place(record);
    enum use_kind kind = (enum use_kind)next_number(record);
    struct file *provider = next_file(record);
    bool is_written = next_number(record);
    const char *name = next_field(record);
    if (!provider ||
        (provider == record->unit->source && provider != record->file &&
         record->file->is_guarded) ||
        !is_new(record, FACT_USE, body, provider->index << 3 | kind << 1 | is_written,
                is_written ? name : ""))
        return;
    struct class *class = kind == USE_NAME ? map_find(&record->codebase->classes, name) : NULL;
    if (!class && provider == record->file)
        return;
    codebase_need(record->codebase,
                  (struct need){record->file, offset,
                                class ? class->name : arena_copy(&record->codebase->arena, name),
                                .class = class, .body = body ? *body_at(record, body) : NULL,
                                .is_written = is_written, .is_perhaps = kind == USE_PERHAPS},
                  class ? NULL : provider);
}

static void take_body(struct record *record) {
    size_t start = next_place(record);
    size_t name_offset = next_place(record);
    struct body **known = body_at(record, name_offset);
    if (*known)
        return;
    struct body *body = *known = arena_allocate(&record->codebase->arena, sizeof *body);
    *body = (struct body){record->file, {start, 0}, .name_offset = name_offset};
    body->start = next_place(record);
    body->whole.end = next_place(record);
    body->is_exported = next_number(record);
    body->is_in_class = next_number(record);
    body->namespaces = next_text(record);
    body->classes = next_text(record);
    body->name = next_text(record);
    while (record->rest)
        VECTOR_PUSH(&body->nested_types, next_place(record));
    VECTOR_PUSH(&record->file->bodies, body);
}

static void take_instance(struct record *record) {
    struct instance instance = {record->file, .is_exported = next_number(record)};
    instance.is_class = next_number(record);
    instance.name = next_text(record);
    instance.declaration = next_text(record);
    struct instance *known = map_get(&record->codebase->instances, instance.declaration);
    if (known->file)
        return;
    *known = instance;
    for (struct file *file; (file = next_file(record));)
        files_add(&known->argument_files, file);
}

static void take_spot(struct record *record) {
    struct spot spot = {.range.start = next_place(record)};
    if (!is_new(record, FACT_SPOT, spot.range.start, 0, ""))
        return;
    spot.range.end = next_place(record);
    spot.is_function_definition = next_number(record);
    spot.namespaces = next_text(record);
    VECTOR_PUSH(&record->file->spots, spot);
}

static void take_text_fact(struct record *record, enum fact fact) {
    size_t start = next_place(record);
    if (!is_new(record, fact, start, 0, ""))
        return;
    if (fact == FACT_DOUBT)
        VECTOR_PUSH(&record->file->doubts, start);
    else
        VECTOR_PUSH(&record->file->skipped, (struct range){start, next_place(record)});
}

static void take_record(struct record *record, enum fact fact) {
    struct file *file = record->file;
    struct file *other = fact == FACT_ADDITION ? next_file(record) : NULL;
    if (fact == FACT_NAME)
        take_name(record);
    if (other)
        files_add(&other->additions, file);
    if (file->is_system)
        return;
    file->has_effect |= fact == FACT_EFFECT || fact == FACT_CONFIGURES;
    file->configures |= fact == FACT_CONFIGURES;
    if (fact == FACT_USE)
        take_use(record);
    else if (fact == FACT_DOUBT || fact == FACT_SKIPPED)
        take_text_fact(record, fact);
    else if (fact == FACT_CLASS)
        take_class(record);
    else if (fact == FACT_SPOT)
        take_spot(record);
    else if (fact == FACT_BODY)
        take_body(record);
    else if (fact == FACT_INSTANCE)
        take_instance(record);
    else if (fact == FACT_MEMBER && record->rest && is_new(record, fact, 0, 0, record->rest))
        VECTOR_PUSH(&file->member_classes, next_text(record));
}

bool fact_reader_take(struct fact_reader *self, struct code_unit *unit, char *facts) {
    if (!has_suffix(facts, (const char[]){'\n', FACT_END, '\n', '\0'}))
        return false;
    for (char *line; (line = strsep(&facts, "\n"));) {
        if (!line[0] || line[1] != '\t')
            continue;
        struct record record = {self, self->codebase, unit, NULL, line + 2};
        enum fact fact = (enum fact)line[0];
        record.file = fact == FACT_FILE ? NULL : next_file(&record);
        if (fact == FACT_FILE)
            take_file(&record);
        else if (fact == FACT_INCLUDE)
            take_include(&record);
        else if (record.file)
            take_record(&record, fact);
    }
    return unit->is_scanned = true;
}

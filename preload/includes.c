#include "preload/includes.h"

#include "preload/files.h"
#include "preload/scope.h"
#include <limits.h>

struct open_include {
    struct include_record *record;
    uint32_t number;
    void *token;
    uint64_t stalled_before_ns;
    uint64_t work_before;
};

static bool make_room(struct thread *thread) {
    if (thread->include_depth < thread->include_capacity)
        return true;
    size_t capacity = thread->include_capacity * 2 + 32;
    void *includes = thread_allocate(thread, thread->includes, capacity * sizeof *thread->includes);
    if (!includes)
        return false;
    thread->includes = includes;
    thread->include_capacity = capacity;
    return true;
}

static uint32_t push(struct thread *thread, enum record_type type, struct include_record record,
                     struct moment moment, void *token) {
    record.thread = thread->number;
    record.start_ns = moment.time_ns;
    record.duration_ns = INCLUDE_OPEN;
    struct appended appended = {0};
    if (make_room(thread))
        appended = thread_append(thread, type, &record, sizeof record, TEXT(""), 0);
    if (appended.record)
        thread->includes[thread->include_depth++] =
            (struct open_include){.record = appended.record,
                                  .number = appended.number,
                                  .token = token,
                                  .stalled_before_ns = moment.stalled_ns,
                                  .work_before = scope_work(thread)};
    return appended.number;
}

static void pop(struct thread *thread, struct moment moment) {
    const struct open_include *include = &thread->includes[--thread->include_depth];
    struct include_record *record = include->record;
    record->duration_ns = moment.time_ns - record->start_ns;
    record->stalled_ns = moment.stalled_ns - include->stalled_before_ns;
    record->work = scope_work(thread) - include->work_before;
}

static void add_real_path(struct thread *thread, const struct string *path) {
    char real[PATH_MAX];
    size_t size = file_real_path(path->text.data, real, sizeof real - 1);
    if (size && path->text.data[path->text.size - 1] == '/')
        real[size++] = '/';
    const struct string *to = size ? names_string(thread, (struct text){real, size}) : path;
    if (to && to != path)
        thread_append(thread, RECORD_REAL_PATH, &(struct link_record){0, path->number, to->number},
                      sizeof(struct link_record), TEXT(""), 0);
}

/* Readers must not look at the disk, which may be another machine's by then. */
static void resolve(struct thread *thread, struct string *file, bool is_link) {
    const char *slash = memrchr(file->text.data, '/', file->text.size);
    struct string *path =
        is_link ? file
        : slash ? names_string(
                      thread, (struct text){file->text.data, (size_t)(slash + 1 - file->text.data)})
                : NULL;
    if (path && !path->is_resolved)
        add_real_path(thread, path);
    file->is_resolved = true;
    if (path)
        path->is_resolved = true;
}

static bool look_at(struct thread *thread, struct string *file, struct stat *status) {
    bool exists = file_link_status(file->text.data, status) == 0;
    bool is_link = exists && S_ISLNK(status->st_mode);
    resolve(thread, file, is_link);
    return is_link ? file_status(AT_FDCWD, file->text.data, status) == 0 : exists;
}

const struct string *include_name_file(struct thread *thread, struct text path) {
    struct string *string = names_string(thread, path);
    KEEP_ERRNO;
    if (string && !string->is_resolved)
        look_at(thread, string, &(struct stat){0});
    return string;
}

const struct string *include_add_input(struct thread *thread, struct text path) {
    struct string *string = names_string(thread, path);
    struct stat status;
    KEEP_ERRNO;
    if (string && !string->is_input && look_at(thread, string, &status))
        thread_append(thread, RECORD_INPUT,
                      &(struct input_record){0, string->number, ns_of(status.st_mtim)},
                      sizeof(struct input_record), TEXT(""), 0);
    if (string)
        string->is_input = true;
    return string;
}

void include_begin(struct thread *thread, struct text path, void *token) {
    struct moment now = moment_now(thread);
    scope_render_overdue(thread, now.time_ns);
    const struct string *string = include_add_input(thread, path);
    if (string)
        thread->latest_include = push(
            thread, RECORD_INCLUDE,
            (struct include_record){.parent = include_innermost(thread), .path = string->number},
            now, token);
}

uint32_t include_innermost(const struct thread *thread) {
    return thread->include_depth ? thread->includes[thread->include_depth - 1].number : 0;
}

bool include_end(struct thread *thread, const void *token) {
    if (thread->include_depth == 0 || thread->includes[thread->include_depth - 1].token != token)
        return false;
    pop(thread, moment_now(thread));
    return true;
}

void include_begin_parse(struct thread *thread, uint32_t number, struct moment moment) {
    push(thread, RECORD_PARSE, (struct include_record){.parent = number}, moment, NULL);
}

void include_end_parse(struct thread *thread, struct moment moment) {
    if (thread->include_depth)
        pop(thread, moment);
}

struct visited_file {
    struct table_entry entry;
    uint64_t file;
    uint32_t first_include;
};

void include_add_directive(struct thread *thread, uint64_t file,
                           struct directive_record directive) {
    struct table *visited = &thread->visited_files;
    if (!visited->buckets && !table_init(visited))
        return;
    uint64_t hash = hash_mix(0, file);
    struct visited_file *first = (struct visited_file *)table_chain(visited, hash);
    while (first && first->file != file)
        first = (struct visited_file *)first->entry.next;
    if (!first && directive.target && (first = thread_allocate(thread, NULL, sizeof *first))) {
        *first = (struct visited_file){.file = file, .first_include = directive.target};
        table_add(visited, &first->entry, hash);
    }
    /* A header of a precompiled one is skipped, and was never visited. */
    if (!first)
        return;
    directive.target = directive.target ? directive.target : first->first_include;
    thread_append(thread, RECORD_DIRECTIVE, &directive, sizeof directive, TEXT(""), 0);
}

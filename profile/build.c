#include "profile/build.h"

#include "profile/paths.h"
#include "profile/totals.h"
#include "profile/utf8.h"

#include <stdarg.h>

struct warning {
    const char *first_subject;
    size_t count;
};

void build_init(struct build *build) {
    *build = (struct build){.directory = "", .warnings = MAP_OF(struct warning)};
}

void build_free(struct build *build) {
    VECTOR_FOR_EACH (unit, &build->units)
        free((*unit)->open_scopes.items);
    free(build->processes.items);
    free(build->units.items);
    map_free(&build->warnings);
    arena_free(&build->arena);
}

struct process *build_add_process(struct build *build, struct process *parent) {
    struct process *process = arena_allocate(&build->arena, sizeof *process);
    *process = (struct process){.index = build->processes.count,
                                .parent = parent,
                                .tool = "",
                                .program = "",
                                .directory = ""};
    if (parent) {
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = process;
        process->previous_sibling = parent->last_child;
        parent->last_child = process;
    }
    VECTOR_PUSH(&build->processes, process);
    return process;
}

static const char *display_path(struct build *build, const char *folder, const char *path) {
    if (!path[0] || strcmp(path, "stdin") == 0)
        return arena_copy(&build->arena, path);
    AUTO_FREE char *resolved = path_resolve(folder, path);
    return arena_copy(&build->arena, path_below(build->directory, resolved));
}

struct build_unit *build_add_unit(struct build *build, const char *folder, const char *name,
                                  const char *output) {
    struct build_unit *unit = arena_allocate(&build->arena, sizeof *unit);
    *unit = (struct build_unit){.name = display_path(build, folder, name),
                                .output = display_path(build, folder, output),
                                .tool = "",
                                .open_header = ""};
    VECTOR_PUSH(&build->units, unit);
    return unit;
}

static void sum_sides(struct build_unit *summary, const struct unit *unit) {
    AUTO_FREE uint64_t *self_ns = must(totals_self_times(unit));
    for (size_t i = 0; i < unit->node_count; i++) {
        enum category category = unit->nodes[i].category;
        summary->work += unit->nodes[i].count;
        if (category_is_frontend(category))
            summary->frontend_ns += self_ns[i];
        else if (category_is_backend(category))
            summary->backend_ns += self_ns[i];
    }
    summary->work += unit->include_count;
    summary->function_count = unit->function_count;
    for (size_t i = 0; i < unit->function_count; i++) {
        if (unit->functions[i].total_ns > summary->costliest_function_ns)
            summary->costliest_function_ns = unit->functions[i].total_ns;
    }
}

static void copy_open_scopes(struct build *build, struct build_unit *summary,
                             const struct unit *unit) {
    /* The first thread waits for the others, so its scopes are the outer ones. Open events come
     * last, thread by thread, each innermost first. */
    size_t start = unit->event_count;
    while (start > 0 && unit->events[start - 1].open)
        start--;
    for (size_t end; start < unit->event_count; start = end) {
        uint32_t thread = unit->nodes[unit->events[start].node].thread;
        for (end = start; end < unit->event_count; end++) {
            if (unit->nodes[unit->events[end].node].thread != thread)
                break;
        }
        for (size_t i = end; i-- > start;) {
            const struct unit_event *event = &unit->events[i];
            VECTOR_PUSH(
                &summary->open_scopes,
                (struct open_scope){arena_copy(&build->arena, unit->nodes[event->node].name),
                                    arena_copy(&build->arena, event->detail), event->duration_ns});
        }
    }
    for (size_t i = unit->include_count; i-- > 0 && !summary->open_header[0];) {
        if (unit->includes[i].open)
            summary->open_header = display_path(build, unit->directory, unit->includes[i].path);
    }
}

void build_summarise_unit(struct build *build, struct build_unit *summary,
                          const struct unit *unit) {
    summary->tool = arena_copy(&build->arena, unit->tool);
    summary->status = unit->status;
    summary->wall_ns = unit->wall_ns;
    summary->cpu_ns = unit->cpu_ns;
    summary->peak_rss_bytes = unit->peak_rss_bytes;
    sum_sides(summary, unit);
    if (unit->status != STATUS_OK)
        copy_open_scopes(build, summary, unit);
    for (size_t i = 0; i < unit->notes.count; i++)
        build_warn(build, summary->name, "%s", unit->notes.items[i]);
}

const struct open_scope *build_unit_culprit(const struct build_unit *unit) {
    size_t count = unit->open_scopes.count;
    /* The outermost is the compile itself. */
    for (size_t i = count; i-- > 1;) {
        if (unit->open_scopes.items[i].detail[0])
            return &unit->open_scopes.items[i];
    }
    return count ? &unit->open_scopes.items[count - 1] : NULL;
}

uint64_t build_unit_time(const struct build *build) {
    uint64_t total_ns = 0;
    VECTOR_FOR_EACH (unit, &build->units)
        total_ns += (*unit)->wall_ns;
    return total_ns;
}

static int earliest_first(const void *left, const void *right) {
    const struct process *a = *(struct process *const *)left;
    const struct process *b = *(struct process *const *)right;
    return a->start_epoch_ns != b->start_epoch_ns ? COMPARE(a->start_epoch_ns, b->start_epoch_ns)
                                                  : COMPARE(a->index, b->index);
}

process_list build_processes_by_start(const struct build *build) {
    process_list by_start = {0};
    VECTOR_FOR_EACH (process, &build->processes)
        VECTOR_PUSH(&by_start, *process);
    VECTOR_SORT(&by_start, earliest_first);
    return by_start;
}

void build_finish(struct build *build) {
    process_list by_start = build_processes_by_start(build);

    uint64_t busy_until_ns = 0;
    uint64_t skipped_ns = 0;
    VECTOR_FOR_EACH (item, &by_start) {
        struct process *process = *item;
        if (process->end_epoch_ns < process->start_epoch_ns)
            process->end_epoch_ns = process->start_epoch_ns;
        if (process->start_epoch_ns > busy_until_ns)
            skipped_ns += process->start_epoch_ns - busy_until_ns;
        if (process->end_epoch_ns > busy_until_ns)
            busy_until_ns = process->end_epoch_ns;
        process->start_ns = process->start_epoch_ns - skipped_ns;
        process->wall_ns = process->end_epoch_ns - process->start_epoch_ns;
        build->cpu_ns += process->cpu_ns;
    }
    build->start_epoch_ns = by_start.count ? by_start.items[0]->start_epoch_ns : 0;
    build->wall_ns = busy_until_ns - skipped_ns;
    free(by_start.items);
}

void build_warn(struct build *build, const char *subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = text_vformat(format, arguments);
    va_end(arguments);
    struct warning *warning = map_get(&build->warnings, message);
    if (subject && warning->count++ == 0)
        warning->first_subject = arena_copy(&build->arena, subject);
}

char *build_warning(const struct build *build, size_t index) {
    const struct warning *warning = build->warnings.values.items[index];
    const char *message = map_key(&build->warnings, warning);
    AUTO_FREE char *bytes = warning->count == 0 ? xstrdup(message)
                            : warning->count == 1
                                ? text_format("%s: %s", warning->first_subject, message)
                                : text_format("%s and %zu more: %s", warning->first_subject,
                                              warning->count - 1, message);
    /* A file's name on the disk can be any bytes. */
    char *text = xcalloc(utf8_repair(NULL, bytes, strlen(bytes)) + 1, 1);
    utf8_repair(text, bytes, strlen(bytes));
    return text;
}

struct process *process_next(const struct process *root, const struct process *process) {
    if (process->first_child)
        return process->first_child;
    while (process != root && !process->next_sibling)
        process = process->parent;
    return process == root ? NULL : process->next_sibling;
}

static void write_quoted(FILE *file, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=.,/:@%";
    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, file);
        return;
    }
    fputc('\'', file);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", file);
        fputc(*word, file);
    }
    fputc('\'', file);
}

char *process_command_line(const struct process *process, size_t limit) {
    char *text;
    size_t size;
    FILE *file = must(open_memstream(&text, &size));
    for (size_t i = 0; i < process->arguments.count; i++) {
        if (i)
            fputc(' ', file);
        if ((size_t)ftell(file) + strlen(process->arguments.items[i]) > limit) {
            fputs("...", file);
            break;
        }
        write_quoted(file, process->arguments.items[i]);
    }
    fclose(file);
    return must(text);
}

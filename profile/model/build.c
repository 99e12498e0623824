#include "profile/model/build.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/shell.h"
#include "profile/util/utf8.h"

#include <stdarg.h>

#define DEEPEST_IN_UNIT 32
#define FARTHEST_NOTER 5

struct warning {
    const char *first_subject;
    size_t count;
};

void build_init(struct build *build) {
    *build = (struct build){.directory = "",
                            .warnings = MAP_OF(struct warning),
                            .file_facts = MAP_OF(struct file_note)};
}

void build_free(struct build *build) {
    VECTOR_FOR_EACH (unit, &build->units) {
        free((*unit)->open_scopes.items);
        free((*unit)->thread_spans.items);
        free((*unit)->insides.items);
        free((*unit)->inputs.items);
    }
    VECTOR_FOR_EACH (process, &build->processes) {
        free((*process)->samples.items);
        free((*process)->files.items);
        free((*process)->memory_steps.items);
    }
    map_free(&build->file_facts);
    map_free(&build->own_crates);
    map_free(&build->rust_items);
    map_free(&build->probes);
    map_free(&build->native_functions);
    map_free(&build->native_frames);
    free(build->processes.items);
    free(build->units.items);
    map_free(&build->warnings);
    arena_free(&build->arena);
}

struct process *build_add_process(struct build *build, struct process *parent) {
    struct process *process = arena_allocate(&build->arena, sizeof *process);
    *process = (struct process){.index = build->processes.count,
                                .parent = parent,
                                .depth = parent ? parent->depth + 1 : 0,
                                .tool = "",
                                .program = "",
                                .holds = "",
                                .invocation.tool = &other_tool,
                                .directory = ""};
    if (parent) {
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = process;
        process->previous_sibling = parent->last_child;
        parent->last_child = process;
    }
    VECTOR_PUSH(&build->processes, process);
    return process;
}

const char *build_display_path(struct build *build, const char *folder, const char *path) {
    if (!path[0] || strcmp(path, "stdin") == 0)
        return arena_copy(&build->arena, path);
    AUTO_FREE char *resolved = path_resolve(folder, path);
    return arena_copy(&build->arena, path_below(build->directory, resolved));
}

struct build_unit *build_add_unit(struct build *build, const char *folder, const char *name,
                                  const char *output) {
    struct build_unit *unit = arena_allocate(&build->arena, sizeof *unit);
    *unit = (struct build_unit){.name = build_display_path(build, folder, name),
                                .output = build_display_path(build, folder, output),
                                .tool = "",
                                .crate_kind = "",
                                .crate_version = "",
                                .package = "",
                                .open_header = ""};
    unit->title = unit->name;
    VECTOR_PUSH(&build->units, unit);
    return unit;
}

const char *unit_kind_name(enum unit_kind kind) {
    static const char *const names[UNIT_KIND_COUNT] = {
        [UNIT_COMPILE] = "compile", [UNIT_LINK] = "link", [UNIT_RUN] = "run"};
    return names[kind];
}

const struct file_note *build_file_fact(const struct build *build, enum file_fact fact,
                                        const char *path) {
    AUTO_FREE char *key = text_format("%c%s", fact, path);
    return map_find(&build->file_facts, key);
}

void build_add_file_fact(struct build *build, struct file_note note) {
    AUTO_FREE char *key = text_format("%c%s", note.fact, note.path);
    *(struct file_note *)map_get(&build->file_facts, key) = note;
}

/* A driver has looked before its steps, and a cache before the driver. */
const struct file_note *build_old_output(const struct build *build, const struct build_unit *unit,
                                         const struct process **noter) {
    AUTO_FREE char *output = path_resolve(build->directory, unit->output);
    const struct file_note *found = NULL;
    const struct process *at = unit->process;
    for (int level = 0;
         at && level < FARTHEST_NOTER && (at == unit->process || !at->unit || at->unit == unit);
         level++, at = at->parent) {
        const struct file_note *own = NULL;
        VECTOR_FOR_EACH (note, &at->files)
            own = note->fact == FILE_OUTPUT && ((!own && !found) || strcmp(note->path, output) == 0)
                      ? note
                      : own;
        *noter = own ? at : *noter;
        found = own ? own : found;
    }
    return found;
}

uint64_t build_unit_time(const struct build *build) {
    uint64_t total_ns = 0;
    VECTOR_FOR_EACH (unit, &build->units)
        total_ns += (*unit)->busy_ns;
    return total_ns;
}

double build_slowdown(const struct build *build) {
    double wall_ns = 0;
    double busy_ns = 1;
    VECTOR_FOR_EACH (unit, &build->units) {
        wall_ns += (double)(*unit)->wall_ns;
        busy_ns +=
            (double)((*unit)->busy_ns < (*unit)->wall_ns ? (*unit)->busy_ns : (*unit)->wall_ns);
    }
    return wall_ns > busy_ns ? wall_ns / busy_ns : 1;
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

struct build_unit *process_outer_unit(const struct process *process) {
    int level = 0;
    for (const struct process *at = process->parent; at && level++ < DEEPEST_IN_UNIT;
         at = at->parent) {
        if (at->unit)
            return at->unit;
    }
    return NULL;
}

static bool feeds(const struct process *writer, const struct process *reader) {
    return writer && writer->end_epoch_ns > reader->start_epoch_ns &&
           writer->end_epoch_ns + PIPE_DELAY_NS > reader->end_epoch_ns &&
           writer->end_epoch_ns < reader->end_epoch_ns + PIPE_DELAY_NS;
}

/* A build script's CPU time has that of its compilers. */
static void measure_busy_times(struct build *build) {
    VECTOR_FOR_EACH (item, &build->units) {
        struct build_unit *outer = process_outer_unit((*item)->process);
        if (outer && outer->kind == UNIT_RUN)
            outer->cpu_ns = time_less(outer->cpu_ns, (*item)->cpu_ns);
    }
    VECTOR_FOR_EACH (item, &build->processes) {
        struct build_unit *unit = (*item)->unit ? (*item)->unit : process_outer_unit(*item);
        /* One that reads a pipe waits for a process whose time counts already. */
        if ((*item)->previous_step || (!unit && feeds((*item)->previous_sibling, *item)))
            (*item)->waiting_ns = 0;
        if (unit && !unit->insides.count)
            unit->waiting_ns += (*item)->waiting_ns;
    }
    VECTOR_FOR_EACH (item, &build->units) {
        struct build_unit *unit = *item;
        /* One that runs, or was killed with its parent, has no CPU time. */
        uint64_t busy_ns = unit->cpu_ns || unit->status == STATUS_OK || unit->scoped_ns
                               ? unit->cpu_ns + unit->waiting_ns
                               : unit->wall_ns;
        unit->busy_ns = busy_ns > unit->scoped_ns ? busy_ns : unit->scoped_ns;
    }
}

/* A command that was run again is judged by its last run. */
static void find_unsuccessful(struct build *build, const process_list *by_start) {
    struct map seen = {0};
    for (size_t i = by_start->count; i-- > 0;) {
        const struct process *process = by_start->items[i];
        if (process->parent || process->is_superseded)
            continue;
        AUTO_FREE char *command = shell_command(&process->arguments, SIZE_MAX);
        AUTO_FREE char *key = concat(process->directory, "\n", command, NULL);
        if (process->status != STATUS_OK && !(command[0] && map_find(&seen, key)) &&
            !(build->unsuccessful && build->unsuccessful->status == STATUS_RUNNING))
            build->unsuccessful = process;
        map_get(&seen, key);
    }
    map_free(&seen);
}

/* A probe that fails is not the last thing that a build does. */
static const char *last_failure(const struct build *build, struct arena *arena) {
    const struct build_unit *last = NULL;
    VECTOR_FOR_EACH (unit, &build->units) {
        if ((*unit)->status == STATUS_FAILED &&
            (!last || (*unit)->process->end_epoch_ns > last->process->end_epoch_ns))
            last = *unit;
    }
    return last ? say(arena, ", after %s failed", quote(arena, last->name)) : "";
}

char *build_outcome(const struct build *build) {
    const struct process *command = build->unsuccessful;
    if (!command)
        return NULL;
    struct arena arena = {0};
    const char *name = quote(&arena, command->tool);
    char *outcome = command->status == STATUS_RUNNING
                        ? text_format("the build is still running: %s has not ended", name)
                    : command->signal
                        ? text_format("the build was interrupted: %s was killed by signal %d (%s)",
                                      name, command->signal, strsignal(command->signal))
                    : command->status == STATUS_KILLED
                        ? text_format("the build was interrupted: %s did not finish", name)
                    : command->exit_code
                        ? text_format("the build failed: %s exited with status %d%s", name,
                                      command->exit_code, last_failure(build, &arena))
                        : text_format("the build failed: %s did not succeed", name);
    arena_free(&arena);
    return outcome;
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
    find_unsuccessful(build, &by_start);
    free(by_start.items);
    measure_busy_times(build);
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

void build_leave_out(struct build *build, const char *path, const char *problem) {
    build_warn(build, NULL, "%s: left out: %s", path, problem);
    if (!build->first_loss)
        build->first_loss =
            say(&build->arena, "%s: %s", arena_text(&build->arena, path, strlen(path)), problem);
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
    char *text = xcalloc(utf8_repair(NULL, bytes, strlen(bytes), UTF8_ESCAPE) + 1, 1);
    utf8_repair(text, bytes, strlen(bytes), UTF8_ESCAPE);
    return text;
}

struct process *process_next(const struct process *root, const struct process *process) {
    if (process->first_child)
        return process->first_child;
    while (process != root && !process->next_sibling)
        process = process->parent;
    return process == root ? NULL : process->next_sibling;
}

void process_parse(struct process *process, struct arena *arena) {
    struct string_list words = process->invocation.words;
    const struct tool *tool =
        tool_recognise(&(struct program){process->tool, process->program, process->holds, words});
    process->invocation = invocation_parse(
        tool, words,
        tool->syntax ? arena_allocate(arena, (words.count + 1) * sizeof(struct word_class)) : NULL);
}

const char *process_name(const struct process *process) {
    if (process_role(process) != ROLE_CACHE)
        return process->tool;
    return process->holds[0]     ? process->holds
           : process->program[0] ? path_last(process->program)
                                 : process->tool;
}

const struct process *process_driver(const struct process *process) {
    enum tool_role role = process_role(process);
    const struct process *parent = process->parent;
    bool has_driver = parent && (process->invocation.tool->is_only_run_by_driver ||
                                 ((role == ROLE_COMPILER || role == ROLE_ASSEMBLER) &&
                                  process_role(parent) == ROLE_DRIVER));
    return has_driver ? parent : process;
}

const struct compiler *unit_compiler(const struct build_unit *unit) {
    const struct build_unit *outer =
        unit->kind == UNIT_LINK ? process_outer_unit(unit->process) : NULL;
    if (build_unit_is_crate(outer ? outer : unit))
        return &rust_compiler;
    const struct process *step = unit->insides.count ? unit->insides.items->process : unit->process;
    return step && process_role(step) == ROLE_COMPILER ? step->invocation.tool->compiler
                                                       : &clang_compiler;
}

bool process_has_response_file(const struct process *process) {
    for (size_t i = 1; i < process->arguments.count; i++) {
        if (process->arguments.items[i][0] == '@')
            return true;
    }
    return false;
}

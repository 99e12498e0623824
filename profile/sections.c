/* The sections of a report, and the keys of their rows. */
#include "profile/demangle.h"
#include "profile/report.h"
#include "profile/toolchain.h"

static void set_number(json_t *object, const char *key, uint64_t value) {
    json_object_set_new_nocheck(object, key, json_integer((json_int_t)(value & INT64_MAX)));
}

static void set_text(json_t *object, const char *key, const char *value) {
    json_object_set_new_nocheck(object, key, json_string_nocheck(value));
}

static void push_subject(struct report *report, table *rows, const char *name, uint64_t total_ns,
                         const void *subject) {
    struct row *row = arena_allocate(&report->build.arena, sizeof *row);
    *row = (struct row){.name = name, .total_ns = total_ns, .subject = subject};
    VECTOR_PUSH(rows, row);
}

static void set_status(json_t *object, enum status status, const struct process *process) {
    set_text(object, "status", status_name(status));
    if (status != STATUS_OK && process->signal)
        set_number(object, "signal", (uint64_t)process->signal);
    else if (status != STATUS_OK && process->exit_code)
        set_number(object, "exit_code", (uint64_t)process->exit_code);
}

static void fill_units(struct report *report, table *rows) {
    VECTOR_FOR_EACH (unit, &report->build.units)
        push_subject(report, rows, (*unit)->name, (*unit)->wall_ns, *unit);
    table_sort(rows);
}

static json_t *describe_open_scopes(const struct build_unit *unit) {
    json_t *scopes = json_array();
    VECTOR_FOR_EACH (scope, &unit->open_scopes) {
        json_t *object = json_object();
        set_text(object, "name", scope->name);
        AUTO_FREE char *detail = demangle_within(scope->detail);
        set_text(object, "detail", detail);
        set_number(object, "wall_ns", scope->duration_ns);
        json_array_append_new(scopes, object);
    }
    return scopes;
}

static json_t *describe_unit(const struct report *report, const struct row *row) {
    (void)report;
    const struct build_unit *unit = row->subject;
    json_t *object = json_object();
    set_text(object, "name", unit->name);
    set_text(object, "kind", unit->kind == UNIT_LINK ? "link" : "compile");
    set_text(object, "tool", unit->tool);
    set_text(object, "output", unit->output);
    set_status(object, unit->status, unit->process);
    set_number(object, "start_ns", unit->process->start_ns);
    set_number(object, "wall_ns", unit->wall_ns);
    set_number(object, "cpu_ns", unit->cpu_ns);
    set_number(object, "frontend_ns", unit->frontend_ns);
    set_number(object, "backend_ns", unit->backend_ns);
    set_number(object, "peak_rss_bytes", unit->peak_rss_bytes);
    set_number(object, "work", unit->work);
    if (unit->open_scopes.count || unit->status == STATUS_KILLED || unit->status == STATUS_RUNNING)
        json_object_set_new(object, "open_scopes", describe_open_scopes(unit));
    if (unit->open_header[0])
        set_text(object, "open_header", unit->open_header);
    return object;
}

static void fill_processes(struct report *report, table *rows) {
    VECTOR_FOR_EACH (process, &report->build.processes)
        push_subject(report, rows, toolchain_tool_name(*process), (*process)->wall_ns, *process);
    table_sort(rows);
}

static json_t *describe_process(const struct report *report, const struct row *row) {
    (void)report;
    const struct process *process = row->subject;
    json_t *object = json_object();
    set_text(object, "name", row->name);
    set_number(object, "id", process->index + 1);
    set_number(object, "parent", process->parent ? process->parent->index + 1 : 0);
    set_number(object, "pid", process->pid);
    AUTO_FREE char *command = process_command_line(process, SIZE_MAX);
    set_text(object, "command", command);
    set_text(object, "folder", process->directory);
    set_status(object, process->status, process);
    set_number(object, "start_ns", process->start_ns);
    set_number(object, "wall_ns", process->wall_ns);
    set_number(object, "cpu_ns", process->cpu_ns);
    set_number(object, "peak_rss_bytes", process->peak_rss_bytes);
    return object;
}

const struct section sections[] = {
    {.key = "units", .fill = fill_units, .describe = describe_unit},
    {.key = "processes", .on_request = true, .fill = fill_processes, .describe = describe_process},
};
const size_t section_count = COUNT_OF(sections);

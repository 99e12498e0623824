#include "profile/query/count_sections.h"

#include "profile/attribute/functions.h"
#include "profile/attribute/symbols.h"
#include "profile/util/demangle.h"
#include "profile/util/paths.h"

/* In these rows, `total_ns` is whatever they are ranked by. */
struct count_row {
    struct row row;
    const char *place;
};

static const char *place_of(struct report *report, const struct counted_file *file, uint32_t line) {
    AUTO_FREE char *place =
        text_format("%s:%u", build_display_path(&report->build, "", file->path), line);
    return arena_copy(&report->build.arena, place);
}

/* The standard library's lines would fill every list. */
static bool is_shown(const struct report *report, const struct counted_file *file) {
    return report->filter ||
           !matches_any(file->path, LIST("/usr/include/*", "/usr/lib/*", "*/include/c++/*",
                                         "/rustc/*", "/usr/src/rustc-*", "*/lib/rustlib/*"));
}

static void push_copy(struct report *report, table *rows, struct count_row row) {
    struct count_row *copy = arena_allocate(&report->build.arena, sizeof *copy);
    *copy = row;
    VECTOR_PUSH(rows, &copy->row);
}

void count_sections_fill_lines(struct report *report, table *rows) {
    VECTOR_FOR_EACH (line, &report->counts.lines) {
        if (line->count && is_shown(report, line->file))
            push_copy(report, rows,
                      (struct count_row){.row = {.name = place_of(report, line->file, line->line),
                                                 .total_ns = line->count}});
    }
}

/* The builds of a function in one place are one row, whose count is its calls. */
void count_sections_fill_functions(struct report *report, table *rows) {
    struct map by_name = MAP_OF(struct count_row);
    VECTOR_FOR_EACH (item, &report->counts.functions) {
        const struct counted_function *function = *item;
        if (!function->counters[0] || !is_shown(report, function->file))
            continue;
        AUTO_FREE char *name = demangle(function->symbol);
        const char *place = place_of(report, function->file, function->line);
        AUTO_FREE char *key = concat(name, "\n", place, NULL);
        struct count_row *row = map_get(&by_name, key);
        if (!row->place)
            *row = (struct count_row){{.name = arena_copy(&report->build.arena, name)}, place};
        counted_places lines = counts_places_of(function);
        counts_keep_lines(&lines);
        VECTOR_FOR_EACH (line, &lines)
            row->row.total_ns += line->count;
        free(lines.items);
        /* A constructor's or destructor's symbols share a name, and call each other. */
        bool is_same_symbol = row->row.subject && strcmp(row->row.subject, function->symbol) == 0;
        uint64_t calls = row->row.self_ns =
            (is_same_symbol ? row->row.self_ns : 0) + function->counters[0];
        row->row.count = calls > row->row.count ? calls : row->row.count;
        row->row.subject = function->symbol;
    }
    VECTOR_FOR_EACH (row, &by_name.values)
        push_copy(report, rows, *(struct count_row *)*row);
    map_free(&by_name);
}

void count_sections_fill_never_ran(struct report *report, table *rows) {
    struct map by_name = MAP_OF(struct count_row);
    VECTOR_FOR_EACH (item, &report->counts.functions) {
        const struct counted_function *function = *item;
        const struct symbol *compiled = symbols_find(&report->analysis.names, function->symbol);
        if (!compiled || !compiled->is_compiled || !is_shown(report, function->file))
            continue;
        struct count_row *row = map_get(&by_name, compiled->function->row.name);
        if (!row->place)
            *row = (struct count_row){{.name = compiled->function->row.name,
                                       .total_ns = compiled->function->row.total_ns},
                                      place_of(report, function->file, function->line)};
        row->row.count += function->counters[0];
    }
    VECTOR_FOR_EACH (row, &by_name.values) {
        if (((struct row *)*row)->count == 0)
            push_copy(report, rows, *(struct count_row *)*row);
    }
    map_free(&by_name);
}

static void describe(json_t *object, const char *key, const struct row *row) {
    json_object_set_new(object, key, json_integer((json_int_t)(row->total_ns & INT64_MAX)));
    json_object_set_new(object, "defined_at", json_string(((const struct count_row *)row)->place));
}

void count_sections_describe_line(json_t *object, const struct row *row) {
    json_object_set_new(object, "count", json_integer((json_int_t)(row->total_ns & INT64_MAX)));
}

void count_sections_describe_function(json_t *object, const struct row *row) {
    json_object_set_new(object, "count", json_integer((json_int_t)(row->count & INT64_MAX)));
    describe(object, "lines_run", row);
}

void count_sections_describe_never_ran(json_t *object, const struct row *row) {
    describe(object, "total_ns", row);
}

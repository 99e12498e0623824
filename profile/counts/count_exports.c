#include "profile/counts/count_exports.h"

#include "profile/util/secrets.h"
#include <inttypes.h>

/* LLVM's reader refuses a larger one. */
#define LARGEST_LINE_OFFSET 0xffff

static void put_name(FILE *file, const char *name, const char *after) {
    for (; *name; name++)
        putc((unsigned char)*name < ' ' ? ' ' : *name, file);
    fputs(after, file);
}

static void put_symbol(FILE *file, const char *symbol, const char *after) {
    AUTO_FREE char *shown = must(secrets_hide_in_name(symbol));
    put_name(file, shown, after);
}

void counts_write_lines(FILE *file, const struct counts *counts) {
    VECTOR_FOR_EACH (place, &counts->places) {
        put_name(file, place->file->folder, "\t");
        put_name(file, place->file->name, "\t");
        fprintf(file, "%u\t%u\t%" PRIu64 "\n", place->line, place->column, place->count);
    }
}

void counts_write_counters(FILE *file, const struct counts *counts) {
    VECTOR_FOR_EACH (function, &counts->functions) {
        put_symbol(file, (*function)->symbol, " ");
        fprintf(file, "%u\n", (*function)->counter_count);
        for (size_t i = 0; i < (*function)->counter_count; i++)
            fprintf(file, "%" PRIu64 "\n", (*function)->counters[i]);
        putc('\n', file);
    }
}

struct lcov_function {
    const char *symbol;
    uint32_t line;
    uint64_t calls;
    bool is_left_out;
};

typedef VECTOR(struct lcov_function) lcov_functions;

static int by_line(const void *left, const void *right) {
    const struct lcov_function *a = left;
    const struct lcov_function *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->symbol, b->symbol);
}

/* The functions from `*index` on that are in the source, by line. Moves past them. */
static lcov_functions take_functions(const struct counts *counts, const struct counted_file *source,
                                     size_t *index) {
    struct counted_function *const *all = counts->functions.items;
    lcov_functions functions = {0};
    while (*index < counts->functions.count && strcmp(all[*index]->file->path, source->path) < 0)
        ++*index;
    for (; *index < counts->functions.count && all[*index]->file == source; ++*index) {
        const struct counted_function *function = all[*index];
        struct lcov_function *last = functions.count ? &functions.items[functions.count - 1] : NULL;
        if (last && strcmp(last->symbol, function->symbol) == 0)
            last->calls += function->counters[0];
        else if (function->line)
            VECTOR_PUSH(&functions, (struct lcov_function){function->symbol, function->line,
                                                           function->counters[0], false});
    }
    VECTOR_SORT(&functions, by_line);
    return functions;
}

/* From 2.3 on, genhtml takes a function to reach as far as the next, and refuses one whose calls
 * disagree with those lines, as with a lambda that was never called in a function that was. Before
 * 2.0 it cannot read an end line. So such a function is left out; its lines are there. */
static void leave_out_nested(lcov_functions *functions, const struct counted_place *lines,
                             size_t count) {
    bool has_line = false;
    bool has_run = false;
    for (size_t end = functions->count, start; end > 0; end = start) {
        uint32_t line = functions->items[end - 1].line;
        bool was_called = false;
        for (start = end; start > 0 && functions->items[start - 1].line == line;)
            was_called |= functions->items[--start].calls > 0;
        for (; count > 0 && lines[count - 1].line >= line; has_line = true)
            has_run |= lines[--count].count > 0;
        bool agrees = has_line && was_called == has_run;
        for (size_t i = start; i < end; i++)
            functions->items[i].is_left_out = !agrees;
        if (agrees)
            has_line = has_run = false;
    }
}

static void write_lcov_functions(FILE *file, const lcov_functions *functions) {
    VECTOR_FOR_EACH (function, functions) {
        if (function->is_left_out)
            continue;
        fprintf(file, "FN:%u,", function->line);
        put_symbol(file, function->symbol, "\n");
        fprintf(file, "FNDA:%" PRIu64 ",", function->calls);
        put_symbol(file, function->symbol, "\n");
    }
}

void counts_write_lcov(FILE *file, const struct counts *counts) {
    const struct counted_place *lines = counts->lines.items;
    size_t function_index = 0;
    for (size_t start = 0, end; start < counts->lines.count; start = end) {
        const struct counted_file *source = lines[start].file;
        for (end = start; end < counts->lines.count && lines[end].file == source;)
            end++;
        /* genhtml fails on a source that it cannot read, such as that of Rust's library. A relative
         * path is the work of -ffile-prefix-map, and genhtml can be told its base. */
        if (!source->version.content_hash && source->path[0] == '/')
            continue;
        fputs("SF:", file);
        put_name(file, source->path, "\n");
        lcov_functions functions = take_functions(counts, source, &function_index);
        leave_out_nested(&functions, lines + start, end - start);
        write_lcov_functions(file, &functions);
        free(functions.items);
        size_t hit = 0;
        for (size_t i = start; i < end; i++) {
            fprintf(file, "DA:%u,%" PRIu64 "\n", lines[i].line, lines[i].count);
            hit += lines[i].count > 0;
        }
        fprintf(file, "LF:%zu\nLH:%zu\nend_of_record\n", end - start, hit);
    }
}

/* LLVM adds up the entries that share a name. */
void counts_write_sample_profile(FILE *file, const struct counts *counts) {
    VECTOR_FOR_EACH (item, &counts->functions) {
        const struct counted_function *function = *item;
        counted_places lines = counts_places_of(function);
        size_t kept = 0;
        VECTOR_FOR_EACH (place, &lines) {
            if (place->file == function->file && !place->site &&
                place->line - function->line <= LARGEST_LINE_OFFSET)
                lines.items[kept++] = *place;
        }
        lines.count = kept;
        counts_keep_lines(&lines);
        uint64_t total = 0;
        VECTOR_FOR_EACH (line, &lines)
            total += line->count;
        if (total) {
            put_symbol(file, function->symbol, ":");
            fprintf(file, "%" PRIu64 ":%" PRIu64 "\n", total, function->counters[0]);
            VECTOR_FOR_EACH (line, &lines)
                fprintf(file, " %u: %" PRIu64 "\n", line->line - function->line, line->count);
        }
        free(lines.items);
    }
}

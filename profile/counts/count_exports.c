#include "profile/counts/count_exports.h"

#include <inttypes.h>

/* LLVM's reader refuses a larger one. */
#define LARGEST_LINE_OFFSET 0xffff

static void put_name(FILE *file, const char *name, const char *after) {
    for (; *name; name++)
        putc((unsigned char)*name < ' ' ? ' ' : *name, file);
    fputs(after, file);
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
        put_name(file, (*function)->symbol, " ");
        fprintf(file, "%u\n", (*function)->counter_count);
        for (size_t i = 0; i < (*function)->counter_count; i++)
            fprintf(file, "%" PRIu64 "\n", (*function)->counters[i]);
        putc('\n', file);
    }
}

/* Writes the functions from `*index` on that are in the source, and moves past them. */
static void write_lcov_functions(FILE *file, const struct counts *counts,
                                 const struct counted_file *source, size_t *index) {
    struct counted_function *const *functions = counts->functions.items;
    while (*index < counts->functions.count &&
           strcmp(functions[*index]->file->path, source->path) < 0)
        ++*index;
    while (*index < counts->functions.count && functions[*index]->file == source) {
        const struct counted_function *first = functions[*index];
        uint64_t calls = 0;
        for (; *index < counts->functions.count && functions[*index]->file == source &&
               strcmp(functions[*index]->symbol, first->symbol) == 0;
             ++*index)
            calls += functions[*index]->counters[0];
        if (!first->line)
            continue;
        fprintf(file, "FN:%u,", first->line);
        put_name(file, first->symbol, "\n");
        fprintf(file, "FNDA:%" PRIu64 ",", calls);
        put_name(file, first->symbol, "\n");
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
        write_lcov_functions(file, counts, source, &function_index);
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
            put_name(file, function->symbol, ":");
            fprintf(file, "%" PRIu64 ":%" PRIu64 "\n", total, function->counters[0]);
            VECTOR_FOR_EACH (line, &lines)
                fprintf(file, " %u: %" PRIu64 "\n", line->line - function->line, line->count);
        }
        free(lines.items);
    }
}

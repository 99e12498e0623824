#include "cli/listing.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "profile/util/paths.h"
#include "profile/util/quantities.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistr.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const struct counted_file *choose_file(const struct counts *counts, const char *name) {
    AUTO_FREE char *here = realpath(name, NULL);
    AUTO_FREE char *end = concat("/", name, NULL);
    const struct counted_file *matches[2] = {0};
    VECTOR_FOR_EACH (item, &counts->files.values) {
        const struct counted_file *file = *item;
        if (file->is_outdated)
            continue;
        if (strcmp(file->path, name) == 0 || (here && strcmp(file->path, here) == 0))
            return file;
        if (has_suffix(file->path, end))
            matches[matches[0] != NULL] = file;
    }
    if (!matches[0])
        cli_fail("%s: has no counts (was it built by `ccprof record --count`, and run?)", name);
    if (matches[1])
        cli_fail("%s: could be %s or %s", name, matches[0]->path, matches[1]->path);
    return matches[0];
}

/* The caller frees it. */
static char *read_source(const struct counted_file *source, size_t *size) {
    struct stat status;
    FILE *file = fopen(source->path, "re");
    if (!file || fstat(fileno(file), &status) < 0)
        cli_fail("%s: %s", source->path, strerror(errno));
    char *text = xmalloc((size_t)status.st_size + 1);
    *size = fread(text, 1, (size_t)status.st_size, file);
    fclose(file);
    uint64_t hash = source->version.content_hash;
    if (hash && (XXH64(text, *size, 0) | 1) != hash)
        cli_say(
            "warning: %s has changed since it was compiled, so counts may be on the wrong lines",
            source->path);
    return text;
}

/* No character of it may act on the terminal. */
static void put_line(FILE *file, const char *text, size_t size) {
    size -= size && text[size - 1] == '\r';
    while (size) {
        ucs4_t character;
        size_t length = (size_t)u8_mbtouc(&character, (const uint8_t *)text, size);
        if (character == 0xfffd || (character < ' ' && character != '\t') ||
            (character >= 0x7f && character < 0xa0))
            fputs("\xef\xbf\xbd", file);
        else
            fwrite(text, length, 1, file);
        text += length;
        size -= length;
    }
    putc('\n', file);
}

void listing_write(const struct counts *counts, const char *name, const char *output_path) {
    const struct counted_file *source = choose_file(counts, name);
    size_t size;
    AUTO_FREE char *text = read_source(source, &size);
    size_t next = 0;
    while (next < counts->lines.count && counts->lines.items[next].file != source)
        next++;
    output_protect(source->path);
    struct output output = output_open(output_path);
    uint32_t number = 1;
    for (const char *at = text, *end; at < text + size; at = end + 1, number++) {
        end = memchr(at, '\n', (size_t)(text + size - at));
        end = end ? end : text + size;
        const struct counted_place *line =
            next < counts->lines.count ? &counts->lines.items[next] : NULL;
        bool has_count = line && line->file == source && line->line == number;
        next += has_count;
        fprintf(output.file, "%15s %5u | ", has_count ? quantity_count(line->count).text : "",
                number);
        put_line(output.file, at, (size_t)(end - at));
    }
    output_close(&output);
}

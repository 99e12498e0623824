#include "profile/render/page/packing.h"

#include "profile/util/memory.h"
#include "profile/util/packed_text.h"
#include <zlib.h>

/* Added to the window's bits, it asks zlib for that format. */
#define WITH_GZIP_HEADER 16

/* In JSON a `<` can stand only in a string, where it may be escaped. */
static int write_escaped(const char *bytes, size_t size, void *file) {
    for (const char *end = bytes + size, *stop; bytes < end; bytes = stop + 1) {
        stop = memchr(bytes, '<', (size_t)(end - bytes));
        fwrite(bytes, 1, (size_t)((stop ? stop : end) - bytes), file);
        if (!stop)
            break;
        fputs("\\u003c", file);
    }
    return 0;
}

void page_write_plain(FILE *file, const json_t *data) {
    json_dump_callback(data, write_escaped, file, JSON_COMPACT);
}

void page_write_packed(FILE *file, const json_t *data) {
    AUTO_FREE char *text = must(json_dumps(data, JSON_COMPACT));
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = (uInt)strlen(text)};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    AUTO_FREE unsigned char *bytes = xcalloc(stream.avail_out, 1);
    stream.next_out = bytes;
    deflate(&stream, Z_FINISH);
    AUTO_FREE char *digits = base64_of(bytes, stream.total_out);
    fprintf(file, "\"%s\"", digits);
    deflateEnd(&stream);
}

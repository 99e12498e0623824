#include "profile/render/page/packing.h"

#include "profile/util/memory.h"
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

static void write_base64(FILE *file, const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', file);
    }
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
    fputc('"', file);
    write_base64(file, bytes, stream.total_out);
    fputc('"', file);
    deflateEnd(&stream);
}

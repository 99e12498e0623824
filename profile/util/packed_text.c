#include "profile/util/packed_text.h"

#include "profile/util/memory.h"

#include <resolv.h>
#include <zstd.h>

char *base64_of(const void *bytes, size_t size) {
    size_t room = (size + 2) / 3 * 4 + 1;
    char *text = xmalloc(room);
    b64_ntop(bytes, size, text, room);
    return text;
}

char *packed_text_make(const char *text, size_t size) {
    size_t room = ZSTD_compressBound(size);
    AUTO_FREE char *frame = xmalloc(room);
    ZSTD_CCtx *context = must(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    /* Among numbers, a short match is by chance, and takes more room than the digits. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, 7);
    size = ZSTD_compress2(context, frame, room, text, size);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size))
        memory_exhausted();
    return base64_of(frame, size);
}

char *packed_text_open(const char *packed, size_t most_bytes, size_t *size) {
    size_t room = strlen(packed) + 1;
    AUTO_FREE unsigned char *frame = xmalloc(room);
    int frame_size = b64_pton(packed, frame, room);
    if (frame_size < 0)
        return NULL;
    *size = ZSTD_getFrameContentSize(frame, (size_t)frame_size);
    if (*size > most_bytes)
        return NULL;
    char *text = xmalloc(*size + 1);
    text[*size] = '\0';
    if (ZSTD_decompress(text, *size, frame, (size_t)frame_size) == *size)
        return text;
    free(text);
    return NULL;
}

#include "profile/utf8.h"

#include <string.h>
#include <unistr.h>

bool utf8_is_text(const char *bytes, size_t size) {
    return !memchr(bytes, '\0', size) && !u8_check((const uint8_t *)bytes, size);
}

size_t utf8_repair(char *text, const char *bytes, size_t size) {
    const uint8_t *at = (const uint8_t *)bytes;
    const uint8_t *end = at + size;
    size_t written = 0;
    while (at < end) {
        ucs4_t character;
        at += u8_mbtouc(&character, at, (size_t)(end - at));
        uint8_t encoded[4];
        size_t length = (size_t)u8_uctomb(encoded, character ? character : 0xfffd, sizeof encoded);
        if (text)
            memcpy(text + written, encoded, length);
        written += length;
    }
    return written;
}

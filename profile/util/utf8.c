#include "profile/util/utf8.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

bool utf8_is_text(const char *bytes, size_t size) {
    /* Nearly every name is ASCII, which u8_check would go through a byte at a time. */
    size_t ascii = 0;
    for (uint64_t word; size - ascii >= sizeof word; ascii += sizeof word) {
        memcpy(&word, bytes + ascii, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    while (ascii < size && !(bytes[ascii] & 0x80))
        ascii++;
    return !memchr(bytes, '\0', size) &&
           (ascii == size || !u8_check((const uint8_t *)bytes + ascii, size - ascii));
}

size_t utf8_repair(char *text, const char *bytes, size_t size, enum utf8_repair way) {
    const uint8_t *end = (const uint8_t *)bytes + size;
    size_t written = 0;
    for (const uint8_t *at = (const uint8_t *)bytes; at < end;) {
        ucs4_t character;
        int length = u8_mbtoucr(&character, at, (size_t)(end - at));
        char escape[sizeof "\\xff"] = "\xef\xbf\xbd";
        bool is_valid = length > 0 && character;
        if (!is_valid && way == UTF8_ESCAPE)
            snprintf(escape, sizeof escape, "\\x%02x", *at);
        size_t piece = is_valid ? (size_t)length : strlen(escape);
        if (text)
            memcpy(text + written, is_valid ? (const char *)at : escape, piece);
        written += piece;
        at += is_valid ? length : 1;
    }
    return written;
}

void utf8_write_inert(FILE *file, const char *bytes, size_t size) {
    const uint8_t *end = (const uint8_t *)bytes + size;
    for (const uint8_t *at = (const uint8_t *)bytes; at < end;) {
        const uint8_t *plain = at;
        while (at < end && *at >= ' ' && *at < 0x7f)
            at++;
        fwrite(plain, 1, (size_t)(at - plain), file);
        if (at == end)
            break;
        ucs4_t character;
        int length = u8_mbtoucr(&character, at, (size_t)(end - at));
        if (length <= 1)
            fprintf(file, "\\x%02x", *at);
        else if (uc_is_general_category_withtable(character,
                                                  UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf |
                                                      UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp))
            fprintf(file, "\\u%04x", character);
        else
            fwrite(at, 1, (size_t)length, file);
        at += length > 1 ? length : 1;
    }
}

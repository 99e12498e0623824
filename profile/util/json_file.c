#include "profile/util/json_file.h"

#include "profile/util/memory.h"
#include "profile/util/utf8.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char too_large[] = "larger than the limit of 1 GiB";

static const char *read_bytes(const char *path, char **bytes, size_t *size) {
    struct stat status;
    if (stat(path, &status) < 0)
        return strerror(errno);
    if ((uint64_t)status.st_size > JSON_FILE_MAX_BYTES)
        return too_large;
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return strerror(errno);
    size_t capacity = (size_t)status.st_size + 4096;
    for (;;
         capacity = capacity > JSON_FILE_MAX_BYTES / 2 ? JSON_FILE_MAX_BYTES + 1 : capacity * 2) {
        *bytes = xrealloc(*bytes, capacity);
        *size += gzfread(*bytes + *size, 1, capacity - *size, file);
        if (*size < capacity || *size > JSON_FILE_MAX_BYTES)
            break;
    }
    int error;
    gzerror(file, &error);
    const char *problem = error == Z_ERRNO       ? strerror(errno)
                          : error == Z_BUF_ERROR ? "the file is cut off"
                          : error != Z_OK        ? "the compressed data is damaged"
                                                 : NULL;
    gzclose(file);
    return *size > JSON_FILE_MAX_BYTES ? too_large : problem;
}

/* Jansson says better than yajl what is wrong, and where. */
char *json_text_fault(const char *text, size_t size) {
    json_error_t error;
    json_t *document = json_loadb(text, size, JSON_ALLOW_NUL, &error);
    if (document) {
        json_decref(document);
        return xstrdup("not valid JSON");
    }
    if (json_error_code(&error) == json_error_premature_end_of_input ||
        ((size_t)error.position >= size && text[size - 1] != '}'))
        return xstrdup("the file is cut off");
    return text_format("not valid JSON at line %d, column %d: %s", error.line, error.column,
                       error.text);
}

char *json_file_text(const char *path, const char *mark, size_t *size, char **problem) {
    char *bytes = NULL;
    *size = 0;
    const char *failure = read_bytes(path, &bytes, size);
    if (!failure && *size == 0)
        failure = "the file is empty";
    else if (!failure && memchr(bytes, '\0', *size < 4 ? *size : 4))
        failure = "not UTF-8 text (was it saved as UTF-16?)";
    *problem = failure ? xstrdup(failure) : NULL;
    if (failure || !memmem(bytes, *size, mark, strlen(mark))) {
        free(bytes);
        return NULL;
    }
    if (*size >= 3 && memcmp(bytes, BYTE_ORDER_MARK, 3) == 0)
        memmove(bytes, bytes + 3, *size -= 3);
    if (utf8_is_text(bytes, *size))
        return bytes;
    /* Old clangs wrote paths in whatever encoding they had. */
    char *repaired = xmalloc(utf8_repair(NULL, bytes, *size, UTF8_REPLACE));
    *size = utf8_repair(repaired, bytes, *size, UTF8_REPLACE);
    free(bytes);
    return repaired;
}

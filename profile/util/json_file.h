/* JSON files as users save them: plain or gzipped, with or without a byte order mark. */
#ifndef CCPROF_UTIL_JSON_FILE_H
#define CCPROF_UTIL_JSON_FILE_H

#include <jansson.h>

/* Once unzipped. */
#define JSON_FILE_MAX_BYTES ((size_t)1 << 30)

/* Returns the file as valid UTF-8, unless `mark`, which any file of the wanted kind holds, is not
 * in it. Otherwise NULL, with the cause in `*problem`, or there NULL too if the file is only of
 * another kind. The caller frees both. */
char *json_file_text(const char *path, const char *mark, size_t *size, char **problem);

/* Why a text that did not parse is no JSON. The caller frees it. */
char *json_text_fault(const char *text, size_t size);

#endif

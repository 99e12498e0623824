/* JSON files as users save them: plain or gzipped, with or without a byte order mark. */
#ifndef CCPROF_JSON_FILE_H
#define CCPROF_JSON_FILE_H

#include <jansson.h>

/* Once unzipped. Parsing takes about ten times a file's size in memory. */
#define JSON_FILE_MAX_BYTES ((size_t)1 << 30)

/* Parses the file, unless `mark`, which any file of the wanted kind holds, is not in it. Returns
 * the document; or NULL, with the cause in `*problem`, which the caller frees, or there NULL too if
 * the file is only of another kind. */
json_t *json_file_read(const char *path, const char *mark, char **problem);

#endif

#include "profile/read/saved_report.h"

#include "profile/read/load.h"
#include "profile/report/report.h"
#include "profile/util/json_file.h"

#include <sys/stat.h>

static char *check_saved(const json_t *saved) {
    if (report_number(saved, "version") > REPORT_VERSION)
        return xstrdup("saved by a newer ccprof; upgrade to read it");
    if (report_number(saved, "version") == 0 || !json_is_object(json_object_get(saved, "build")))
        return xstrdup("neither a saved report nor a trace from -ftime-trace");
    for (const struct section *section = sections; section < sections + section_count; section++) {
        const json_t *rows = json_object_get(saved, section->key);
        if (rows && !json_is_array(rows))
            return text_format("`%s` is not a list", section->key);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            if (!json_is_string(json_object_get(json_array_get(rows, i), "name")))
                return text_format("row %zu of `%s` has no name", i + 1, section->key);
        }
    }
    return NULL;
}

char *saved_report_read(const char *path, json_t **saved) {
    *saved = NULL;
    struct stat status;
    if (load_is_recording_file(path) || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    AUTO_FREE char *problem = NULL;
    /* A trace lacks this key, and so is not parsed twice. */
    *saved = json_file_read(path, "\"wall_ns\"", &problem);
    if (json_object_get(*saved, "traceEvents")) {
        json_decref(*saved);
        *saved = NULL;
    }
    if (*saved)
        problem = check_saved(*saved);
    return problem ? text_format("%s: %s", path, problem) : NULL;
}

/* Reads a report that was saved as JSON. */
#ifndef CCPROF_SAVED_REPORT_H
#define CCPROF_SAVED_REPORT_H

#include <jansson.h>

/* Returns NULL, or a message for free. Leaves `*saved` NULL, with no message, if the path is
 * something else; otherwise it is the caller's, whatever the result. */
char *saved_report_read(const char *path, json_t **saved);

#endif

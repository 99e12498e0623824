/* A report: sections of rows, each a JSON object. Every format prints those, so that they cannot
 * drift apart, and a saved report can stand in for a recording. */
#ifndef CCPROF_REPORT_H
#define CCPROF_REPORT_H

#include "profile/build.h"
#include "profile/table.h"

#include <jansson.h>
#include <stdio.h>

#define REPORT_VERSION 1

struct report;

struct section {
    const char *key;
    bool on_request; /* Only --section shows it. */
    void (*fill)(struct report *report, table *rows);
    json_t *(*describe)(const struct report *report, const struct row *row);
};

extern const struct section sections[];
extern const size_t section_count;

struct report {
    struct build build;
    const struct section *only; /* NULL for all. */
    size_t top;                 /* 0 for all. */
};

/* Returns NULL, or a message for free. Set the choices first, and zero the rest. */
char *report_load(struct report *report, const char *path, void (*progress)(size_t, size_t));
void report_free(struct report *report);

/* The `build` object and the list of warnings. The caller owns them. */
json_t *report_build(struct report *report);
json_t *report_warnings(const struct report *report);

bool report_shows(const struct report *report, const struct section *section);

/* Passes each chosen row to `visit`, which borrows it. Returns how many --top left out. */
size_t report_rows(struct report *report, const struct section *section,
                   void (*visit)(void *context, json_t *row), void *context);

void report_write_json(FILE *file, struct report *report);

#endif

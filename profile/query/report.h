/* A report: sections of rows, each a JSON object. Every format prints those, so that they cannot
 * drift apart, and a saved report can stand in for a recording. */
#ifndef CCPROF_QUERY_REPORT_H
#define CCPROF_QUERY_REPORT_H

#include "profile/counts/counts.h"
#include "profile/graph/analysis.h"
#include "profile/graph/schedule.h"
#include "profile/model/baseline.h"
#include "profile/util/json_slices.h"
#include "profile/util/terminal.h"

#include <jansson.h>
#include <stdio.h>

#define REPORT_VERSION 1

struct report;

enum column_type {
    COLUMN_TEXT,
    COLUMN_COUNT,
    COLUMN_TIME,
    COLUMN_BYTES
};

/* One key of a section's rows. The first column is the name. */
struct column {
    const char *key;
    const char *heading;
    enum column_type type;
    bool is_detail;   /* The text leaves it out. */
    bool is_csv_only; /* So does the page. */
};

struct section {
    const char *key;
    const char *title;
    const char *legend;           /* What the figures mean. */
    const struct column *columns; /* Ends with a NULL key. */
    bool on_request;              /* Only --section shows it. */
    bool is_of_counts;            /* Only a counted build has it. */
    bool needs_files;             /* Only a recording that noted files has it. */
    bool is_essential;            /* A brief report has it. */
    bool names_causes;   /* Its rows are parts of units, and the costliest may be worth a look. */
    bool is_ranked;      /* Its rows come in an order of their own. */
    bool is_sequence;    /* Its rows are in order of time, and not of cost. */
    const char *option;  /* Without which a recording has no rows for it, or NULL. */
    enum cost_kind kind; /* Its rows are the names of this kind, if there is no `fill`. */
    void (*fill)(struct report *report, table *rows);
    void (*describe)(json_t *object, const struct row *row);
    const char *c_family_legend; /* It goes on from `legend`, in a build that has such units. */
};

extern const struct section sections[];
extern const size_t section_count;

/* NULL if there is none. */
const struct section *report_section_called(const char *key);

struct report {
    /* The choices. */
    const struct section *only; /* NULL for all. */
    size_t top;                 /* 0 for all. */
    const char *filter;         /* A glob for names, or NULL. */
    bool is_brief;              /* The text has the findings, and only the rows that matter most. */
    bool wants_baseline;        /* What `ccprof diff` needs. Only JSON has it. */
    bool baseline_only;
    bool wants_every_name;       /* However large the build. */
    struct unit_visitor visitor; /* Also sees each unit. May be zero. */

    const char *path;
    json_t *saved;                    /* If not NULL, the rest is empty. It lacks its baseline, */
    struct json_slice saved_baseline; /* which is here if it is wanted. */
    char *saved_text;
    struct build build;
    struct analysis analysis;
    struct schedule schedule;
    struct map cache_use;
    struct counts counts;
    struct baseline baseline;
    const struct row *visited; /* While report_rows visits an object: the row that it is of. */
};

/* Set the choices first, and zero the rest. Returns NULL, or a message, which the caller frees. */
char *report_load(struct report *report, const char *path, void (*progress)(size_t, size_t));
/* Reads one side of a comparison into `baseline`, for baseline_free whatever the result. Returns
 * NULL, or why it cannot be compared, which the caller frees. */
char *report_load_baseline(const char *path, struct baseline *baseline,
                           void (*progress)(size_t, size_t));
void report_free(struct report *report);

/* The `build` object and the list of warnings. The caller owns them. */
json_t *report_build(const struct report *report);
json_t *report_warnings(const struct report *report);

/* The caller frees it. */
char *report_legend(const struct section *section, const json_t *build);

bool report_shows(const struct report *report, const struct section *section);

/* Passes each chosen row to `visit`, which borrows it. Returns how many `top` left out. */
size_t report_rows(struct report *report, const struct section *section, size_t top,
                   void (*visit)(void *context, json_t *row), void *context);

/* The same rows as an array, which the caller owns. */
json_t *report_row_array(struct report *report, const struct section *section, size_t top,
                         size_t *left_out);

#endif

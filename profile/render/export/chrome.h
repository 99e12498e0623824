/* Writes the Chrome trace format, one event at a time, so that memory stays flat. Like the unit
 * itself, this also runs inside the compiler. */
#ifndef CCPROF_RENDER_EXPORT_CHROME_H
#define CCPROF_RENDER_EXPORT_CHROME_H

#include "profile/model/totals.h"

#include <jansson.h>
#include <stdio.h>

struct chrome {
    FILE *file;
    bool has_events;
    bool failed;
};

/* A row of the viewer, and where on the trace's clock its events count from. */
struct chrome_row {
    uint32_t pid;
    uint32_t tid;
    uint64_t origin_ns;
};

struct chrome_span {
    const char *name;
    const char *category;
    const char *detail;
    uint64_t start_ns;
    uint64_t duration_ns;
    bool unfinished;
    bool has_rust_symbols; /* In its detail. No viewer demangles those. */
    const json_t *more;    /* An object of further arguments, or NULL. */
};

struct chrome chrome_begin(FILE *file);
/* Returns whether the whole trace was written. */
bool chrome_end(struct chrome *chrome, uint64_t start_epoch_ns);

void chrome_span(struct chrome *chrome, struct chrome_row row, const struct chrome_span *span);
/* `key` is "process_name" or "thread_name". */
void chrome_name(struct chrome *chrome, struct chrome_row row, const char *key, const char *name);
/* The value of a track from the row's origin on. */
void chrome_megabytes(struct chrome *chrome, struct chrome_row row, const char *name,
                      uint64_t bytes);
/* Something that the trace lacks, and why. */
void chrome_note(struct chrome *chrome, struct chrome_row row, const char *note);
/* Each total takes a row of its own, from `row` on. */
void chrome_totals(struct chrome *chrome, struct chrome_row row, const struct name_total *totals,
                   size_t count);

struct chrome_span chrome_span_of_event(const struct unit *unit, const struct unit_event *event);
struct chrome_span chrome_span_of_probe(const struct unit_probe_event *event);
/* A header can be lexed long before it is parsed. `index` is below twice the unit's includes, and
 * the span has no name if there is none. */
struct chrome_span chrome_span_of_include(const struct unit *unit, size_t index);

/* A whole trace of one unit, laid out as -ftime-trace's. */
bool chrome_write_unit(FILE *file, const struct unit *unit);

/* The compiler's own trace, but for its secrets. */
bool chrome_write_harvest(FILE *file, const char *harvest);

#endif

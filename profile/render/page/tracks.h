/* Values over time, which the timeline draws above its processes. To add a track, write a function
 * that fills a struct track, and list it in tracks.c. */
#ifndef CCPROF_RENDER_PAGE_TRACKS_H
#define CCPROF_RENDER_PAGE_TRACKS_H

#include "profile/query/report.h"

struct track_span {
    uint64_t start_ns; /* On the build's clock. */
    uint64_t end_ns;
    double value;
};

struct track {
    const char *title;
    const char *finding_kind; /* Of those whose evidence it is. */
    enum column_type type;
    double ceiling; /* The most that the value could be; 0 if that is not known. */
    bool
        keeps_peaks; /* Where spans are too many to draw, it shows their highest, not their mean. */
    VECTOR(struct track_span) spans; /* In order, and apart. The value is 0 between them. */
};

/* A list of what timeline.js calls TrackData, of the tracks that have spans. The caller owns it. */
json_t *page_tracks_make(const struct report *report);

#endif

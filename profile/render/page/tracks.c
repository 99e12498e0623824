#include "profile/render/page/tracks.h"

#include "profile/render/page/packing.h"
#include "profile/render/page/sections.h"
#include <math.h>

/* A track with more spans is cut into as many slices of equal length. */
#define MOST_SPANS 4000

static void fill_idle_cores(struct track *track, const struct report *report) {
    *track = (struct track){"Idle cores", "schedule", COLUMN_COUNT, .ceiling = report->build.cores};
    for (size_t i = 0; report->build.cores > 1 && i < report->schedule.idle_spans.count; i++) {
        const struct idle_span *span = &report->schedule.idle_spans.items[i];
        VECTOR_PUSH(&track->spans, (struct track_span){span->start_ns, span->end_ns, span->cores});
    }
}

/* Each point's value holds until the next. */
static void add_curve(struct track *track, const memory_curve *curve) {
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const struct memory_point *point = &curve->items[i];
        if (point->bytes && point[1].time_ns > point->time_ns)
            VECTOR_PUSH(&track->spans, (struct track_span){point->time_ns, point[1].time_ns,
                                                           (double)point->bytes});
    }
}

static void fill_memory(struct track *track, const struct report *report) {
    *track = (struct track){"Memory", "memory", COLUMN_BYTES, .keeps_peaks = true};
    add_curve(track, &report->analysis.memory.curve);
}

static void fill_held_jobs(struct track *track, const struct report *report) {
    *track = (struct track){"Jobs held back for lack of memory", "memory", COLUMN_COUNT,
                            .keeps_peaks = true};
    memory_curve held = memory_use_held_jobs(&report->build);
    add_curve(track, &held);
    free(held.items);
}

static void (*const fillers[])(struct track *, const struct report *) = {
    fill_idle_cores,
    fill_memory,
    fill_held_jobs,
};

/* Returns the length of a slice. */
static uint64_t cut_into_slices(struct track *track) {
    uint64_t slice_ns = track->spans.items[track->spans.count - 1].end_ns / MOST_SPANS + 1;
    AUTO_FREE double *values = xcalloc(MOST_SPANS, sizeof *values);
    VECTOR_FOR_EACH (span, &track->spans) {
        for (uint64_t i = span->start_ns / slice_ns; i < MOST_SPANS && i * slice_ns < span->end_ns;
             i++) {
            double share = fmin((double)span->end_ns / (double)slice_ns, (double)i + 1) -
                           fmax((double)span->start_ns / (double)slice_ns, (double)i);
            values[i] =
                track->keeps_peaks ? fmax(values[i], span->value) : values[i] + share * span->value;
        }
    }
    track->spans.count = 0;
    for (uint64_t i = 0; i < MOST_SPANS; i++) {
        if (values[i] > 0)
            VECTOR_PUSH(&track->spans,
                        (struct track_span){i * slice_ns, (i + 1) * slice_ns, values[i]});
    }
    return slice_ns;
}

static json_t *describe(struct track *track) {
    uint64_t slice_ns = track->spans.count > MOST_SPANS ? cut_into_slices(track) : 0;
    json_t *spans = must(json_array());
    VECTOR_FOR_EACH (span, &track->spans) {
        json_int_t start = page_microseconds(span->start_ns);
        json_array_append_new(spans,
                              json_pack("[IIf]", start, page_microseconds(span->end_ns) - start,
                                        round(span->value * 16) / 16));
    }
    return must(json_pack("{ss ss ss sf sb sI so}", "title", track->title, "findingKind",
                          track->finding_kind, "type", page_column_types[track->type], "ceiling",
                          track->ceiling, "keepsPeaks", track->keeps_peaks, "slice_ns",
                          (json_int_t)slice_ns, "spans", spans));
}

json_t *page_tracks_make(const struct report *report) {
    json_t *tracks = must(json_array());
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        struct track track = {0};
        fillers[i](&track, report);
        if (track.spans.count)
            json_array_append_new(tracks, describe(&track));
        free(track.spans.items);
    }
    return tracks;
}

#include "profile/render/page/memory_track.h"

#define MOST_POINTS 1000

/* Takes the curve. */
static json_t *pack_outline(memory_curve curve) {
    json_t *points = must(json_array());
    VECTOR_FOR_EACH (point, &curve)
        json_array_append_new(points, json_pack("[II]", (json_int_t)(point->time_ns / 1000),
                                                (json_int_t)(point->bytes & INT64_MAX)));
    free(curve.items);
    return points;
}

json_t *memory_track_make(const struct report *report) {
    memory_curve held = memory_use_held_jobs(&report->build);
    json_t *tracks = must(
        json_pack("{so so}", "bytes",
                  pack_outline(memory_curve_outline(&report->analysis.memory.curve, MOST_POINTS)),
                  "held", pack_outline(memory_curve_outline(&held, MOST_POINTS))));
    free(held.items);
    return tracks;
}

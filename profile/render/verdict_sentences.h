/* The sentences of a verdict that every format for people has. Each lives in the arena. */
#ifndef CCPROF_RENDER_VERDICT_SENTENCES_H
#define CCPROF_RENDER_VERDICT_SENTENCES_H

#include "profile/util/memory.h"

#include <jansson.h>

/* `+120 ms`, and `+3.1% (+120 ms)` */
const char *verdict_time(struct arena *arena, double delta_ns);
const char *verdict_cost(struct arena *arena, const json_t *row, const char *percent_key,
                         const char *time_key);

/* The name of the first gate that fails, or NULL. */
const char *verdict_failed_gate(const json_t *verdict);

const char *verdict_headline(struct arena *arena, const json_t *verdict);

/* How to settle a verdict that is not conclusive. */
const char *verdict_way_out(struct arena *arena, const json_t *verdict);

/* A cause's summary, and the units that it is in. */
const char *verdict_cause(struct arena *arena, const json_t *cause);

/* `file:line` between backquotes, or NULL. */
const char *verdict_place(struct arena *arena, const json_t *cause);

#endif

/* A verdict and a trend for people, and a verdict for CI servers. `top` is the most causes to show
 * in each direction or step, or 0 for all. */
#ifndef CCPROF_RENDER_VERDICT_FORMATS_H
#define CCPROF_RENDER_VERDICT_FORMATS_H

#include "profile/render/story.h"

struct story verdict_tell(const json_t *verdict, size_t top);
struct story trend_tell(const json_t *trend, size_t top);
struct story trial_tell(const json_t *outcome, size_t top);
struct story tuning_tell(const json_t *outcome);
struct story tuning_tell_details(const json_t *outcome);

void verdict_tell_causes(struct story *story, const json_t *verdict, size_t top);

void verdict_write_junit(FILE *file, const json_t *verdict, const struct story *story);

/* Workflow commands, which GitHub shows beside the lines. */
void verdict_write_github(FILE *file, const json_t *verdict, size_t top);
void trial_write_github(FILE *file, const json_t *outcome, size_t top);

#endif

/* A verdict for a terminal, for a pull request's comment, and for a CI server. `top` is the most
 * causes to show in each direction, or 0 for all. */
#ifndef CCPROF_VERDICT_FORMATS_H
#define CCPROF_VERDICT_FORMATS_H

#include "profile/util/terminal.h"

#include <jansson.h>

void verdict_write_text(const struct terminal *terminal, const json_t *verdict, size_t top);
void verdict_write_markdown(const struct terminal *terminal, const json_t *verdict, size_t top);
void verdict_write_html(const struct terminal *terminal, const json_t *verdict, size_t top);
void verdict_write_junit(const struct terminal *terminal, const json_t *verdict, size_t top);
/* Workflow commands, which GitHub shows beside the lines. */
void verdict_write_github(const struct terminal *terminal, const json_t *verdict, size_t top);
void verdict_write_json(const struct terminal *terminal, const json_t *verdict, size_t top);

#endif

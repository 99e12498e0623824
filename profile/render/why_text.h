/* The answer to `ccprof why`, for a terminal. */
#ifndef CCPROF_RENDER_WHY_TEXT_H
#define CCPROF_RENDER_WHY_TEXT_H

#include "profile/util/terminal.h"

#include <jansson.h>

void why_write_text(const struct terminal *terminal, const json_t *answer);

#endif

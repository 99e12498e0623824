/* Loads the profile that a command was given. */
#ifndef CCPROF_CLI_LOADING_H
#define CCPROF_CLI_LOADING_H

#include "profile/model/build.h"

/* load_profile, with progress, or exits. `visitor` may be NULL. */
void cli_load(const char *path, const struct unit_visitor *visitor, struct build *build);

#endif

/* Loads a recording whose commands are to be run again. */
#ifndef CCPROF_CLI_TRUST_H
#define CCPROF_CLI_TRUST_H

#include "cli/cli.h"
#include "profile/replay/plan.h"

/* Exits unless it has commands, and is trusted or was made by this user on this machine. */
void trust_load(const struct command *command, struct recorded *recorded, const char *profile,
                bool is_trusted);

#endif

/* Builds both sides with the user's own command, at once and on the same cores. */
#ifndef CCPROF_REPLAY_REAL_BUILD_H
#define CCPROF_REPLAY_REAL_BUILD_H

#include "profile/replay/experiment.h"

struct user_command {
    const char *folder;
    struct string_list words;
};

typedef VECTOR(struct user_command) command_list;

struct user_command real_build_shell_command(struct arena *arena, const char *folder,
                                             const char *script);

/* Those that were recorded. Free the items. */
command_list real_build_commands(const struct recorded *recorded);

/* Runs the commands in order, in one view. Returns NULL, or what the first to fail printed. It
 * records them into `built`, unless that is NULL. */
const char *real_build_run_in(struct runner *runner, struct view *view,
                              const command_list *commands, struct recorded *built);

/* Records a build of each side, into its `built`. Returns experiment_goes_on. */
bool real_build_run(struct experiment *experiment, const command_list *commands);

/* The same again, for the user's crates that differ and all that need them. */
bool real_build_repeat_crates(struct experiment *experiment, const command_list *commands);

/* Whether both sides' crates have read the same variables with `env!`, and found the same. */
bool real_build_has_same_variables(struct experiment *experiment, const struct step *base,
                                   const struct step *new);

/* Makes each side's plan from that, and pairs their steps. */
void real_build_make_plans(struct experiment *experiment);

#endif

/* The commands that run a step again. */
#ifndef CCPROF_REPLAY_COMMANDS_H
#define CCPROF_REPLAY_COMMANDS_H

#include "profile/replay/plan.h"
#include "profile/replay/runner.h"

/* A compile's own words, without those that name its input, its outputs and what it is to do. */
word_list commands_flags(const struct step *step);

/* A compile's source, as its command spells it. */
const char *commands_source(const struct step *step);

/* `output` is where it is to write. A link and an archive have only the real level. */
struct task commands_task(struct runner *runner, struct view *view, const struct step *step,
                          enum level level, const char *output);

/* Has a compile go through the distcc that it was recorded with, if it can. */
void commands_use_farm(struct task *task, const struct step *step, enum level level);

static inline bool step_is_by_clang(const struct step *step) {
    return step->invocation.tool->compiler == &clang_compiler;
}

#endif

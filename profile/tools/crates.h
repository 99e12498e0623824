/* What is particular to a cargo build: crates, build scripts, and the probes that those run. */
#ifndef CCPROF_CRATES_H
#define CCPROF_CRATES_H

#include "profile/tools/toolchain.h"

/* Whether the process is a build script that cargo runs. */
bool crates_find_script_run(struct build *build, const struct process *process,
                            struct outside_job *job);

/* Whether a build script started this rustc, to see what it accepts. */
bool crates_is_probe(const struct process *process);

/* Makes the summary that of a crate. */
void crates_describe(struct build *build, struct build_unit *summary, const struct unit *unit);

/* Gives the runs of build scripts their versions, and links their crates' titles. */
void crates_finish(struct build *build);

#endif

/* What is particular to a cargo build: crates, build scripts, and the probes that those run. */
#ifndef CCPROF_CRATES_H
#define CCPROF_CRATES_H

#include "profile/tools/jobs.h"

/* Whether the process is a build script that cargo runs. */
bool crates_is_script(const struct process *process);

/* As jobs_describe, for a crate's inside or else for such a script. A script starts rustc only to
 * see what it accepts. */
bool crates_describe_job(struct build *build, const struct process *process,
                         const struct unit *inside, struct job *job);

/* Makes the summary that of a crate. */
void crates_describe(struct build *build, struct build_unit *summary, const struct unit *unit);

/* The crates that these arguments of rustc's name, one to a line. The caller frees it. */
char *crates_needed(const struct unit_strings *arguments);

/* Gives the runs of build scripts their versions, and links their crates' titles. */
void crates_finish(struct build *build);

#endif

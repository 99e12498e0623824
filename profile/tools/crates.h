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

/* Cargo caps the lints of a crate that is not the user's. */
bool crates_is_dependency(const struct unit_strings *arguments);

/* The value of the last `-C NAME=VALUE`, or NULL. */
const char *crates_setting(const struct unit_strings *arguments, const char *name);

/* The name of the profile that the cargo which started the crate was asked for. NULL if none did.
 */
const char *crates_profile(const struct build_unit *crate);
const struct process *crates_cargo(const struct build_unit *crate);

/* Makes the summary that of a crate. */
void crates_describe(struct build *build, struct build_unit *summary, const struct unit *unit);

/* The crates that these arguments of rustc's name, one to a line. The caller frees it. */
char *crates_needed(const struct unit_strings *arguments);

/* Gives the runs of build scripts their versions, and links their crates' titles. */
void crates_finish(struct build *build);

#endif

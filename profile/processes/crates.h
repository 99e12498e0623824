/* What is particular to a cargo build: crates, build scripts, and the probes that those run. */
#ifndef CCPROF_PROCESSES_CRATES_H
#define CCPROF_PROCESSES_CRATES_H

#include "profile/model/build.h"
#include "profile/model/unit.h"
#include "profile/processes/unit_candidate.h"
#include "profile/toolchain/invocation.h"
#include <stdbool.h>

/* Whether the process is a build script that cargo runs. */
bool crates_is_script(const struct process *process);

/* As candidates_describe, for a crate's inside or else for such a script. A script starts rustc
 * only to see what it accepts. */
bool crates_describe_candidate(struct build *build, const struct process *process,
                               const struct unit *inside, struct unit_candidate *candidate);

/* The name of the profile that the cargo which started the crate was asked for. NULL if none did.
 */
const char *crates_profile(const struct build_unit *crate);
const struct process *crates_cargo(const struct build_unit *crate);

/* As in PROPERTY_REUSE. What a recording does not have is 0. */
struct crate_reuse {
    uint32_t reused;
    uint32_t redone;
    uint32_t same;
    uint32_t same_percent;
};

struct crate_reuse crates_reuse(const struct unit *unit);

/* Whether it has any debug information, if only lines. */
bool crates_has_debug(const struct build_unit *crate);

bool crates_is_incremental(const struct build_unit *unit);

/* Makes the summary that of a crate. */
void crates_describe(struct build *build, struct build_unit *summary, const struct unit *unit);

/* The crates that it names, one to a line. The caller frees it. */
char *crates_needed(const struct invocation *rustc);

/* Gives the runs of build scripts their versions, and links their crates' titles. */
void crates_finish(struct build *build);

#endif

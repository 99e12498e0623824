/* What a build keeps of the inside of each unit. */
#ifndef CCPROF_READ_UNIT_SUMMARY_H
#define CCPROF_READ_UNIT_SUMMARY_H

#include "profile/model/build.h"

/* Takes the summary's times, work and open scopes from its inside, and the notes for warnings. The
 * summary must have its process. */
void unit_summary_fill(struct build *build, struct build_unit *summary, const struct unit *unit);

/* Gives the process that ran the unit the outline of its rises. */
void unit_summary_note_memory(struct process *process, const struct unit *unit);

/* The innermost open scope that has a detail, or else the innermost; NULL if none was open. */
const struct open_scope *unit_summary_culprit(const struct build_unit *unit);

#endif

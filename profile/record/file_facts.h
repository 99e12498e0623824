/* What can be known of files only once a build has ended: which came out as they were, whose
 * commands have changed, and how often each is edited. A memo in the folder carries what the next
 * recording needs. */
#ifndef CCPROF_RECORD_FILE_FACTS_H
#define CCPROF_RECORD_FILE_FACTS_H

#include "profile/model/build.h"

/* Appends those facts to the sealed log of the run that `build` holds. */
void file_facts_note(const struct build *build, const char *folder, const char *run);

#endif

/* What can be known of files only once a build has ended: which came out as they were, whose
 * commands have changed, and how often each is edited. A memo in the folder carries what the next
 * recording needs. */
#ifndef CCPROF_RECORD_FILE_FACTS_H
#define CCPROF_RECORD_FILE_FACTS_H

#include "profile/model/build.h"

/* A visitor, which fills a map of uint64_t with the user's files that compiles read. */
void file_facts_add_unit(void *read_files, const struct build_unit *summary,
                         const struct unit *unit);

/* Appends those facts to the sealed log of the run that `build` holds. */
void file_facts_note(struct build *build, const struct map *read_files, const char *folder,
                     const char *run);

#endif

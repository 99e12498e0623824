/* A job that is stopped for lack of memory gets SIGTERM. The drivers and make then tidy up by
 * themselves, and this does it for the programs that do not. The hooks run on any thread, and the
 * rest in a signal handler. */
#ifndef CCPROF_STOPPING_H
#define CCPROF_STOPPING_H

#include "preload/entries.h"

/* NULL if the build has no jobserver. */
const struct entry_hook *stopping_token_hooks(void);
/* How many it holds. It returns none by itself from then on. */
int stopping_take_tokens(void);
void stopping_give_tokens(int count);

const struct entry_hook *stopping_folder_hooks(void);
void stopping_remove_folders(void);

#endif

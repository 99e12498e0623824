/* Opens the companion and the writer, which lie beside this library. Only a compiler may call this:
 * it loads libraries, and allocates. */
#ifndef CCPROF_PRELOAD_COMPANION_H
#define CCPROF_PRELOAD_COMPANION_H

#include "include/companion.h"
#include "preload/symbols.h"

/* Each returns its module, or NULL and the reason in `*problem`. */
const struct companion *companion_load(const char **problem);
const struct writer *companion_load_writer(const char **problem);
const struct unwinder *companion_load_unwinder(const char **problem); /* Call it only once. */
const struct prober *companion_load_prober(const char **problem);     /* With no other thread. */

/* The companion's `redirect`, refused if other threads may be running. Returns NULL, or the reason
 * why nothing was redirected. */
const char *companion_redirect(const struct redirect *redirects, size_t count);

/* Says that no thread can be in `file`, whatever threads there are, until it is called with NULL.
 */
void companion_vouch_for(const struct loaded_file *file);

/* Likewise its `watch`. */
void companion_watch(struct watch *const *watches, size_t count, void (*leave)(void));

struct function_extent companion_unwrap(struct function_extent function);

/* Its `find_functions`, with the recording's folder for a cache. */
const char *companion_find(const void *address, const char *const *names,
                           struct function_extent *functions, size_t count);

#endif

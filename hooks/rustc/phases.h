/* rustc's front end: each phase is a function of librustc_driver, and is watched. */
#ifndef CCPROF_RUSTC_PHASES_H
#define CCPROF_RUSTC_PHASES_H

#include <stdbool.h>

/* `driver` is an address in the library. `minor` is as for rustc_items_start. */
void rustc_phases_attach(const void *driver, unsigned minor);

/* After a compile that succeeded, notes the phases that must have run, and were not seen. */
void rustc_phases_check(bool had_cache, bool links);

#endif

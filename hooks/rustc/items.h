/* The names of the items that rustc's queries work on. This calls into rustc, and so rests on its
 * layouts and its calling convention, which no check at run time can fully confirm. */
#ifndef CCPROF_RUSTC_ITEMS_H
#define CCPROF_RUSTC_ITEMS_H

#include "include/companion.h"
#include "preload/scope.h"

/* The releases whose source was read, and between which the tests run. */
#define RUSTC_OLDEST_CHECKED 85
#define RUSTC_NEWEST_CHECKED 97

#define RUSTC_ITEM_FUNCTION_COUNT 2
extern const char *const rustc_item_functions[RUSTC_ITEM_FUNCTION_COUNT];

/* Turns names on, or notes why not. `minor` is as in 1.95, or 0 if it is not known. */
void rustc_items_start(const struct function_extent functions[RUSTC_ITEM_FUNCTION_COUNT],
                       const char *crate, unsigned minor);

/* Whether the arguments of `fn(TyCtxt, DefId)` are known to be about another crate's item. */
bool rustc_items_is_foreign(const uintptr_t *arguments);

/* Charges the innermost scope to the item in the arguments of `fn(TyCtxt, LocalDefId)`. */
void rustc_items_name(struct thread *thread, const uintptr_t *arguments);

#endif

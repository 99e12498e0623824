/* How a probe hears of a call's end and leaves the stack as it was, with any number of arguments on
 * it: the return address is replaced with that of a stub. A stub stands for one real address for
 * good, so however a call is left, and on whichever stack, the host's returns go where they should.
 */
#ifndef CCPROF_PROBING_RETURNS_H
#define CCPROF_PROBING_RETURNS_H

#include <stdbool.h>
#include <stdint.h>

/* For ARCH_CALL. It keeps every register, and calls returns_on_enter. NULL on other processors. */
extern void *const returns_entry;

/* `slot` holds a return address. Fails if the stubs have run out. */
bool returns_divert(uintptr_t *slot);
bool returns_is_diverted(const uintptr_t *slot);

/* Its user defines these. `slot` holds the call's return address. */
struct probe;
void returns_on_enter(const struct probe *probe, uintptr_t *slot);
void returns_on_leave(const uintptr_t *slot);

#endif

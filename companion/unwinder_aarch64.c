/* Follows the chain of frame records, which compilers for aarch64 keep by default. libunwind 1.6
 * does not check what it reads there, and crashes at a frame without unwind tables. */
#include "include/companion.h"

#ifdef __aarch64__
#include <ucontext.h>

/* Above these bits, a return address may be signed. */
#define ADDRESS_MASK (((uintptr_t)1 << 48) - 1)

struct frame_record {
    const struct frame_record *caller;
    uintptr_t return_address;
};

static file_finder *find_file;

static size_t backtrace(void **frames, size_t capacity, const void *context, uintptr_t stack_end) {
    if (!context)
        return 0;
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
    size_t count = 0;
    frames[count++] = (void *)machine->pc;
    for (uintptr_t floor = machine->sp, at = machine->regs[29];
         count < capacity && at >= floor && at % sizeof at == 0 &&
         at <= stack_end - sizeof(struct frame_record);) {
        const struct frame_record *record = (const void *)at;
        if (record->return_address)
            frames[count++] = (void *)(record->return_address & ADDRESS_MASK);
        floor = at + sizeof *record;
        at = (uintptr_t)record->caller;
    }
    return count;
}

__attribute__((visibility("default")))
const struct unwinder ccprof_unwinder = {COMPANION_ABI, &find_file, backtrace};
#endif

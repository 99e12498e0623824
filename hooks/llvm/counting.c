#include "hooks/llvm/counting.h"

#include "hooks/abi.h"
#include "hooks/llvm/llvm.h"
#include "hooks/roles.h"
#include "include/count_format.h"
#include "preload/companion.h"
#include "preload/settings.h"
#include "preload/watched.h"

static const struct companion *instrumenter; /* NULL unless this compile is counted. */
static struct counting_choices choices;
static const char *problem;

/* The arguments are the result's address, `this`, and the module. */
static bool enter_optimiser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    counting_add_to(
        (void *)arguments[ABI_RESULT_ARGUMENTS + 1]); // NOLINT(performance-no-int-to-ptr)
    return false;
}

void counting_reset(void) {
    counting_refuse(NULL);
}

void counting_refuse(const char *reason) {
    instrumenter = NULL;
    problem = reason;
}

struct counting_choices *counting_prepare(const void *host_code, bool watches) {
    static struct watch optimiser = {.enter = enter_optimiser};
    static bool is_prepared;
    const struct llvm *llvm = llvm_for(host_code, LLVM_RUN_ON_MODULE);
    const struct companion *companion = companion_load(&problem);
    if (roles_cache_above())
        problem = "a compiler cache runs it, and would give the object to plain builds";
    else if (companion && !llvm)
        problem = "this compiler has no shared LLVM";
    else if (companion && !llvm->is_known)
        problem = LLVM_IS_UNKNOWN;
    else if (companion && !is_prepared)
        problem = companion->instrument_prepare(llvm->entries[LLVM_RUN_ON_MODULE]);
    is_prepared |= !problem;
    if (llvm && !problem && watches && !optimiser.function.entry) {
        optimiser.function.entry = llvm->entries[LLVM_RUN_ON_MODULE];
        watched_attach(&(struct watch *){&optimiser}, 1);
    }
    problem = problem ? problem : optimiser.problem;
    instrumenter = problem ? NULL : companion;
    choices = (struct counting_choices){.is_atomic = settings()->counting == COUNTING_ATOMIC};
    return problem ? NULL : &choices;
}

void counting_describe(void) {
    if (problem)
        unit_note("cannot be counted: %s", problem);
    else if (settings()->counting && !instrumenter)
        unit_attached(COUNTS_HOOK, "not needed");
}

void counting_add_to(void *module) {
    KEEP_ERRNO;
    const char *failure = instrumenter ? instrumenter->instrument_module(module, choices) : NULL;
    if (failure)
        unit_note("cannot be counted: %s", failure);
    else if (instrumenter)
        unit_attached(COUNTS_HOOK, COUNTS_ADDED);
}

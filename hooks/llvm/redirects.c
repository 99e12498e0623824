/* The hooks for the calls that LLVM makes to itself. */
#include "hooks/llvm/legacy_pass_manager.h"
#include "hooks/llvm/new_pass_manager.h"
#include "hooks/llvm/render_guard.h"
#include "hooks/llvm/time_trace.h"
#include "preload/companion.h"

struct llvm *llvm_redirected;

static size_t add_hooks(struct redirect *redirects, size_t count, struct llvm *llvm,
                        const struct llvm_hook *hook) {
    for (; hook->replacement; hook++) {
        if (llvm->entries[hook->symbol])
            redirects[count++] =
                (struct redirect){{llvm->entries[hook->symbol], llvm->sizes[hook->symbol]},
                                  hook->replacement,
                                  &llvm->originals[hook->symbol]};
    }
    return count;
}

const char *llvm_redirect(struct llvm *llvm, bool with_time_trace) {
    if (llvm_redirected)
        return llvm_redirected == llvm ? NULL : "another LLVM in the process is redirected";
    struct redirect redirects[LLVM_SYMBOL_COUNT];
    size_t count = with_time_trace ? add_hooks(redirects, 0, llvm, time_trace_hooks) : 0;
    count = with_time_trace ? add_hooks(redirects, count, llvm, render_guard_hooks) : count;
    count = llvm->is_static ? add_hooks(redirects, count, llvm, time_trace_static_hooks) : count;
    count = add_hooks(redirects, count, llvm, legacy_hooks);
    count = add_hooks(redirects, count, llvm, new_pass_manager_hooks);

    /* A build with BUILD_SHARED_LIBS has each list in a library of its own. */
    const char *problem = count ? NULL : "the functions are missing";
    for (size_t start = 0, end; !problem && start < count; start = end) {
        struct loaded_file file = {0};
        symbols_file_at(redirects[start].function.entry, &file);
        for (end = start + 1; end < count && (uintptr_t)redirects[end].function.entry - file.start <
                                                 file.end - file.start;)
            end++;
        problem = companion_redirect(redirects + start, end - start);
        llvm_redirected = problem ? llvm_redirected : llvm;
    }
    return problem;
}

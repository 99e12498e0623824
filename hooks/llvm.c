#include "hooks/llvm.h"

#include "preload/companion.h"

#include <dlfcn.h>
#include <stdlib.h>

/* void operator delete(void *) */
#define MANGLED_DELETE "_ZdlPv"

static const char *const names[LLVM_SYMBOL_COUNT] = {
#define X(symbol, name) [LLVM_##symbol] = (name),
    LLVM_SYMBOLS(X)
#undef X
};

const struct llvm_caller *llvm_callers;
struct llvm *llvm_redirected;
static struct llvm *llvms;

/* The lists only grow, and take no lock: a hook can run under the loader's, which these look-ups
 * need. Threads that race may add the same LLVM twice, which is harmless. */
#define PUSH(list, item)                                                                         \
    do {                                                                                         \
        (item)->next = __atomic_load_n(&(list), __ATOMIC_RELAXED);                               \
    } while (!__atomic_compare_exchange_n(&(list), &(item)->next, item, false, __ATOMIC_RELEASE, \
                                          __ATOMIC_RELAXED))

/* The host cannot go on without its call, so running out of memory must not lose that. */
static void *allocate(size_t size) {
    static _Alignas(16) char reserve[4096];
    static size_t reserve_used;
    void *block = calloc(1, size);
    if (block)
        return block;
    size_t end = __atomic_add_fetch(&reserve_used, size, __ATOMIC_RELAXED);
    return end <= sizeof reserve ? reserve + end - size : NULL;
}

static struct llvm *add_llvm(void *scope) {
    struct llvm *llvm = allocate(sizeof *llvm);
    if (!llvm)
        return NULL;
    for (size_t i = 0; i < LLVM_SYMBOL_COUNT; i++)
        llvm->entries[i] = llvm->originals[i] = symbols_find(scope, names[i]);
    /* An allocator that replaces libstdc++'s comes earlier in the global scope. */
    llvm->operator_delete = symbols_find(RTLD_DEFAULT, MANGLED_DELETE);
    if (!llvm->operator_delete)
        llvm->operator_delete = symbols_find(scope, MANGLED_DELETE);
    if (llvm->entries[LLVM_GET_VERSION])
        LLVM_CALL(llvm, LLVM_GET_VERSION, void(unsigned *, unsigned *, unsigned *),
                  &llvm->version[0], &llvm->version[1], &llvm->version[2]);
    PUSH(llvms, llvm);
    return llvm;
}

COLD struct llvm *llvm_look_up(const void *caller, enum llvm_symbol symbol) {
    KEEP_ERRNO;
    void *scope = symbols_scope(caller, names[symbol]);
    void *entry = symbols_find(scope, names[symbol]);
    if (!entry)
        return NULL;
    struct llvm *llvm = __atomic_load_n(&llvms, __ATOMIC_ACQUIRE);
    while (llvm && llvm->entries[symbol] != entry)
        llvm = llvm->next;
    if (!llvm)
        llvm = add_llvm(scope);

    struct loaded_file file;
    struct llvm_caller *known =
        llvm && symbols_file_at(caller, &file) ? allocate(sizeof *known) : NULL;
    if (known) {
        *known = (struct llvm_caller){.file = file, .llvm = llvm};
        PUSH(llvm_callers, known);
    }
    return llvm;
}

const char *llvm_redirect(struct llvm *llvm, const struct llvm_hook *const *lists) {
    if (llvm_redirected)
        return llvm_redirected == llvm ? NULL : "another LLVM in the process is redirected";
    struct redirect redirects[LLVM_SYMBOL_COUNT];
    size_t count = 0;
    for (; *lists; lists++) {
        for (const struct llvm_hook *hook = *lists; hook->replacement; hook++) {
            if (llvm->entries[hook->symbol])
                redirects[count++] = (struct redirect){{llvm->entries[hook->symbol], 0},
                                                       hook->replacement,
                                                       &llvm->originals[hook->symbol]};
        }
    }
    const char *problem = companion_redirect(redirects, count);
    if (!problem)
        llvm_redirected = llvm;
    return problem;
}

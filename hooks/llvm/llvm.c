#include "hooks/llvm/llvm.h"

#include "preload/companion.h"
#include "preload/unit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

/* void operator delete(void *) */
#define MANGLED_DELETE "_ZdlPv"

static const char *const names[LLVM_SYMBOL_COUNT] = {
#define X(symbol, name) [LLVM_##symbol] = (name),
    LLVM_SYMBOLS(X)
#undef X
};

const struct llvm_caller *llvm_callers;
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
    LARGE static _Alignas(16) char reserve[4096];
    static size_t reserve_used;
    void *block = calloc(1, size);
    if (block)
        return block;
    size_t end = __atomic_add_fetch(&reserve_used, size, __ATOMIC_RELAXED);
    return end <= sizeof reserve ? reserve + end - size : NULL;
}

static void check_version(struct llvm *llvm) {
    if (llvm->entries[LLVM_GET_VERSION])
        LLVM_CALL(llvm, LLVM_GET_VERSION, void(unsigned *, unsigned *, unsigned *),
                  &llvm->version[0], &llvm->version[1], &llvm->version[2]);
    unsigned major = llvm->version[0];
    llvm->is_known = major ? major >= LLVM_OLDEST_CHECKED && major <= LLVM_NEWEST_CHECKED
                           : llvm->entries[LLVM_REGISTER_WITH_FUNCTION] != NULL;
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
    check_version(llvm);
    PUSH(llvms, llvm);
    if (!llvm->is_known && llvm->next && llvm->next->is_known)
        unit_note("the passes of a second LLVM in this process are missing: %s", LLVM_IS_UNKNOWN);
    return llvm;
}

struct llvm *llvm_in(void *scope, enum llvm_symbol symbol) {
    KEEP_ERRNO;
    void *entry = symbols_find(scope, names[symbol]);
    if (!entry)
        return NULL;
    struct llvm *llvm = __atomic_load_n(&llvms, __ATOMIC_ACQUIRE);
    while (llvm && llvm->entries[symbol] != entry)
        llvm = llvm->next;
    return llvm ? llvm : add_llvm(scope);
}

/* The writer of bitcode signs with `LLVM22.1.0`. */
static void find_signature(struct text constants, unsigned version[3]) {
    const char *end = constants.data + constants.size;
    for (const char *at = constants.data; (at = memmem(at, (size_t)(end - at), "LLVM", 4));) {
        unsigned parts[3];
        size_t count = 0;
        at += strlen("LLVM");
        while (count < 3 && (count == 0 || *at++ == '.') && *at >= '0' && *at <= '9')
            parts[count++] = (unsigned)take_number(&at);
        if (count == 3) {
            memcpy(version, parts, sizeof parts);
            return;
        }
        at = at < end ? at : end;
    }
}

/* The program comes first. Its constants lie before the index of its unwind tables. */
static int search_constants(struct dl_phdr_info *program, size_t size, void *version) {
    (void)size;
    const ElfW(Phdr) *end = program->dlpi_phdr + program->dlpi_phnum;
    uintptr_t index = 0;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < end; segment++)
        index = segment->p_type == PT_GNU_EH_FRAME ? segment->p_vaddr : index;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < end; segment++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives the base as an integer
        const char *start = (const char *)(program->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && index - segment->p_vaddr < segment->p_filesz)
            find_signature((struct text){start, index - segment->p_vaddr}, version);
    }
    return 1;
}

struct llvm *llvm_in_program(const void *program) {
    const char *wanted[LLVM_SYMBOL_COUNT + 1] = {[LLVM_SYMBOL_COUNT] = MANGLED_DELETE};
    struct function_extent found[COUNT_OF(wanted)];
    memcpy(wanted, names, sizeof names);
    /* Only LTO can do away with the second. It may then have changed the others' parameters. */
    if (companion_find(program, wanted, found, COUNT_OF(wanted)) ||
        !found[LLVM_TRACE_BEGIN_STRING].entry || !found[LLVM_TRACE_INSTANCE].entry)
        return NULL;
    struct llvm *llvm = allocate(sizeof *llvm);
    if (!llvm)
        return NULL;
    for (size_t i = 0; i < LLVM_SYMBOL_COUNT; i++) {
        llvm->entries[i] = llvm->originals[i] = found[i].entry;
        llvm->sizes[i] = found[i].size;
    }
    llvm->is_static = true;
    llvm->operator_delete = found[LLVM_SYMBOL_COUNT].entry;
    if (!llvm->operator_delete)
        llvm->operator_delete = symbols_find(RTLD_DEFAULT, MANGLED_DELETE);
    /* The link may have dropped the function that tells the version. */
    if (!llvm->entries[LLVM_GET_VERSION] && !llvm->entries[LLVM_REGISTER_WITH_FUNCTION])
        dl_iterate_phdr(search_constants, llvm->version);
    check_version(llvm);
    return llvm;
}

void llvm_describe(const struct llvm *llvm) {
    char version[64];
    struct loaded_file file;
    if (llvm->version[0]) {
        snprintf(version, sizeof version, "LLVM %u.%u.%u", llvm->version[0], llvm->version[1],
                 llvm->version[2]);
        unit_set(PROPERTY_HOST, version);
    } else if (!llvm->is_static && symbols_file_at(llvm->entries[LLVM_TRACE_INSTANCE], &file)) {
        /* Before 16, only the library's name has the version. */
        const char *name = basename(file.path);
        const char *digits = name + strcspn(name, "0123456789");
        snprintf(version, sizeof version, "LLVM %u", (unsigned)take_number(&digits));
        unit_set(PROPERTY_HOST, strpbrk(name, "123456789") ? version : name);
    }
}

COLD struct llvm *llvm_look_up(const void *caller, enum llvm_symbol symbol) {
    KEEP_ERRNO;
    struct llvm *llvm = llvm_in(symbols_scope(caller, names[symbol]), symbol);
    struct loaded_file file;
    struct llvm_caller *known =
        llvm && symbols_file_at(caller, &file) ? allocate(sizeof *known) : NULL;
    if (known) {
        *known = (struct llvm_caller){.file = file, .llvm = llvm};
        PUSH(llvm_callers, known);
    }
    return llvm;
}

void *llvm_choose(const struct abi_gate *gate, const void *caller) {
    const struct llvm *llvm = llvm_for(caller, gate->number);
    return llvm && !llvm->is_known ? llvm->originals[gate->number] : gate->hook;
}

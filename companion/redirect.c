#include "companion/redirect.h"

#include "companion/arch.h"
#include "companion/elf_symbols.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Their thunks fill the smallest page. */
#define MOST_REDIRECTS (4096 / ARCH_THUNK_SIZE)
#define THUNKS_SIZE ((size_t)MOST_REDIRECTS * ARCH_THUNK_SIZE)
#define SEARCH_STEP ((uintptr_t)32 << 20)

static bool is_within_reach(const uint8_t *a, const uint8_t *b) {
    return (uintptr_t)a - (uintptr_t)b + ARCH_REACH < 2 * ARCH_REACH;
}

/* The kernel takes a hint that is free, and otherwise chooses for itself. */
static uint8_t *map_near(uint8_t *code) {
    code -= (uintptr_t)code % (size_t)getpagesize();
    for (uintptr_t distance = 0; distance < ARCH_REACH; distance += SEARCH_STEP) {
        uint8_t *page = mmap(code - distance, THUNKS_SIZE, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED)
            return NULL;
        if (is_within_reach(page, code))
            return page;
        munmap(page, THUNKS_SIZE);
    }
    return NULL;
}

/* The page stays executable throughout: a policy might refuse to make it so again. */
static bool set_writable(uint8_t *entry, size_t size, bool writable) {
    size_t offset = (uintptr_t)entry % (size_t)getpagesize();
    int protection = PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0);
    return mprotect(entry - offset, offset + size, protection) == 0;
}

static const char *apply(const struct redirect *redirects, const struct arch_patch *patches,
                         size_t count) {
    size_t writable = 0;
    while (writable < count &&
           set_writable(redirects[writable].entry, patches[writable].size, true))
        writable++;
    for (size_t i = 0; writable == count && i < count; i++) {
        *redirects[i].original = patches[i].original;
        memcpy(redirects[i].entry, patches[i].bytes, patches[i].size);
    }
    for (size_t i = 0; i < writable; i++)
        set_writable(redirects[i].entry, patches[i].size, false);
    return writable == count ? NULL : "the system forbids writing to code";
}

static const char *prepare(const struct redirect *redirects, size_t count, uint8_t *thunks,
                           struct arch_patch *patches) {
    struct function_extent functions[MOST_REDIRECTS];
    for (size_t i = 0; i < count; i++)
        functions[i] = (struct function_extent){redirects[i].entry, 0};
    elf_function_sizes(functions, count);
    for (size_t i = 0; i < count; i++) {
        if (functions[i].size == 0)
            return "the library's symbols cannot be read";
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (redirects[earlier].entry == redirects[i].entry)
                return "the linker has merged two of the functions";
        }
        const char *problem =
            arch_prepare(redirects[i].entry, functions[i].size, redirects[i].replacement,
                         thunks + i * ARCH_THUNK_SIZE, &patches[i]);
        if (problem)
            return problem;
    }
    if (mprotect(thunks, THUNKS_SIZE, PROT_READ | PROT_EXEC) < 0)
        return "the system forbids generating code";
    return NULL;
}

const char *redirect_functions(const struct redirect *redirects, size_t count) {
    if (count == 0 || count > MOST_REDIRECTS)
        return count ? "there are too many functions to redirect" : "the functions are missing";
    uint8_t *thunks = map_near(redirects[0].entry);
    if (!thunks)
        return "there is no free memory near the library";
    struct arch_patch patches[MOST_REDIRECTS];
    const char *problem = prepare(redirects, count, thunks, patches);
    if (!problem)
        problem = apply(redirects, patches, count);
    if (problem)
        munmap(thunks, THUNKS_SIZE);
    return problem;
}

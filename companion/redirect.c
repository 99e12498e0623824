#include "companion/redirect.h"

#include "companion/arch.h"
#include "companion/elf_file.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Changing the protection of more pages than this costs more than a second call. */
#define NEAR (128 << 10)
#define LARGEST_WRAPPER 160
#define SMALLEST_WRAPPED 1024
#define MOST_GAPS 4
#define SEARCH_STEP (ARCH_REACH / 32)
/* A program that is not position-independent has 4 MB below it, and its heap grows above it. */
#define LOW_SEARCH_START ((uintptr_t)1 << 20)
#define LOW_SEARCH_STEP ((uintptr_t)256 << 10)

__attribute__((used)) void (*arch_watch_leave)(void);

/* The unwinder calls this once to find a handler, and again to leave the frame. A cleanup written
 * in C would do as well, but would tie us to one unwinder. */
__attribute__((used)) _Unwind_Reason_Code arch_leave_by_exception(int version,
                                                                  _Unwind_Action actions) {
    if (version == 1 && actions & _UA_CLEANUP_PHASE)
        arch_watch_leave();
    return _URC_CONTINUE_UNWIND;
}

/* From the first of the functions to the last. */
struct code_range {
    uint8_t *low;
    uint8_t *high;
};

static bool is_within_reach(const uint8_t *page, size_t size, struct code_range range) {
    return (uintptr_t)page - (uintptr_t)range.high + ARCH_REACH < 2 * ARCH_REACH &&
           (uintptr_t)page + size - (uintptr_t)range.low + ARCH_REACH < 2 * ARCH_REACH;
}

/* The kernel takes a hint that is free, and otherwise chooses for itself. */
static uint8_t *map_at(uint8_t *hint, struct code_range range, size_t size) {
    uint8_t *page = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED && is_within_reach(page, size, range))
        return page;
    if (page != MAP_FAILED)
        munmap(page, size);
    return NULL;
}

/* A library for aarch64 is laid out for pages of 64 KB, and so has a gap where they are smaller. */
static uint8_t *map_in_gap(struct code_range range, size_t size) {
    uint8_t *code = range.low;
    static struct gap used[MOST_GAPS];
    struct gap gap = elf_file_gap_after(code);
    struct gap *known = used;
    while (known < used + MOST_GAPS && known->start && known->start != gap.start)
        known++;
    if (known == used + MOST_GAPS)
        return NULL;
    uintptr_t start = known->start ? known->end : gap.start;
    uint8_t *page = code + (start - (uintptr_t)code);
    size += -size % (size_t)getpagesize();
    if (start + size > gap.end || !is_within_reach(page, size, range))
        return NULL;
    *known = (struct gap){gap.start, start + size};
    page = mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return page == MAP_FAILED ? NULL : page;
}

/* On aarch64, a compiler's libraries can fill all that is within reach. */
static uint8_t *map_near(struct code_range range, size_t size) {
    uint8_t *code = range.low - (uintptr_t)range.low % (size_t)getpagesize();
    bool is_low = (uintptr_t)code < ARCH_REACH;
    uint8_t *page = NULL;
    for (uintptr_t distance = 0; !page && distance < ARCH_REACH;
         distance += is_low ? LOW_SEARCH_STEP : SEARCH_STEP)
        page = map_at(code - (is_low ? (uintptr_t)code - LOW_SEARCH_START - distance : distance),
                      range, size);
    for (uintptr_t distance = SEARCH_STEP; !page && !is_low && distance < ARCH_REACH;
         distance += SEARCH_STEP)
        page = map_at(code + distance, range, size);
    return page ? page : map_in_gap(range, size);
}

struct span {
    const void *segment;
    uint8_t *start;
    uint8_t *end;
};

/* The pages stay executable throughout: a policy might refuse to make them so again. */
static bool set_writable(const struct span *span, bool writable) {
    uint8_t *page = span->start - (uintptr_t)span->start % (size_t)getpagesize();
    int protection = PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0);
    return mprotect(page, (size_t)(span->end - page), protection) == 0;
}

struct plan {
    struct function_extent function;
    struct arch_target target;
    void **original;
    struct arch_patch patch;
    const char *problem;
};

static void prepare(struct plan *plans, size_t count, uint8_t *thunks) {
    struct function_extent *functions[count];
    for (size_t i = 0; i < count; i++)
        functions[i] = &plans[i].function;
    elf_file_measure(functions, count);
    for (struct plan *plan = plans; plan < plans + count; plan++, thunks += ARCH_THUNK_SIZE) {
        plan->problem = plan->function.size == 0
                            ? "the library's symbols cannot be read"
                            : arch_prepare(plan->function, plan->target, thunks, &plan->patch);
        for (struct plan *earlier = plans; earlier < plan; earlier++) {
            if (earlier->function.entry == plan->function.entry)
                earlier->problem = plan->problem = "the linker has merged two of the functions";
        }
    }
}

static const char *first_problem(const struct plan *plans, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (plans[i].problem)
            return plans[i].problem;
    }
    return NULL;
}

/* Neighbours share a system call. */
static size_t find_spans(const struct plan *plans, size_t count, struct span *spans) {
    size_t span_count = 0;
    for (const struct plan *plan = plans; plan < plans + count; plan++) {
        if (plan->problem)
            continue;
        uint8_t *entry = plan->function.entry;
        struct span own = {elf_file_segment_at(entry), entry, entry + plan->patch.size};
        struct span *span = spans;
        while (span < spans + span_count &&
               (span->segment != own.segment || own.start > span->end + NEAR ||
                own.end + NEAR < span->start))
            span++;
        if (span == spans + span_count)
            spans[span_count++] = own;
        span->start = own.start < span->start ? own.start : span->start;
        span->end = own.end > span->end ? own.end : span->end;
    }
    return span_count;
}

/* Patches all that have no problem, or none. */
static const char *apply(const struct plan *plans, size_t count) {
    struct span spans[count];
    size_t span_count = find_spans(plans, count, spans);
    size_t ready = 0;
    while (ready < span_count && set_writable(&spans[ready], true))
        ready++;
    for (const struct plan *plan = plans; ready == span_count && plan < plans + count; plan++) {
        if (!plan->problem) {
            *plan->original = plan->patch.original;
            char *entry = memcpy(plan->function.entry, plan->patch.bytes, plan->patch.size);
            __builtin___clear_cache(entry, entry + plan->patch.size);
        }
    }
    for (size_t i = 0; i < ready; i++)
        set_writable(&spans[i], false);
    return ready == span_count ? NULL : "the system forbids writing to code";
}

/* One in another segment than the first is left to fail by itself, if it must. */
static struct code_range range_of(const struct plan *plans, size_t count) {
    struct code_range range = {plans->function.entry, plans->function.entry};
    const void *segment = elf_file_segment_at(range.low);
    for (size_t i = 1; i < count; i++) {
        uint8_t *entry = plans[i].function.entry;
        bool is_outside = entry < range.low || entry > range.high;
        if (is_outside && elf_file_segment_at(entry) == segment)
            *(entry < range.low ? &range.low : &range.high) = entry;
    }
    return range;
}

static const char *carry_out(struct plan *plans, size_t count, bool all_or_none) {
    if (count == 0)
        return "the functions are missing";
    size_t size = count * ARCH_THUNK_SIZE;
    uint8_t *thunks = map_near(range_of(plans, count), size);
    if (!thunks)
        return "there is no free memory near the library";
    prepare(plans, count, thunks);
    __builtin___clear_cache((char *)thunks, (char *)thunks + size);
    const char *problem = all_or_none ? first_problem(plans, count) : NULL;
    if (!problem && mprotect(thunks, size, PROT_READ | PROT_EXEC) < 0)
        problem = "the system forbids generating code";
    if (!problem)
        problem = apply(plans, count);
    if (problem)
        munmap(thunks, size);
    return problem;
}

const char *redirect_functions(const struct redirect *redirects, size_t count) {
    struct plan plans[count + 1];
    for (size_t i = 0; i < count; i++)
        plans[i] = (struct plan){.function = redirects[i].function,
                                 .target = {ARCH_REPLACE, redirects[i].replacement, NULL},
                                 .original = redirects[i].original};
    return carry_out(plans, count, true);
}

void redirect_watch(struct watch *const *watches, size_t count, void (*leave)(void)) {
    struct plan plans[count + 1];
    for (size_t i = 0; i < count; i++)
        plans[i] = (struct plan){.function = watches[i]->function,
                                 .target = {ARCH_WATCH, NULL, watches[i]},
                                 .original = &watches[i]->original};
    arch_watch_leave = leave;
    const char *problem = carry_out(plans, count, false);
    for (size_t i = 0; i < count; i++)
        watches[i]->problem = problem ? problem : plans[i].problem;
}

void redirect_precede(struct preceded *functions, size_t count, void *code) {
    struct plan plans[count + 1];
    void *original;
    for (size_t i = 0; i < count; i++)
        plans[i] = (struct plan){.function = functions[i].function,
                                 .target = {ARCH_CALL, code, functions[i].context},
                                 .original = &original};
    const char *problem = carry_out(plans, count, false);
    for (size_t i = 0; i < count; i++)
        functions[i].problem = problem ? problem : plans[i].problem;
}

struct function_extent redirect_unwrap(struct function_extent function) {
    elf_file_measure((struct function_extent *[]){&function}, 1);
    void *callees[LARGEST_WRAPPER];
    size_t count =
        function.size <= LARGEST_WRAPPER ? arch_callees(function, callees, LARGEST_WRAPPER) : 0;
    struct function_extent wrapped = function;
    for (size_t i = 0; i < count; i++) {
        struct function_extent callee = {callees[i], 0};
        elf_file_measure((struct function_extent *[]){&callee}, 1);
        if (callee.size < SMALLEST_WRAPPED || callee.entry == wrapped.entry)
            continue;
        if (wrapped.entry != function.entry)
            return function;
        wrapped = callee;
    }
    return wrapped;
}

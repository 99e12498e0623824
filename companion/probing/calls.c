#include "companion/probing/calls.h"

#include "companion/probing/returns.h"
#include "companion/redirect.h"
#include "include/times.h"

#include <errno.h>
#include <sys/mman.h>

/* A call past this depth is counted, and its time is its caller's. */
#define DEEPEST_CALL 16384
#define BUCKETS 16384
#define MOST_TOTALS (1 << 18)
#define MOST_EVENTS (1 << 16)
/* rustc moves to a new stack as one fills up, and those lie further apart. */
#define ONE_STACK (512 << 10)
#define TRIAL_ROUNDS 8
#define TRIAL_CALLS 200

struct totals {
    struct probe_calls_record record;
    uint32_t next; /* In its bucket. */
};

struct frame {
    const uintptr_t *slot;
    struct probe_calls_record *totals;
    uint64_t start_ns; /* On the thread's own clock. */
    uint64_t children_ns;
    uint64_t wall_start_ns;
    uint64_t scope_start_ns;
};

/* One thread's, in one unit. Few of its pages are ever touched. */
struct calls {
    struct calls *next;
    uint64_t unit_start_ns;
    uint64_t clock_ns; /* It stands still in stalls, and for the cost of the probes. */
    uint64_t wall_ns;
    uint64_t sampled_ns;
    uint64_t sampled_cpu_ns;
    uint32_t depth;
    uint32_t totals_count;
    uint32_t event_count;
    uint32_t open[MOST_PROBES + 1];
    uint32_t buckets[BUCKETS];
    struct frame frames[DEEPEST_CALL];
    struct probe_event_record events[MOST_EVENTS];
    /* Each probe has one by its number, for when there is no room for more. */
    struct totals totals[MOST_TOTALS];
};

static probe_locator *locate;
static struct calls *all_calls;
static uint64_t call_cost_ns;
static __thread struct {
    struct calls *calls;
    volatile bool is_busy;
} self __attribute__((tls_model("initial-exec")));

static void tick(struct calls *calls) {
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t gap_ns = now_ns - calls->wall_ns;
    if (gap_ns >= STALL_GAP_NS) {
        uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        gap_ns = time_less(gap_ns,
                           time_less(now_ns - calls->sampled_ns, cpu_ns - calls->sampled_cpu_ns));
        calls->sampled_ns = now_ns;
        calls->sampled_cpu_ns = cpu_ns;
        /* As in thread_sample_stall, the sample must not make the next gap long. */
        now_ns = clock_ns(CLOCK_MONOTONIC);
    }
    calls->clock_ns += time_less(gap_ns, call_cost_ns / 2);
    calls->wall_ns = now_ns;
}

static struct calls *calls_in(const struct probe_site *site) {
    if (self.calls && self.calls->unit_start_ns == site->unit_start_ns)
        return self.calls;
    int kept_errno = errno;
    struct calls *calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = kept_errno;
    if (calls == MAP_FAILED)
        return NULL;
    calls->unit_start_ns = site->unit_start_ns;
    calls->totals_count = MOST_PROBES + 1;
    while (!__atomic_compare_exchange_n(&all_calls, &calls->next, calls, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return self.calls = calls;
}

static struct probe_calls_record *totals_of(struct calls *calls, uint32_t probe, uint32_t node) {
    uint32_t caller = calls->depth ? calls->frames[calls->depth - 1].totals->probe : 0;
    uint64_t key = (uint64_t)node << 32 | caller << 16 | probe;
    uint32_t *bucket = &calls->buckets[(key * 0x9e3779b97f4a7c15U >> 32) % BUCKETS];
    for (uint32_t at = *bucket; at; at = calls->totals[at].next) {
        struct probe_calls_record *record = &calls->totals[at].record;
        if (record->probe == probe && record->caller == caller && record->node == node)
            return record;
    }
    struct totals *totals = &calls->totals[probe];
    if (calls->totals_count < MOST_TOTALS) {
        totals = &calls->totals[calls->totals_count];
        totals->record.caller = caller;
        totals->record.node = node;
        totals->next = *bucket;
        *bucket = calls->totals_count++;
    }
    totals->record.probe = probe;
    return &totals->record;
}

static void end_innermost(struct calls *calls, const struct probe_site *site) {
    const struct frame *frame = &calls->frames[--calls->depth];
    struct probe_calls_record *totals = frame->totals;
    uint64_t duration_ns = calls->clock_ns - frame->start_ns;
    totals->total_ns += --calls->open[totals->probe] ? 0 : duration_ns;
    totals->self_ns += duration_ns - frame->children_ns;
    if (calls->depth)
        calls->frames[calls->depth - 1].children_ns += duration_ns;
    uint64_t wall_ns = calls->wall_ns - frame->wall_start_ns;
    if (wall_ns >= site->granularity_ns && totals->node && totals->node == site->node &&
        frame->scope_start_ns == site->scope_start_ns && calls->event_count < MOST_EVENTS)
        calls->events[calls->event_count++] = (struct probe_event_record){
            0, totals->probe, totals->node, frame->wall_start_ns - site->unit_start_ns, wall_ns};
}

/* A longjmp says nothing, so the calls that it left end when they were last seen. A tail call finds
 * its caller's stub in the slot. */
static void end_abandoned(struct calls *calls, const uintptr_t *slot,
                          const struct probe_site *site) {
    while (calls->depth) {
        const uintptr_t *other = calls->frames[calls->depth - 1].slot;
        bool is_deeper = (uintptr_t)slot - (uintptr_t)other - 1 < ONE_STACK;
        bool is_further_out = (uintptr_t)other - (uintptr_t)slot < ONE_STACK;
        if (!is_deeper && (!is_further_out || returns_is_diverted(other)))
            break;
        end_innermost(calls, site);
    }
}

/* Returns NULL, or the thread's state, which is the caller's until it clears `is_busy`. */
static struct calls *take_calls(struct probe_site *site) {
    if (self.is_busy || !locate(site))
        return NULL;
    self.is_busy = true;
    struct calls *calls = calls_in(site);
    self.is_busy = calls != NULL;
    return calls;
}

__attribute__((used)) void returns_on_enter(const struct probe *probe, uintptr_t *slot) {
    struct probe_site site;
    struct calls *calls = take_calls(&site);
    if (!calls)
        return;
    end_abandoned(calls, slot, &site);
    struct probe_calls_record *totals = totals_of(calls, probe->number, site.node);
    totals->count++;
    if (calls->depth < DEEPEST_CALL && (returns_is_diverted(slot) || returns_divert(slot))) {
        tick(calls);
        calls->open[probe->number]++;
        calls->frames[calls->depth++] =
            (struct frame){slot, totals, calls->clock_ns, 0, calls->wall_ns, site.scope_start_ns};
    }
    self.is_busy = false;
}

void returns_on_leave(const uintptr_t *slot) {
    struct probe_site site;
    struct calls *calls = take_calls(&site);
    if (!calls)
        return;
    uint32_t depth = calls->depth;
    while (depth && calls->frames[depth - 1].slot != slot)
        depth--;
    while (depth && calls->depth > depth)
        end_innermost(calls, &site);
    tick(calls);
    while (calls->depth && calls->frames[calls->depth - 1].slot == slot)
        end_innermost(calls, &site);
    self.is_busy = false;
}

void calls_report(record_appender *append) {
    struct probe_site site;
    struct calls *own = take_calls(&site);
    if (!own)
        return;
    end_abandoned(own, __builtin_frame_address(0), &site);
    tick(own);
    while (own->depth)
        end_innermost(own, &site);
    for (const struct calls *calls = __atomic_load_n(&all_calls, __ATOMIC_ACQUIRE); calls;
         calls = calls->next) {
        bool is_current = calls->unit_start_ns == site.unit_start_ns;
        uint32_t first = calls->totals_count < MOST_TOTALS ? MOST_PROBES + 1 : 1;
        for (uint32_t i = first; is_current && i < calls->totals_count; i++) {
            struct probe_calls_record record = calls->totals[i].record;
            record.overhead_ns = record.count * call_cost_ns;
            if (record.count)
                append(RECORD_PROBE_CALLS, &record, sizeof record, NULL);
        }
        for (uint32_t i = 0; is_current && i < calls->event_count; i++)
            append(RECORD_PROBE_EVENT, &calls->events[i], sizeof *calls->events, NULL);
    }
    self.is_busy = false;
}

static bool locate_trial(struct probe_site *site) {
    *site = (struct probe_site){.granularity_ns = UINT64_MAX};
    return true;
}

__attribute__((noinline)) static void do_nothing(void) {
    __asm__ volatile("nop; nop; nop; nop; nop");
}

const char *calls_start(probe_locator *locator) {
    static struct probe probe = {.number = 1};
    if (!returns_entry)
        return "they work only on x86-64";
    struct preceded trial = {{do_nothing, 0}, &probe, NULL};
    redirect_precede(&trial, 1, returns_entry);
    /* The compiler must not know what the call does. */
    void (*volatile probed)(void) = do_nothing;
    locate = locate_trial;
    uint64_t least_ns = UINT64_MAX;
    for (int round = 0; round < TRIAL_ROUNDS; round++) {
        uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
        for (int call = 0; call < TRIAL_CALLS; call++)
            probed();
        uint64_t round_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        least_ns = round_ns < least_ns ? round_ns : least_ns;
    }
    call_cost_ns = least_ns / TRIAL_CALLS;
    locate = locator;
    return trial.problem;
}

#include "preload/probes.h"

#include "preload/companion.h"
#include "preload/files.h"
#include "preload/libc.h"
#include "preload/settings.h"
#include "preload/thread_state.h"

static const struct prober *prober;
static const char *problem = "the host had already started threads";

/* The calls that we make of the host, to name things, are not the host's. */
static bool locate(struct probe_site *site) {
    const struct live_unit *unit = __atomic_load_n(&unit_recording, __ATOMIC_RELAXED);
    const struct thread *thread = thread_self;
    if (!unit || (thread && (thread->rendering || thread->is_asking_host)))
        return false;
    const struct stack_frame *frame =
        thread && thread->unit == unit && thread->depth ? &thread->frames[thread->depth - 1] : NULL;
    *site = (struct probe_site){unit->start_ns, unit->journal.header->granularity_ns,
                                frame ? frame->start_ns : 0, frame ? frame->node : 0};
    return true;
}

static uint32_t append(enum record_type type, const void *record, size_t size, const char *text) {
    struct live_unit *unit = unit_acquire();
    if (!unit)
        return 0;
    uint32_t number =
        journal_append(&unit->journal, type, record, size, text_of(text ? text : ""), text != NULL)
            .number;
    unit_release(unit);
    return number;
}

static void report(void) {
    if (settings()->probes_ignored)
        unit_note("there are no probes: CCPROF_PROBE is longer than %d bytes", LONGEST_PROBES);
    else if (settings()->probes && problem)
        unit_note("there are no probes: %s", problem);
    else if (settings()->probes)
        prober->report(append);
}

void probes_attach(void) {
    if (settings()->probes || settings()->probes_ignored)
        __atomic_store_n(&unit_before_close, report, __ATOMIC_RELAXED);
    if (!settings()->probes || !libc_is_single_threaded())
        return;
    KEEP_ERRNO;
    GUARD_FILE_SIZE;
    ASK_HOST;
    prober = companion_load_prober(&problem);
    if (prober)
        problem = prober->attach(settings()->probes, settings()->directory, locate);
}

#include "hooks/llvm/details.h"

#include "hooks/llvm/render_guard.h"
#include "hooks/templates.h"
#include "preload/includes.h"

/* No closure marked DETAIL_LATE captures more than three words. */
#define CAPTURE_WORDS 6
#define SAVED_CALL CAPTURE_WORDS
#define SAVED_LOCAL (CAPTURE_WORDS + 1)

/* Each abandoned name leaks a few megabytes. */
#define MOST_ABANDONED 4

static const struct llvm *host;
static const char *why_not_muted;
static bool delays_diagnostics;
static bool stopped;
static bool names_only;
static unsigned abandoned;
static unsigned early_timings;

void details_stop(const char *reason) {
    if (!__atomic_exchange_n(&stopped, true, __ATOMIC_RELAXED))
        unit_note("front-end scopes lack their details: %s", reason);
}

void details_start(const struct llvm *llvm, const struct function_extent *guard_functions) {
    host = llvm;
    stopped = names_only = false;
    abandoned = 0;
    early_timings = DETAIL_EARLY;
    why_not_muted = render_guard_mute(guard_functions);
    /* With one diagnostic withheld, such a clang keeps the next for later. */
    delays_diagnostics = !guard_functions[0].entry;
    if (why_not_muted)
        unit_note("function definitions are parsed without their names: %s", why_not_muted);
}

void details_avoid_locations(void) {
    if (delays_diagnostics) {
        details_stop("the sources of a prebuilt module or header may be gone, which clang before "
                     "20 would then report");
        return;
    }
    names_only = true;
    unit_note("source locations are left out, since the sources of a prebuilt module or header may "
              "be gone");
}

void details_expect_long_evaluations(void) {
    early_timings |= DETAIL_EVALUATION;
}

bool details_want_locations(void) {
    return !names_only;
}

void details_before_loading_ast(void) {
    if (why_not_muted)
        details_stop("diagnostics cannot be withheld, and the compile loads an AST file");
}

COLD static void count_abandoned(void) {
    unsigned count = __atomic_add_fetch(&abandoned, 1, __ATOMIC_RELAXED);
    if (count == 1)
        unit_note("a name was too long or too deeply nested to print, and was left out");
    else if (count == MOST_ABANDONED)
        details_stop("several names were too long or too deeply nested to print");
}

/* After success, the result is for cxx_release. */
static bool render_as(struct thread *thread, struct cxx_closure closure,
                      struct cxx_trace_metadata *result, bool pauses) {
    if (__atomic_load_n(&stopped, __ATOMIC_RELAXED))
        return false;
    thread->paused = pauses;
    enum render_outcome outcome = render_guarded(thread, closure, result);
    thread->paused = false;
    if (outcome == RENDER_ABANDONED) {
        count_abandoned();
    } else if (outcome == RENDER_DIAGNOSED) {
        cxx_release(result, host->operator_delete);
        details_stop("rendering one raised a diagnostic, which was withheld "
                     "(has a module's or precompiled header's source moved?)");
    }
    return outcome == RENDER_DONE;
}

/* Printing can evaluate constants. Those scopes would make `work` depend on what was slow enough to
 * print, unless everything is printed, and then -ftime-trace lists them too. */
static bool render(struct thread *thread, struct cxx_closure closure,
                   struct cxx_trace_metadata *result) {
    return render_as(thread, closure, result, thread->granularity_ns > 0);
}

bool details_are_complete(void) {
    return host && !names_only && !why_not_muted && !__atomic_load_n(&stopped, __ATOMIC_RELAXED);
}

uint32_t details_ask(struct thread *thread, struct cxx_closure question) {
    struct cxx_trace_metadata result;
    if (!render_as(thread, question, &result, true))
        return 0;
    const struct string *string =
        result.detail.size
            ? names_string(thread, names_hide_literals(thread, cxx_text(&result.detail)))
            : NULL;
    cxx_release(&result, host->operator_delete);
    return string ? string->number : 0;
}

static void keep_place(struct thread *thread, struct scope *scope,
                       const struct cxx_trace_metadata *result) {
    const struct string *file =
        result->file.size ? include_name_file(thread, cxx_text(&result->file)) : NULL;
    if (file) {
        scope->file = file->number;
        scope->line = (uint32_t)result->line;
    }
}

static uint32_t render_saved(struct thread *thread, struct scope *scope) {
    void **saved = scope->saved;
    struct cxx_trace_metadata result;
    if (!render(thread, (struct cxx_closure){saved[SAVED_CALL], saved}, &result))
        return 0;
    keep_place(thread, scope, &result);
    const struct string *string =
        result.detail.size
            ? names_string(thread, names_hide_literals(thread, cxx_text(&result.detail)))
            : NULL;
    cxx_release(&result, host->operator_delete);
    return string ? string->number : 0;
}

/* The scopes move as their stack grows, so the copy's address is taken only now. */
static uint32_t render_with_local(struct thread *thread, struct scope *scope) {
    scope->saved[scope->saved[0] ? 1 : 0] = &scope->saved[SAVED_LOCAL];
    return render_saved(thread, scope);
}

/* Of the two captures, one is `this`, on the heap, and the other the local's address. */
static bool copy_local(struct scope *scope, struct cxx_closure closure) {
    bool in_frame[2];
    for (size_t i = 0; i < 2; i++)
        in_frame[i] = cxx_is_local(closure, scope->saved[i]);
    if (in_frame[0] == in_frame[1])
        return false;
    void **capture = &scope->saved[in_frame[1]];
    scope->saved[SAVED_LOCAL] = *(void **)*capture;
    *capture = NULL;
    return true;
}

/* The closure dies with the call that brought it, so its captures are copied. */
static bool defer(struct scope *scope, struct cxx_closure closure, unsigned timing) {
    /* In a static host, an end that was inlined would leave us with a dead closure. */
    if (!(timing & DETAIL_LATE) || host->is_static)
        return false;

    memcpy(scope->saved, closure.captures, CAPTURE_WORDS * sizeof(void *));
    scope->saved[SAVED_CALL] = closure.call;
    if (timing & DETAIL_COPY_LOCAL && !copy_local(scope, closure))
        return false;
    scope->render = timing & DETAIL_COPY_LOCAL ? render_with_local : render_saved;
    return true;
}

COLD static void attach_now(struct thread *thread, struct cxx_closure closure,
                            bool is_named_early) {
    struct cxx_trace_metadata result;
    if (!render(thread, closure, &result))
        return;
    struct scope *scope = thread->innermost;
    scope->is_always_listed = is_named_early && scope->node->category == CATEGORY_TEMPLATE &&
                              template_is_always_listed(cxx_text(&result.detail));
    keep_place(thread, scope, &result);
    scope_add_detail(thread, names_hide_literals(thread, cxx_text(&result.detail)));
    cxx_release(&result, host->operator_delete);
}

void details_attach(struct thread *thread, struct cxx_closure closure, unsigned timing) {
    if (!host || (timing & DETAIL_CAN_DIAGNOSE && why_not_muted) ||
        (names_only && !(timing & DETAIL_NAME)))
        return;
    struct scope *scope = thread->innermost;
    bool is_named_early = timing & early_timings && !scope->was_named_early;
    scope->was_named_early |= is_named_early;
    if (thread->granularity_ns == 0 || is_named_early || !defer(scope, closure, timing))
        attach_now(thread, closure, is_named_early);
}

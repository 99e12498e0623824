#include "hooks/llvm/render_guard.h"

#include "preload/companion.h"
#include "preload/libc.h"

#include <setjmp.h>

/* bool DiagnosticsEngine::EmitCurrentDiagnostic(bool), up to 19 */
#define MANGLED_EMIT_CURRENT "_ZN5clang17DiagnosticsEngine21EmitCurrentDiagnosticEb"
/* bool DiagnosticsEngine::EmitDiagnostic(const DiagnosticBuilder &, bool), from 20 */
#define MANGLED_EMIT "_ZN5clang17DiagnosticsEngine14EmitDiagnosticERKNS_17DiagnosticBuilderEb"

/* A nested argument is written again at each level, so a name is a fraction of this. */
#define MOST_BYTES_WRITTEN (16 << 20)
/* Clang keeps 256 kB of stack free, so only deeper printing needs to know where the stack ends. */
#define STACK_MARGIN (64 << 10)

struct rendering {
    jmp_buf escape;
    uintptr_t stack_end; /* 0 until it is needed. */
    size_t written;
    bool diagnosed;
};

static bool (*original_emit)(void *engine, void *second, void *third);

static inline struct rendering *current_rendering(void) {
    return thread_self ? thread_self->rendering : NULL;
}

static bool emit_unless_rendering(void *engine, void *second, void *third) {
    struct rendering *rendering = current_rendering();
    if (!rendering)
        return original_emit(engine, second, third);
    rendering->diagnosed = true;
    return false;
}

const char *const render_guard_symbols[RENDER_GUARD_SYMBOL_COUNT] = {MANGLED_EMIT,
                                                                     MANGLED_EMIT_CURRENT};

const char *render_guard_mute(const struct function_extent found[RENDER_GUARD_SYMBOL_COUNT]) {
    if (original_emit)
        return NULL;
    struct function_extent function = found[0].entry ? found[0] : found[1];
    if (!function.entry)
        return "this clang emits diagnostics in an unknown way";
    struct redirect redirect = {function, emit_unless_rendering, (void **)&original_emit};
    return companion_redirect(&redirect, 1);
}

COLD static void check_limits(struct rendering *rendering, uintptr_t stack) {
    if (!rendering->stack_end)
        rendering->stack_end = libc_own_stack().start;
    /* The printer's frames own nothing but their buffers, so it is safe to leave them. */
    if (rendering->written > MOST_BYTES_WRITTEN || stack - rendering->stack_end < STACK_MARGIN)
        _longjmp(rendering->escape, 1);
}

static inline void count_write(size_t size) {
    struct rendering *rendering = current_rendering();
    uintptr_t stack = (uintptr_t)&rendering;
    if (rendering && ((rendering->written += size) > MOST_BYTES_WRITTEN ||
                      (uintptr_t)rendering - stack > STACK_MARGIN))
        check_limits(rendering, stack);
}

/* Clang prints a name into a string, and each template argument first into a vector. */
static void write_to_string(void *stream, const char *bytes, size_t size) {
    count_write(size);
    LLVM_CALL(llvm_redirected, LLVM_WRITE_TO_STRING, write_to_string, stream, bytes, size);
}

static void write_to_vector(void *stream, const char *bytes, size_t size) {
    count_write(size);
    LLVM_CALL(llvm_redirected, LLVM_WRITE_TO_VECTOR, write_to_vector, stream, bytes, size);
}

const struct llvm_hook render_guard_hooks[] = {
    {LLVM_WRITE_TO_STRING, write_to_string}, {LLVM_WRITE_TO_VECTOR, write_to_vector}, {0}};

static enum render_outcome render_or_escape(struct rendering *rendering, struct cxx_closure closure,
                                            struct cxx_trace_metadata *result) {
    if (_setjmp(rendering->escape))
        return RENDER_ABANDONED;
    cxx_render(closure, result);
    return rendering->diagnosed ? RENDER_DIAGNOSED : RENDER_DONE;
}

enum render_outcome render_guarded(struct thread *thread, struct cxx_closure closure,
                                   struct cxx_trace_metadata *result) {
    KEEP_ERRNO;
    struct rendering rendering;
    rendering.stack_end = rendering.written = 0;
    rendering.diagnosed = false;
    struct rendering *outer = thread->rendering;
    thread->rendering = &rendering;
    enum render_outcome outcome = render_or_escape(&rendering, closure, result);
    thread->rendering = outer;
    return outcome;
}

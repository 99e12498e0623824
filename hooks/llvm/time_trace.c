#include "hooks/llvm/time_trace.h"

#include "hooks/llvm/details.h"
#include "hooks/llvm/ir.h"
#include "hooks/llvm/legacy_passes.h"
#include "hooks/llvm/scope_kinds.h"
#include "preload/includes.h"

#include "preload/thread.h"
#include <dlfcn.h>

typedef void *begin_with_text(struct text name, struct text detail);
typedef void *begin_with_closure(struct text name, struct cxx_closure detail);

/* A detail in either form; `closure.call` is NULL for text. */
struct detail {
    struct text text;
    struct cxx_closure closure;
};

static const struct llvm *attached;
static enum trace_reach attached_reach;
static bool expects_passes;

/* Callers only compare the profiler with null, except isTimeTraceVerbose, which reads a flag near
 * its end. This is several times its size, and never touched otherwise. */
LARGE static char stand_in_profiler[1 << 17];

/* Before 19 an include ends with the same bare call as any scope, and can do so while another is
 * open. The call comes from the one function that also begins includes. */
static void *(*enclosing_function)(void *address);
static void *include_callback;
static char bare_include;

static inline struct thread *recording_thread(const struct llvm *llvm) {
    struct thread *thread = llvm == attached ? thread_current() : NULL;
    return thread && (attached_reach != TRACE_INSIDE_LLVM || thread->llvm_depth) ? thread : NULL;
}

static inline bool has_entries(const struct llvm *llvm) {
    return llvm->entries[LLVM_TRACE_END_ENTRY] != NULL;
}

/* Stands in for the real profiler's entry, and differs from any by being odd. */
static inline void *make_token(const struct thread *thread) {
    uintptr_t serial = scope_work(thread) << 16 ^ thread->include_depth;
    return (void *)(serial << 1 | 1); // NOLINT(performance-no-int-to-ptr): never dereferenced
}

static void begin_bare_include(struct thread *thread, struct text path, void *caller) {
    if (!include_callback && enclosing_function)
        include_callback = enclosing_function(caller);
    /* Were this include's end mistaken, a scope would outlive what its closure refers to. */
    scope_render_all(thread);
    include_begin(thread, path, &bare_include);
}

static bool ends_bare_include(void *caller) {
    /* Finding a function's start is slow, and needless for a caller that is nowhere near. */
    return include_callback && (uintptr_t)caller - (uintptr_t)include_callback < 4096 &&
           enclosing_function(caller) == include_callback;
}

static enum category inherited_category(const struct scope *parent) {
    enum category outer = parent ? parent->node->category : CATEGORY_COMPILER;
    if (category_is_backend(outer) || attached_reach == TRACE_INSIDE_LLVM)
        return CATEGORY_BACKEND;
    if (attached_reach == TRACE_CLANG)
        return CATEGORY_FRONTEND;
    return outer == CATEGORY_WAIT ? CATEGORY_WAIT : CATEGORY_LINK;
}

/* LLVM's handler gives each pass and analysis its IR unit for a detail, and does not say which of
 * the two it is. */
static bool begin_handled_pass(struct thread *thread, struct text name, struct text detail) {
    const char *arguments = memchr(name.data, '<', name.size);
    size_t size = arguments ? (size_t)(arguments - name.data) : name.size;
    bool is_analysis =
        !(size >= 4 && memcmp(name.data + size - 4, "Pass", 4) == 0) &&
        (memmem(name.data, size, "Analysis", 8) || memmem(name.data, size, "Proxy", 5) ||
         (size >= 2 && memcmp(name.data + size - 2, "AA", 2) == 0));
    if (!scope_begin(thread, name, is_analysis ? CATEGORY_ANALYSIS : CATEGORY_PASS))
        return false;
    llvm_ir_describe_as(thread, detail);
    return true;
}

/* LLVM may report a pass that our own callback has just begun. */
static bool doubles_innermost(const struct scope *scope, struct text name) {
    return scope && !scope->token && text_equal(scope->node->name, name) &&
           (scope->node->category == CATEGORY_PASS || scope->node->category == CATEGORY_ANALYSIS);
}

static bool begin_scope(struct thread *thread, const struct scope_kind *kind, struct text name,
                        const struct detail *detail) {
    struct scope *parent = scope_innermost(thread);
    if (!kind && doubles_innermost(parent, name))
        return parent->doubled = true;
    if (!kind && expects_passes && detail->text.size && !thread->in_code_generator &&
        inherited_category(parent) == CATEGORY_BACKEND)
        return begin_handled_pass(thread, name, detail->text);
    if (kind && kind->role == ROLE_LEGACY_PASS)
        return legacy_begin_pass(thread, attached, detail->text, detail->closure);
    if (kind && kind->role == ROLE_LOAD_AST)
        details_before_loading_ast();

    struct scope *scope =
        scope_begin(thread, name, kind ? kind->category : inherited_category(parent));
    if (!scope)
        return false;
    if (kind && kind->role == ROLE_PLAIN)
        scope->node->meaning = kind;
    if (detail->closure.call)
        details_attach(thread, detail->closure, kind ? kind->timing : DETAIL_AT_ONCE);
    else if (kind && kind->role == ROLE_FUNCTION)
        scope_set_detail(thread, scope_set_function(thread, detail->text));
    else
        scope_add_detail(thread, detail->text);
    return true;
}

bool time_trace_begin_scope(struct thread *thread, struct text name, struct text detail) {
    return begin_scope(thread, scope_kind_of(name), name, &(struct detail){.text = detail});
}

/* Returns what the host is to pass to the matching end. */
NOINLINE static void *begin(const struct llvm *llvm, void *entry, struct text name,
                            const struct detail *detail, void *caller) {
    struct thread *thread = recording_thread(llvm);
    if (!thread)
        return entry;
    void *token = entry && has_entries(llvm) ? entry : make_token(thread);
    const struct scope_kind *kind = scope_kind_of(name);
    if (kind && kind->role == ROLE_FRAGILE && !entry && has_entries(llvm))
        return NULL;
    if (kind && kind->role == ROLE_INCLUDE) {
        if (has_entries(llvm))
            include_begin(thread, detail->text, token);
        else
            begin_bare_include(thread, detail->text, caller);
    } else if (begin_scope(thread, kind, name, detail)) {
        scope_innermost(thread)->token = token;
    }
    return token;
}

static inline void *begin_text(const struct llvm *llvm, enum llvm_symbol symbol, struct text name,
                               struct text detail, void *caller) {
    if (!llvm)
        return NULL;
    void *entry = LLVM_CALL(llvm, symbol, begin_with_text, name, detail);
    return begin(llvm, entry, name, &(struct detail){.text = detail}, caller);
}

/* Nearly all scopes take one of these two ways. They are apart from their caller, and it only jumps
 * to them, so that few registers are saved around each call. As in `begin`, the token is made
 * first, or an include just inside would get the same. */
NOINLINE static void *begin_known_pass(struct thread *thread, struct node *node) {
    void *token = make_token(thread);
    struct scope *scope = legacy_begin_known_pass(thread, node);
    return scope ? scope->token = token : token;
}

NOINLINE static void *begin_known(struct thread *thread, struct node *node,
                                  struct cxx_closure detail) {
    void *token = make_token(thread);
    struct scope *scope = scope_begin_node(thread, node);
    if (scope) {
        scope->token = token;
        details_attach(thread, detail, ((const struct scope_kind *)node->meaning)->timing);
    }
    return token;
}

NOINLINE static void *begin_any_closure(const struct llvm *llvm, void *entry, struct text name,
                                        struct cxx_closure detail) {
    return begin(llvm, entry, name, &(struct detail){.closure = detail}, NULL);
}

HOT void *begin_closure(const struct llvm *llvm, enum llvm_symbol symbol, struct text name,
                        struct cxx_closure detail) {
    if (!llvm)
        return NULL;
    void *entry = LLVM_CALL(llvm, symbol, begin_with_closure, name, detail);
    struct thread *thread = entry ? NULL : recording_thread(llvm);
    if (thread && text_equal(name, TEXT(SCOPE_LEGACY_PASS))) {
        struct node *node = legacy_recall_pass(thread, detail);
        if (node)
            return begin_known_pass(thread, node);
    } else if (thread) {
        struct node *node = names_recall(thread, thread->innermost->node, name.data);
        if (node && node->name.size == name.size && node->meaning)
            return begin_known(thread, node, detail);
    }
    return begin_any_closure(llvm, entry, name, detail);
}

static void end_scope(struct thread *thread, uint32_t depth) {
    struct scope *scope = &thread->scopes[depth];
    if (scope->doubled) {
        scope->doubled = false;
        scope->token = NULL;
    } else {
        scope_end_at(thread, depth);
    }
}

static void end_innermost(const struct llvm *llvm, void *caller) {
    if (!llvm)
        return;
    struct thread *thread = recording_thread(llvm);
    if (thread && !(ends_bare_include(caller) && include_end(thread, &bare_include))) {
        /* A plugin may have left scopes of its own open. */
        uint32_t depth = thread->depth;
        while (depth > 0 && thread->scopes[depth - 1].node->category == CATEGORY_USER)
            depth--;
        if (depth > 0 && thread->scopes[depth - 1].token)
            end_scope(thread, depth - 1);
        else
            scope_count_mismatch(thread);
    }
    LLVM_CALL(llvm, LLVM_TRACE_END, void(void));
}

NOINLINE static void end_any_entry(const struct llvm *llvm, void *token) {
    if (!llvm)
        return;
    struct thread *thread = token ? recording_thread(llvm) : NULL;
    if (thread && !include_end(thread, token)) {
        uint32_t depth = thread->depth;
        while (depth > 0 && thread->scopes[depth - 1].token != token)
            depth--;
        if (depth > 0)
            end_scope(thread, depth - 1);
        else
            scope_count_mismatch(thread);
    }
    if (!((uintptr_t)token & 1))
        LLVM_CALL(llvm, LLVM_TRACE_END_ENTRY, void(void *), token);
}

static inline void end_entry(const struct llvm *llvm, void *token) {
    struct thread *thread = (uintptr_t)token & 1 && llvm ? recording_thread(llvm) : NULL;
    if (thread && thread->innermost->token == token && !thread->innermost->doubled)
        scope_end(thread);
    else
        end_any_entry(llvm, token);
}

static void *instance(const struct llvm *llvm) {
    if (!llvm)
        return NULL;
    void *real = LLVM_CALL(llvm, LLVM_TRACE_INSTANCE, void *(void));
    return real || !recording_thread(llvm) ? real : stand_in_profiler;
}

/* A closure that hears yes adds where its template is defined. */
static bool interposed_verbose(void) {
    if (thread_self && thread_self->rendering)
        return details_want_locations();
    const struct llvm *llvm = llvm_for(CALLER, LLVM_TRACE_VERBOSE);
    return llvm && LLVM_CALL(llvm, LLVM_TRACE_VERBOSE, bool(void));
}
LLVM_INTERPOSE(TRACE_VERBOSE, interposed_verbose);

/* Each function has two ways in: interposed for other libraries, redirected for LLVM itself. */
#define HOOK(symbol, type, parameters, body)                       \
    static type interposed_##symbol parameters {                   \
        const struct llvm *llvm = llvm_for(CALLER, LLVM_##symbol); \
        body;                                                      \
    }                                                              \
    LLVM_INTERPOSE(symbol, interposed_##symbol);                   \
    static type redirected_##symbol parameters {                   \
        const struct llvm *llvm = llvm_redirected;                 \
        body;                                                      \
    }

// clang-format off
HOOK(TRACE_INSTANCE, void *, (void), return instance(llvm))
HOOK(TRACE_BEGIN_TEXT, void *, (struct text name, struct text detail),
     return begin_text(llvm, LLVM_TRACE_BEGIN_TEXT, name, detail, CALLER))
HOOK(TRACE_BEGIN_ASYNC, void *, (struct text name, struct text detail),
     return begin_text(llvm, LLVM_TRACE_BEGIN_ASYNC, name, detail, CALLER))
HOOK(TRACE_BEGIN_STRING, void *, (struct text name, struct cxx_closure detail),
     return begin_closure(llvm, LLVM_TRACE_BEGIN_STRING, name, detail))
HOOK(TRACE_BEGIN_METADATA, void *, (struct text name, struct cxx_closure detail),
     return begin_closure(llvm, LLVM_TRACE_BEGIN_METADATA, name, detail))
HOOK(TRACE_END, void, (void), end_innermost(llvm, CALLER))
HOOK(TRACE_END_ENTRY, void, (void *token), end_entry(llvm, token))
// clang-format on

static bool redirected_verbose(void) {
    return thread_self && thread_self->rendering
               ? details_want_locations()
               : LLVM_CALL(llvm_redirected, LLVM_TRACE_VERBOSE, bool(void));
}

const struct llvm_hook time_trace_static_hooks[] = {{LLVM_TRACE_VERBOSE, redirected_verbose}, {0}};

const struct llvm_hook time_trace_hooks[] = {
    {LLVM_TRACE_INSTANCE, redirected_TRACE_INSTANCE},
    {LLVM_TRACE_BEGIN_TEXT, redirected_TRACE_BEGIN_TEXT},
    {LLVM_TRACE_BEGIN_ASYNC, redirected_TRACE_BEGIN_ASYNC},
    {LLVM_TRACE_BEGIN_STRING, redirected_TRACE_BEGIN_STRING},
    {LLVM_TRACE_BEGIN_METADATA, redirected_TRACE_BEGIN_METADATA},
    {LLVM_TRACE_END, redirected_TRACE_END},
    {LLVM_TRACE_END_ENTRY, redirected_TRACE_END_ENTRY},
    {0},
};

const char *time_trace_attach(const struct llvm *llvm, enum trace_reach reach) {
    if (!llvm->is_known)
        return LLVM_IS_UNKNOWN;
    /* With another standard library we would see some scopes end that we never saw begin. */
    if (!llvm->entries[LLVM_TRACE_BEGIN_STRING] || !llvm->operator_delete)
        return "this LLVM was not built with libstdc++";
    if (!has_entries(llvm))
        enclosing_function = symbols_find(RTLD_DEFAULT, "_Unwind_FindEnclosingFunction");
    attached = llvm;
    attached_reach = reach;
    return NULL;
}

enum trace_reach time_trace_reach(void) {
    return attached_reach;
}

void time_trace_set_reach(enum trace_reach reach) {
    attached_reach = reach;
}

void time_trace_expect_passes(void) {
    __atomic_store_n(&expects_passes, true, __ATOMIC_RELAXED);
}

#include "hooks/rustc/macros.h"

#include "hooks/rustc/spans.h"
#include "preload/list.h"
#include "preload/thread.h"
#include "preload/watched.h"

#define RESOLVER(method) "<rustc_resolve::Resolver as rustc_expand::base::ResolverExpand>::" method

/* The resolver is called through a table, and a vector never grows inline, so every build calls
 * these. */
const char *const rustc_macro_functions[RUSTC_MACRO_WATCH_COUNT] = {
    RESOLVER("resolve_macro_invocation"),
    RESOLVER("resolve_imports"),
    RESOLVER("visit_ast_fragment_with_placeholders"),
    "<alloc::raw_vec::RawVec<core::option::Option<rustc_span::hygiene::ExpnData>>>::grow_one",
};

/* One thread expands a crate. */
static const struct rust_vector *expansions;
static uint32_t open_call; /* The number of its expansion. */
static struct string *open_macro;
static uint64_t open_since_ns; /* The macro's total as the call was named. */
static LIST_OF(void *) macros; /* By expansion. */

static bool is_in(const struct thread *thread, struct text name) {
    return thread->depth && text_equal(thread->innermost->node->name, name);
}

static void begin_call(struct thread *thread, uint32_t expansion) {
    open_call = expansion;
    open_macro = NULL;
    watched_begin_loosely(thread, TEXT(SCOPE_MACRO), CATEGORY_FRONTEND);
}

static const struct expansion *open_expansion(void) {
    size_t size = sizeof(struct expansion) - (rustc_minor <= 86 ? sizeof(uint64_t) : 0);
    return (const void *)(expansions->data + open_call * size);
}

/* A macro calls its helpers by their paths, and those count as part of it. */
void rustc_macros_name_open(struct thread *thread) {
    if (!is_in(thread, TEXT(SCOPE_MACRO)) || open_macro || !expansions ||
        open_call >= expansions->size || open_expansion()->parent_crate >= NICHE ||
        !rustc_calls_are_on())
        return;
    KEEP_ERRNO;
    const struct expansion *expansion = open_expansion();
    char name[LONGEST_RUST_NAME];
    bool has_path;
    if (expansion->parent_crate != LOCAL_CRATE || expansion->parent >= open_call) {
        rustc_calls_give_up();
        return;
    }
    if (!rustc_spans_name_macro(expansion, name, &has_path))
        return;
    bool is_helper = has_path && expansion->parent < macros.count &&
                     macros.items[expansion->parent] && !rust_span_is_written(expansion->call_site);
    open_macro = is_helper ? macros.items[expansion->parent]
                           : names_totalled(thread, text_of(name), RECORD_MACRO);
    for (size_t count = SIZE_MAX; macros.count <= open_call && macros.count != count;) {
        count = macros.count;
        LIST_PUSH(thread, &macros, NULL);
    }
    if (!open_macro || macros.count <= open_call)
        return;
    open_macro->function->calls += !is_helper;
    open_since_ns = open_macro->function->total_ns;
    scope_innermost(thread)->function = macros.items[open_call] = open_macro;
    scope_set_detail(thread, open_macro);
}

/* A macro's place is its first call, or one that took twice as long as any before. */
static void end_call(struct thread *thread) {
    if (!open_macro)
        return;
    KEEP_ERRNO;
    uint64_t ns = open_macro->function->total_ns - open_since_ns + 1;
    if (ns > 2 * open_macro->longest_ns) {
        struct rust_place place;
        open_macro->longest_ns = ns;
        rustc_spans_locate(rustc_calls.call_site_of(open_expansion()->call_site), true, &place);
        rustc_spans_describe(thread, open_macro, &place, NULL, NULL);
    }
    open_macro = NULL;
}

/* The arguments are `self`, the call, and its expansion; or that of the call which asks for it
 * eagerly, as `concat!` does. A name that cannot be resolved yet is tried again later. */
static bool on_resolve(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    struct thread *thread = thread_current();
    if (thread && is_in(thread, TEXT(SCOPE_MACRO)) && (uint32_t)arguments[2] != open_call)
        scope_cancel(thread);
    if (thread && is_in(thread, TEXT(SCOPE_EXPAND_CRATE)))
        begin_call(thread, (uint32_t)arguments[2]);
    return false;
}

static bool on_imports(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    (void)arguments;
    struct thread *thread = thread_current();
    if (thread && is_in(thread, TEXT(SCOPE_MACRO)))
        scope_cancel(thread);
    return false;
}

/* The arguments are `self` and the expansion, which is 0 for the crate's own text. */
static bool on_result(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    struct thread *thread = thread_current();
    uint32_t expansion = (uint32_t)arguments[1];
    if (thread && expansion && is_in(thread, TEXT(SCOPE_EXPAND_CRATE)))
        begin_call(thread, expansion);
    if (!thread || !is_in(thread, TEXT(SCOPE_MACRO)))
        return false;
    open_call = expansion;
    rustc_macros_name_open(thread);
    watched_adopt(thread, end_call);
    return true;
}

/* The table of expansions first grows for the prelude, while it holds only the crate's own text.
 * The linker may have merged this function with that of another vector. */
static bool on_growth(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    const struct rust_vector *vector =
        (const void *)arguments[0]; // NOLINT(performance-no-int-to-ptr)
    if (expansions || vector->capacity != 1)
        return false;
    const struct expansion *root = (const struct expansion *)vector->data;
    if (!root->parent_crate && !root->parent && !root->definition && root->module[0] >= NICHE &&
        !(uint8_t)root->kind && !root->call_site)
        expansions = vector;
    return false;
}

size_t rustc_macros_prepare(const struct function_extent found[RUSTC_MACRO_WATCH_COUNT],
                            struct watch **watches) {
    static struct watch all[RUSTC_MACRO_WATCH_COUNT] = {
        {.enter = on_resolve}, {.enter = on_imports}, {.enter = on_result}, {.enter = on_growth}};
    for (size_t i = 0; i < RUSTC_MACRO_WATCH_COUNT && rustc_calls_are_on(); i++) {
        if (!found[i].entry) {
            unit_note("macros are not named: this rustc has no symbol for their calls");
            return 0;
        }
        all[i].function = found[i];
        watches[i] = &all[i];
    }
    return rustc_calls_are_on() ? RUSTC_MACRO_WATCH_COUNT : 0;
}

#include "hooks/rustc/items.h"

#include "hooks/rustc/impls.h"
#include "preload/companion.h"
#include "preload/watched.h"

#include "preload/thread.h"
#include <stdio.h>

/* The largest crates have a few million. */
#define MOST_ITEMS (1U << 26)
#define MOST_CRATES 4096
/* An impl is found by going back from a member, which a macro may have put far behind it. */
#define MOST_STEPS_BACK (1U << 21)
#define IMPL "::{impl#"

/* rustc_middle::ty::Instance */
struct instance {
    uint32_t kind;
    uint32_t index;
    uint32_t crate;
};

struct constant_key {
    uintptr_t typing_environment[3];
    struct instance instance;
};

static const char *crate_name;
static bool links_instances;
static uintptr_t context; /* Every query of a compile has the same. */
static uint32_t steps_back;
LARGE static bool is_standard[MOST_CRATES];

void rustc_items_start(const char *crate, bool wants_instances) {
    crate_name = crate;
    links_instances = wants_instances;
}

static uintptr_t known_context(void) {
    return __atomic_load_n(&context, __ATOMIC_RELAXED);
}

/* A closure or an array's length counts as part of the item that it is in. */
static bool cut_inner_parts(char *path) {
    size_t size = strlen(path);
    for (int i = 0; i < 2; i++) {
        char *part = strstr(path, i ? "::{constant#" : "::{closure#");
        if (part)
            *part = '\0';
    }
    return strlen(path) < size;
}

/* Fails if the path has not `depth` components, unless that is 0. */
static bool print_local(uint32_t index, size_t depth, char name[LONGEST_RUST_NAME]) {
    struct def_path path = {0};
    struct rust_vector text = {0};
    char rest[LONGEST_RUST_NAME];
    ASK_HOST;
    rustc_calls.path_of(&path, known_context(), index, LOCAL_CRATE);
    bool is_wanted = path.components.size <= path.components.capacity &&
                     (!depth || path.components.size == depth);
    if (is_wanted)
        rustc_calls.print_path(&text, &path);
    if (!rust_vector_free(&path.components) || !is_wanted || !rust_string_take(&text, rest))
        return false;
    if (rest[0] && rest[0] != ':') {
        rustc_calls_give_up();
        return false;
    }
    return snprintf(name, LONGEST_RUST_NAME, "%s%s", crate_name, rest) > 0;
}

/* rustc prints `crate[hash]::path`. */
static bool print_foreign(uint32_t index, uint32_t crate, char name[LONGEST_RUST_NAME]) {
    struct rust_vector text = {0};
    ASK_HOST;
    rustc_calls.print_foreign(&text, known_context(), index, crate);
    char *hash = rust_string_take(&text, name) ? strchr(name, '[') : NULL;
    const char *end = hash ? strchr(hash, ']') : NULL;
    if (end)
        memmove(hash, end + 1, strlen(end + 1) + 1);
    cut_inner_parts(name);
    return end != NULL;
}

static void describe(struct thread *thread, const struct string *item, uint32_t index,
                     bool is_impl) {
    ASK_HOST;
    rust_span span = rustc_calls.span_of(known_context(), index);
    rust_span call_site = rustc_calls.call_site_of(span);
    char macro[LONGEST_RUST_NAME];
    struct expansion expansion[2]; /* With room to spare. */
    if (call_site != span)
        rustc_calls.expansion_of(expansion, span);
    bool is_generated = call_site != span && rustc_spans_name_macro(expansion, macro, &(bool){0});
    struct rust_place place;
    char name[LONGEST_IMPL_NAME];
    rustc_spans_locate(call_site, call_site != span, &place);
    bool is_named = is_impl && rustc_impls_name(&place, is_generated ? macro : NULL, name);
    rustc_spans_describe(thread, item, &place, is_generated ? macro : NULL, is_named ? name : NULL);
}

static size_t depth_of(struct text path) {
    size_t colons = 0;
    for (size_t i = 0; i < path.size; i++)
        colons += path.data[i] == ':';
    return colons / 2;
}

/* The item, described if it is new. */
static struct string *meet(struct thread *thread, struct text path, uint32_t index,
                           bool is_inside) {
    struct string *item = names_string(thread, path);
    if (!item || item->function)
        return item;
    item = names_totalled(thread, path, RECORD_ITEM);
    char found[LONGEST_RUST_NAME];
    /* Without a symbol table, there is no way to an item's span. */
    bool can_describe = item && rustc_calls.span_of;
    while (can_describe && is_inside &&
           !(print_local(index, depth_of(path), found) && text_equal(text_of(found), path)))
        can_describe = index-- > 1 && rustc_calls_are_on() &&
                       __atomic_add_fetch(&steps_back, 1, __ATOMIC_RELAXED) < MOST_STEPS_BACK;
    const char *last = memrchr(path.data, ':', path.size);
    if (can_describe)
        describe(thread, item, index, last && strncmp(last - 1, IMPL, strlen(IMPL)) == 0);
    return item;
}

static struct string *make_name(struct thread *thread, uint32_t index) {
    KEEP_ERRNO;
    char path[LONGEST_RUST_NAME];
    if (!print_local(index, 0, path))
        return NULL;
    bool is_inside = cut_inner_parts(path);
    for (const char *at = path; (at = strstr(at, IMPL)) && (at = strstr(at, "}::"));)
        meet(thread, (struct text){path, (size_t)(++at - path)}, index, true);
    return meet(thread, text_of(path), index, is_inside);
}

static bool make_room(struct thread *thread, uint32_t index) {
    size_t old = thread->item_capacity;
    if (index < old)
        return true;
    size_t capacity = 2 * (size_t)index + 256;
    struct string **items = thread_allocate(thread, thread->items, capacity * sizeof(void *));
    if (!items)
        return false;
    memset(items + old, 0, (capacity - old) * sizeof(void *));
    thread->items = items;
    thread->item_capacity = capacity;
    return true;
}

static struct string *local_item(struct thread *thread, uint32_t index) {
    if (index >= MOST_ITEMS) {
        rustc_calls_give_up();
        return NULL;
    }
    if (!make_room(thread, index))
        return NULL;
    if (!thread->items[index])
        thread->items[index] = make_name(thread, index);
    return thread->items[index];
}

/* What follows the context, which may itself follow the address of a result; or NULL. */
static const uintptr_t *key_in(enum rust_key key, const uintptr_t *arguments) {
    if (key == KEY_NONE || !rustc_calls_are_on())
        return NULL;
    uintptr_t first = 0;
    if (key <= KEY_LOCAL &&
        !__atomic_compare_exchange_n(&context, &first, arguments[0], false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED) &&
        first != arguments[0] && first != arguments[1])
        rustc_calls_give_up();
    if (!known_context() || key == KEY_CONTEXT)
        return NULL;
    return arguments[0] == known_context()   ? arguments + 1
           : arguments[1] == known_context() ? arguments + 2
                                             : NULL;
}

bool rustc_items_is_foreign(enum rust_key key, const uintptr_t *arguments) {
    const uintptr_t *words = key == KEY_ANY_CRATE ? key_in(key, arguments) : NULL;
    return words && (uint32_t)words[1] != LOCAL_CRATE;
}

/* As against a shim. The tag is a byte of its own up to 1.87. */
static bool is_item(const struct instance *instance) {
    return rustc_minor <= 87 ? (uint8_t)instance->kind == 0 : instance->kind == NICHE;
}

static bool is_local(const struct instance *instance) {
    return is_item(instance) && instance->crate == LOCAL_CRATE &&
           (!rustc_calls.span_of || rustc_calls.span_of(known_context(), instance->index));
}

static struct string *item_of(struct thread *thread, enum rust_key key, const uintptr_t *words) {
    if (key == KEY_CONSTANT) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it came in a register
        const struct instance *instance = &((const struct constant_key *)words[0])->instance;
        return is_local(instance) ? local_item(thread, instance->index) : NULL;
    }
    if (key != KEY_TRAIT || (uint32_t)words[1] == LOCAL_CRATE)
        return local_item(thread, (uint32_t)words[0]);
    KEEP_ERRNO;
    char path[LONGEST_RUST_NAME];
    return (uint32_t)words[1] < MOST_CRATES &&
                   print_foreign((uint32_t)words[0], (uint32_t)words[1], path)
               ? names_totalled(thread, text_of(path), RECORD_ITEM)
               : NULL;
}

void rustc_items_name(struct thread *thread, enum rust_key key, const uintptr_t *arguments) {
    const uintptr_t *words = key_in(key, arguments);
    struct string *item = words ? item_of(thread, key, words) : NULL;
    if (item)
        scope_innermost(thread)->function = item;
    scope_set_detail(thread, scope_innermost(thread)->function);
}

bool rustc_items_trait_in(const uintptr_t *arguments, uint64_t *id) {
    const uintptr_t *words = key_in(KEY_TRAIT, arguments);
    *id = words ? (uint64_t)(uint32_t)words[1] << 32 | (uint32_t)words[0] : 0;
    return words != NULL;
}

const struct string *rustc_items_name_trait(struct thread *thread, uint64_t id) {
    return rustc_calls_are_on()
               ? item_of(thread, KEY_TRAIT, (uintptr_t[]){(uint32_t)id, (uint32_t)(id >> 32)})
               : NULL;
}

/* Most instances are the standard library's, and need no printing. */
static struct string *foreign_item(struct thread *thread, const struct instance *instance) {
    KEEP_ERRNO;
    char path[LONGEST_RUST_NAME];
    if (!is_item(instance) || instance->crate == LOCAL_CRATE || instance->crate >= MOST_CRATES ||
        is_standard[instance->crate] || !print_foreign(instance->index, instance->crate, path))
        return NULL;
    struct text crate = {path, strcspn(path, ":")};
    is_standard[instance->crate] = text_equal(crate, TEXT("core")) ||
                                   text_equal(crate, TEXT("alloc")) ||
                                   text_equal(crate, TEXT("std"));
    return is_standard[instance->crate] ? NULL : names_string(thread, text_of(path));
}

static void link_instance(const struct instance *instance, struct text text) {
    struct thread *thread = thread_current();
    if (!thread || !rustc_calls_are_on() || !known_context() || text.size >= MOST_ITEMS)
        return;
    const struct string *item =
        is_local(instance) ? local_item(thread, instance->index) : foreign_item(thread, instance);
    const struct string *symbol = item ? names_string(thread, text) : NULL;
    if (symbol)
        thread_append(thread, RECORD_INSTANCE,
                      &(struct link_record){0, item->number, symbol->number},
                      sizeof(struct link_record), TEXT(""), 0);
}

/* The arguments are `self`, the instance, its linkage and visibility, and the symbol. */
static bool on_predefine(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    const void *pointers[5];
    memcpy(pointers, arguments, sizeof pointers);
    link_instance(pointers[1], (struct text){pointers[4], arguments[5]});
    return false;
}

static struct text (*make_symbol)(uintptr_t context, const struct instance *instance);

static struct text on_make_symbol(uintptr_t own_context, const struct instance *instance) {
    struct instance copy = *instance;
    struct text symbol = make_symbol(own_context, instance);
    if (own_context == known_context())
        link_instance(&copy, symbol);
    return symbol;
}

#define PREDEFINE(type)                                                              \
    "<rustc_codegen_llvm::context::" type " as rustc_codegen_ssa::traits::declare::" \
    "PreDefineCodegenMethods>::predefine_fn"

const char *const rustc_instance_functions[RUSTC_INSTANCE_FUNCTION_COUNT] = {
    PREDEFINE("CodegenCx"), PREDEFINE("GenericCx<rustc_codegen_llvm::context::FullCx>"),
    "rustc_symbol_mangling::symbol_name_provider"};

/* Some builds have `predefine_fn` inlined, and a symbol that is in the cache is not made again. */
void rustc_items_attach(const struct function_extent found[RUSTC_INSTANCE_FUNCTION_COUNT]) {
    static struct watch predefiner = {.enter = on_predefine};
    if (!links_instances || !rustc_calls_are_on())
        return;
    predefiner.function = found[found[1].entry != NULL];
    if (predefiner.function.entry)
        watched_attach(&(struct watch *){&predefiner}, 1);
    if (found[2].entry)
        companion_redirect(&(struct redirect){found[2], on_make_symbol, (void **)&make_symbol}, 1);
}

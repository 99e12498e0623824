#include "hooks/rustc/items.h"

#include <stdio.h>
#include <stdlib.h>

#define LOCAL_CRATE 0
/* The largest crates have a few million. */
#define MOST_ITEMS (1U << 26)
#define LONGEST_PATH 4096

/* Vec and String, whose memory is from malloc. */
struct rust_vector {
    size_t capacity;
    char *data;
    size_t size;
};

/* rustc_hir::definitions::DefPath */
struct def_path {
    struct rust_vector components;
    uint64_t crate_and_spare[5];
};

const char *const rustc_item_functions[RUSTC_ITEM_FUNCTION_COUNT] = {
    "<rustc_middle::ty::context::TyCtxt>::def_path",
    "<rustc_hir::definitions::DefPath>::to_string_no_crate_verbose",
};

/* Neither runs a query, so the incremental cache does not see them. The prettier def_path_str
 * would. Printing may intern a symbol, by whose number rustc orders nothing. Both return their
 * result through a first argument. */
static void (*get_path)(struct def_path *result, uintptr_t context, uint32_t index, uint32_t crate);
static void (*print_path)(struct rust_vector *result, const struct def_path *path);
static const char *crate_name;
static bool is_on;
static uintptr_t first_context;

void rustc_items_start(const struct function_extent functions[RUSTC_ITEM_FUNCTION_COUNT],
                       const char *crate, unsigned minor) {
    get_path = functions[0].entry;
    print_path = functions[1].entry;
    crate_name = crate;
    if (minor > RUSTC_NEWEST_CHECKED)
        unit_note("items are not named: rustc 1.%u is newer than this ccprof, which knows the "
                  "calling convention of 1.%u to 1.%u",
                  minor, RUSTC_OLDEST_CHECKED, RUSTC_NEWEST_CHECKED);
    else if (minor < RUSTC_OLDEST_CHECKED)
        unit_note(
            "items are not named: ccprof knows the calling convention of rustc 1.%u to 1.%u only",
            RUSTC_OLDEST_CHECKED, RUSTC_NEWEST_CHECKED);
    else if (!get_path || !print_path)
        unit_note("items are not named: this rustc lacks the functions that print them");
    else
        is_on = true;
}

static bool names_items(void) {
    return __atomic_load_n(&is_on, __ATOMIC_RELAXED);
}

static struct string *give_up(void) {
    __atomic_store_n(&is_on, false, __ATOMIC_RELAXED);
    unit_note("items are not named: this rustc passes or prints them in an unknown way");
    return NULL;
}

static bool is_sound(const struct rust_vector *vector) {
    return vector->size <= vector->capacity && vector->capacity < MOST_ITEMS &&
           (vector->capacity == 0 || (uintptr_t)vector->data >= MOST_ITEMS / 1024);
}

/* A closure or an array's length counts as part of the item that it is in. */
static size_t without_inner_parts(const char *path, size_t size) {
    static const struct text parts[] = {{"::{closure#", 11}, {"::{constant#", 12}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *part = memmem(path, size, parts[i].data, parts[i].size);
        size = part ? (size_t)(part - path) : size;
    }
    return size;
}

static struct string *make_name(struct thread *thread, uintptr_t context, uint32_t index) {
    KEEP_ERRNO;
    struct def_path path = {0};
    struct rust_vector text = {0};
    get_path(&path, context, index, LOCAL_CRATE);
    if (!is_sound(&path.components))
        return give_up();
    print_path(&text, &path);
    if (!is_sound(&text) || (text.size && text.data[0] != ':'))
        return give_up();
    char name[LONGEST_PATH];
    snprintf(name, sizeof name, "%s%.*s", crate_name,
             (int)without_inner_parts(text.data, text.size), text.data);
    if (path.components.capacity)
        free(path.components.data);
    if (text.capacity)
        free(text.data);
    return names_totalled(thread, text_of(name), RECORD_ITEM);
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

bool rustc_items_is_foreign(const uintptr_t *arguments) {
    return names_items() && (uint32_t)arguments[2] != LOCAL_CRATE;
}

void rustc_items_name(struct thread *thread, const uintptr_t *arguments) {
    if (!names_items())
        return;
    /* Every query of a compile has the same context. */
    uintptr_t context = 0;
    uint32_t index = (uint32_t)arguments[1];
    if (index >= MOST_ITEMS ||
        (!__atomic_compare_exchange_n(&first_context, &context, arguments[0], false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
         context != arguments[0])) {
        give_up();
        return;
    }
    if (!make_room(thread, index))
        return;
    if (!thread->items[index])
        thread->items[index] = make_name(thread, arguments[0], index);
    scope_innermost(thread)->function = thread->items[index];
    scope_set_detail(thread, thread->items[index]);
}

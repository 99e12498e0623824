#include "hooks/llvm/pass_callbacks.h"

#define INLINE_CAPACITY 4

/* llvm::unique_function. `table` points at the function to call, and has tags in its low bits. */
struct unique_function {
    void *storage[3];
    const char *table;
};
enum {
    TAG_INLINE = 2,
    TAG_NONTRIVIAL = 4,
    TAG_MASK = 7
};

/* llvm::SmallVector<unique_function, 4> */
struct callback_list {
    struct unique_function *items;
    uint32_t size;
    uint32_t capacity;
    struct unique_function inline_items[INLINE_CAPACITY];
};

/* The object opens with a row of those. */
enum {
    SHOULD_RUN,
    BEFORE_SKIPPED_PASS,
    BEFORE_PASS,
    AFTER_PASS,
    AFTER_INVALIDATION,
    BEFORE_ANALYSIS,
    AFTER_ANALYSIS,
    LIST_COUNT
};

static unsigned tags_of(const struct unique_function *function) {
    return (uintptr_t)function->table & TAG_MASK;
}

/* LLVM always registers a small lambda first, for optnone. It must read as one. */
static bool has_known_layout(const struct callback_list *lists, const struct llvm *llvm) {
    for (size_t i = 0; i < LIST_COUNT; i++) {
        bool is_inline = lists[i].items == lists[i].inline_items;
        if (!lists[i].items || lists[i].size > lists[i].capacity ||
            (is_inline ? lists[i].capacity != INLINE_CAPACITY
                       : lists[i].size <= INLINE_CAPACITY || lists[i].capacity > 64))
            return false;
    }
    const void *registrar = llvm->entries[LLVM_REGISTER_WITH_MODULE];
    struct loaded_file file;
    if (lists[SHOULD_RUN].size == 0 ||
        !symbols_file_at(registrar ? registrar : llvm->entries[LLVM_REGISTER_WITH_FUNCTION], &file))
        return false;
    const struct unique_function *sample = &lists[SHOULD_RUN].items[0];
    /* Some builds of 19 put it on the heap, and keep its address, size and alignment. */
    bool is_on_heap = tags_of(sample) == 0 && (uintptr_t)sample->storage[2] == sizeof(void *);
    const void *const *table = (const void *)(sample->table - tags_of(sample));
    return (tags_of(sample) == TAG_INLINE || is_on_heap) && symbols_file_holds(&file, table) &&
           symbols_file_holds(&file, *table);
}

/* Growing a list, or moving a callback that has a constructor, would take LLVM's own code. */
static bool has_room(const struct callback_list *list) {
    for (uint32_t i = 0; i < list->size; i++) {
        if (tags_of(&list->items[i]) == (TAG_INLINE | TAG_NONTRIVIAL))
            return false;
    }
    return list->size < list->capacity;
}

static void insert(struct callback_list *list, uint32_t index, pass_callback *const *table,
                   void *context) {
    memmove(&list->items[index + 1], &list->items[index],
            (list->size++ - index) * sizeof *list->items);
    list->items[index] = (struct unique_function){{context}, (const char *)table + TAG_INLINE};
}

const char *pass_callbacks_add(void *instrumentation, const struct llvm *llvm,
                               const struct pass_callbacks *callbacks, void *context) {
    struct callback_list *lists = instrumentation;
    if (!has_known_layout(lists, llvm))
        return "this LLVM keeps its pass callbacks in an unknown layout";
    for (size_t i = BEFORE_PASS; i < LIST_COUNT; i++) {
        if (!has_room(&lists[i]))
            return "the host's own instrumentation left no room for callbacks";
    }
    insert(&lists[BEFORE_PASS], 0, &callbacks->before_pass, context);
    insert(&lists[BEFORE_ANALYSIS], 0, &callbacks->before_analysis, context);
    insert(&lists[AFTER_PASS], lists[AFTER_PASS].size, &callbacks->after_pass, context);
    insert(&lists[AFTER_INVALIDATION], lists[AFTER_INVALIDATION].size,
           &callbacks->after_invalidation, context);
    insert(&lists[AFTER_ANALYSIS], lists[AFTER_ANALYSIS].size, &callbacks->after_analysis, context);
    return NULL;
}

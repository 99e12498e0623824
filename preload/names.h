/* A thread's strings, and the totals that are keyed by them. Each is written to the unit's file
 * once. These return NULL if recording has had to stop. */
#ifndef CCPROF_NAMES_H
#define CCPROF_NAMES_H

#include "preload/thread_state.h"

struct string {
    struct table_entry entry;
    struct text text; /* In the file. */
    uint32_t number;
    bool is_resolved;                 /* It needs no RECORD_REAL_PATH, or has one. */
    bool is_input;                    /* It has a RECORD_INPUT. */
    struct function_record *function; /* Made when the string first names a function. */
    uint32_t ir_size;                 /* For ir_sizes.h: the latest. */
    uint64_t longest_ns;              /* For hooks: of a macro's calls. */
};

struct node {
    struct table_entry entry;
    struct node *parent;

    struct text name;
    enum category category;
    uint32_t depth;
    uint32_t number;
    struct node_record *record;
    const void *meaning; /* For hooks. */
};

struct string *names_string(struct thread *thread, struct text text);

/* A C++ name, which a NUL follows, without the source text of its string literals. The result lasts
 * until the next call. */
struct text names_hide_literals(struct thread *thread, struct text name);

/* The string `name`, with its `function` totals in a RECORD_FUNCTION or a RECORD_ITEM. */
struct string *names_totalled(struct thread *thread, struct text name, enum record_type type);

/* The totals of the scopes called `name` under `parent`, which is NULL at the top. If the name is a
 * constant, names_recall will know its address. */
struct node *names_node(struct thread *thread, struct node *parent, struct text name,
                        enum category category);

static inline struct shortcut *names_shortcut(struct thread *thread, const struct node *parent,
                                              const void *key) {
    uint64_t hash = ((uintptr_t)key ^ (uintptr_t)parent) * HASH_MULTIPLIER;
    return &thread->shortcuts[hash >> (64 - SHORTCUT_BITS)];
}

/* The child of `parent` that an address has stood for lately, or NULL. */
static inline struct node *names_recall(struct thread *thread, const struct node *parent,
                                        const void *key) {
    const struct shortcut *shortcut = names_shortcut(thread, parent, key);
    return shortcut->key == key && key && shortcut->node->parent == parent ? shortcut->node : NULL;
}

static inline void names_remember(struct thread *thread, const void *key, struct node *node) {
    *names_shortcut(thread, node->parent, key) = (struct shortcut){key, node};
}

/* For when an address that was remembered may come to stand for something else. */
static inline void names_forget(struct thread *thread) {
    memset(thread->shortcuts, 0, sizeof thread->shortcuts);
}

#endif

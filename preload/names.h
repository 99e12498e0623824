/* A thread's strings, and the totals that are keyed by them. Each is written to the unit's file
 * once. These return NULL if recording has had to stop. */
#ifndef CCPROF_NAMES_H
#define CCPROF_NAMES_H

#include "preload/thread.h"

struct string {
    struct table_entry entry;
    struct text text; /* In the file. */
    uint32_t number;
    struct function_record *function; /* Made when the string first names a function. */
};

struct node {
    struct table_entry entry;
    struct node *parent;
    struct node *latest_child;
    struct node *follower; /* The sibling that ran next, the last time that another did. */
    struct text name;
    enum category category;
    uint32_t number;
    struct node_record *record;
};

struct string *names_string(struct thread *thread, struct text text);

/* The string `name`, with its `function` totals in a RECORD_FUNCTION or a RECORD_ITEM. */
struct string *names_totalled(struct thread *thread, struct text name, enum record_type type);

struct node *names_find_node(struct thread *thread, struct node *parent, struct text name,
                             enum category category);

/* The totals of the scopes called `name` under `parent`, which is NULL at the top. */
static inline struct node *names_node(struct thread *thread, struct node *parent, struct text name,
                                      enum category category) {
    /* The front end repeats one kind of scope, and a pass manager one sequence of them. */
    struct node *latest = parent ? parent->latest_child : NULL;
    if (latest && text_equal(latest->name, name) && latest->category == category)
        return latest;
    struct node *follower = latest ? latest->follower : NULL;
    if (follower && text_equal(follower->name, name) && follower->category == category)
        return parent->latest_child = follower;
    return names_find_node(thread, parent, name, category);
}

#endif

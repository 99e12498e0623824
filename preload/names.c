#include "preload/names.h"

#include "preload/probes.h"
#include "preload/symbols.h"

#include "include/literals.h"
#include "preload/settings.h"
#include <stdlib.h>

static struct string *add_string(struct thread *thread, struct text text, uint64_t hash) {
    struct string_record record = {.size = (uint32_t)text.size};
    struct appended appended =
        thread_append(thread, RECORD_STRING, &record, sizeof record, text, 1);
    struct string *string = appended.record ? thread_allocate(thread, NULL, sizeof *string) : NULL;
    if (!string)
        return NULL;
    *string = (struct string){.text = {(char *)appended.record + sizeof record, text.size},
                              .number = appended.number};
    table_add(&thread->strings, &string->entry, hash);
    return string;
}

struct string *names_string(struct thread *thread, struct text text) {
    uint64_t hash = hash_text(text);
    for (struct table_entry *at = table_chain(&thread->strings, hash); at; at = at->next) {
        struct string *string = (struct string *)at;
        if (at->hash == hash && text_equal(string->text, text))
            return string;
    }
    return add_string(thread, text, hash);
}

struct text names_hide_literals(struct thread *thread, struct text name) {
    if (!name.size || !memchr(name.data, '"', name.size) || settings()->shows_values)
        return name;
    char *copy = thread_allocate(thread, thread->hidden_name, literals_hide(NULL, name.data) + 1);
    thread->hidden_name = copy ? copy : thread->hidden_name;
    return copy ? (struct text){copy, literals_hide(copy, name.data)} : TEXT("");
}

struct string *names_totalled(struct thread *thread, struct text name, enum record_type type) {
    struct string *string = names_string(thread, name);
    if (string && !string->function) {
        struct function_record record = {.name = string->number};
        string->function = thread_append(thread, type, &record, sizeof record, TEXT(""), 0).record;
    }
    return string && string->function ? string : NULL;
}

static struct node *add_node(struct thread *thread, struct node *parent, struct text name,
                             enum category category, uint64_t hash) {
    uint32_t depth = parent ? parent->depth + 1 : 0;
    if (depth == DEEPEST_NESTING) {
        unit_stop(thread->unit, EOVERFLOW);
        return NULL;
    }
    /* A plugin is loaded before the first of its scopes. */
    probes_attach();
    struct string *string = names_string(thread, name);
    if (!string)
        return NULL;
    struct node_record record = {.parent = parent ? parent->number : 0,
                                 .name = string->number,
                                 .thread_and_category = thread->number << 8 | category};
    struct appended appended =
        thread_append(thread, RECORD_NODE, &record, sizeof record, TEXT(""), 0);
    struct node *node = appended.record ? thread_allocate(thread, NULL, sizeof *node) : NULL;
    if (!node)
        return NULL;
    *node = (struct node){.parent = parent,
                          .name = string->text,
                          .category = category,
                          .depth = depth,
                          .number = appended.number,
                          .record = appended.record};
    table_add(&thread->nodes, &node->entry, hash);
    return node;
}

struct node *names_node(struct thread *thread, struct node *parent, struct text name,
                        enum category category) {
    uint64_t hash = hash_mix(hash_text(name), (uintptr_t)parent | category);
    struct node *found = NULL;
    for (struct table_entry *at = table_chain(&thread->nodes, hash); at && !found; at = at->next) {
        struct node *node = (struct node *)at;
        if (at->hash == hash && node->parent == parent && node->category == category &&
            text_equal(node->name, name))
            found = node;
    }
    if (!found)
        found = add_node(thread, parent, name, category, hash);
    /* A compiler's names that lie in its files are constants. A user's may be in a static buffer.
     */
    if (found && category != CATEGORY_USER &&
        symbols_is_in_file(name.data, &(struct loaded_file){0}))
        names_remember(thread, name.data, found);
    return found;
}

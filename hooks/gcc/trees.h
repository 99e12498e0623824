/* Reads GCC's trees and locations, and changes nothing in them. */
#ifndef CCPROF_GCC_TREES_H
#define CCPROF_GCC_TREES_H

#include "hooks/gcc/layouts.h"
#include "preload/entries.h"
#include "preload/names.h"

typedef const struct tree_node *tree;
typedef uint64_t gcc_location;
typedef uintptr_t word; /* An argument or a result that is only passed on, or may be narrower. */

extern struct gcc_layout layout HIDDEN;
extern const struct entry_hook tree_hooks[], spelling_hooks[];

#define FIELD(type, object, offset) \
    (*(type const *)(const void *)((const char *)(object) + (offset)))

enum tree_kind {
    TREE_UNKNOWN,
    TREE_OTHER,
    TREE_IDENTIFIER,
    TREE_INTEGER,
    TREE_VECTOR,
    TREE_ADDRESS,
    TREE_TYPE_PACK,
    TREE_VALUE_PACK,
    TREE_NAMESPACE,
    TREE_FUNCTION,
    TREE_VARIABLE,
    TREE_TYPE_NAME,
    TREE_TEMPLATE,
    TREE_CLASS,
    TREE_ENUMERATION,
    TREE_BOOLEAN_TYPE,
    TREE_BASIC_TYPE,
    TREE_POINTER,
    TREE_REFERENCE,
    TREE_MEMBER_POINTER,
    TREE_ARRAY,
    TREE_FUNCTION_TYPE,
    TREE_METHOD_TYPE,
};

/* Tries the layout on nodes that GCC has made by the time that it reads its input. */
bool trees_check_layout(void);

#define MOST_TREE_CODES 1024
extern uint8_t tree_kinds[MOST_TREE_CODES] HIDDEN;
enum tree_kind tree_learn_kind(unsigned code);

static inline enum tree_kind tree_kind_of_code(unsigned code) {
    return code < MOST_TREE_CODES && tree_kinds[code] ? tree_kinds[code] : tree_learn_kind(code);
}

static inline enum tree_kind tree_kind_of(tree node) {
    return node ? tree_kind_of_code(FIELD(uint16_t, node, 0)) : TREE_OTHER;
}

static inline tree tree_at(const void *object, unsigned offset) {
    return FIELD(tree, object, offset);
}

static inline bool tree_has(tree node, enum tree_flag flag) {
    return FIELD(uint64_t, node, 0) >> flag & 1;
}

/* Empty for NULL. */
static inline struct text tree_text(tree identifier) {
    return identifier ? (struct text){FIELD(char *, identifier, AT_IDENTIFIER_TEXT),
                                      FIELD(uint32_t, identifier, AT_IDENTIFIER_TEXT + 8)}
                      : TEXT("");
}

static inline struct text tree_own_name(tree declaration) {
    return tree_text(tree_at(declaration, layout.declaration_name));
}

/* What declares a type, or NULL. */
tree tree_declaration_of(tree type);

/* Whether it is a lambda's class, or another that has no name. */
bool tree_is_unnamed(tree type);
bool tree_is_lambda(tree type);

static inline gcc_location location_at(const void *object, unsigned offset) {
    return layout.location_size == sizeof(uint32_t) ? FIELD(uint32_t, object, offset)
                                                    : FIELD(uint64_t, object, offset);
}

/* One that was passed in a register. */
static inline gcc_location location_from(word value) {
    return location_at(&value, 0);
}

static inline gcc_location tree_location(tree declaration) {
    return location_at(declaration, AT_DECLARATION_LOCATION);
}

static inline bool location_is_in_macro(gcc_location location) {
    return location >= layout.first_macro_location && location <= layout.last_macro_location;
}

extern const void *gcc_input_location HIDDEN;

/* That of the parser's latest token. */
static inline gcc_location location_now(void) {
    return location_at(gcc_input_location, 0);
}

/* Where it stands in the files, or the macro that it lies in was used. Positions rise as the input
 * is read. */
gcc_location location_position(gcc_location location);

struct file_line {
    const char *file; /* NULL for what GCC has made up. */
    uint32_t line;
    uint32_t column;
    bool is_system;
};
struct file_line location_expand(gcc_location location);
struct source_place location_place(struct thread *thread, gcc_location location);

/* The outermost macro that it lies in, or an empty text. */
struct text location_macro(gcc_location location);

/* The qualified name of a type or a declaration, as clang would print it. It lasts until the next
 * call. */
struct text spelling_of(tree node);

/* The number of that string, or 0. */
static inline uint32_t spelling_number(struct thread *thread, tree node) {
    const struct string *string = names_string(thread, spelling_of(node));
    return string ? string->number : 0;
}

#endif

/* The items that rustc's queries work on: their paths, their places, and their instances. */
#ifndef CCPROF_RUSTC_ITEMS_H
#define CCPROF_RUSTC_ITEMS_H

#include "hooks/rustc/calls.h"

/* What follows the context in a function's arguments. */
enum rust_key {
    KEY_NONE,
    KEY_CONTEXT,   /* Nothing; and that is its first argument. */
    KEY_LOCAL,     /* A LocalDefId; likewise. */
    KEY_ANY_CRATE, /* A DefId. Only the local crate's are of interest. */
    KEY_TRAIT,     /* A DefId. */
    KEY_CONSTANT,  /* The address of a PseudoCanonicalInput<GlobalId>. */
};

void rustc_items_start(const char *crate, bool wants_instances);

/* Whether the call is known to be only a look-up in another crate. */
bool rustc_items_is_foreign(enum rust_key key, const uintptr_t *arguments);

/* Charges the innermost scope to the item in the arguments. */
void rustc_items_name(struct thread *thread, enum rust_key key, const uintptr_t *arguments);

/* The DefId in the arguments of a query about a trait, as it lies in memory; and its path. */
bool rustc_items_trait_in(const uintptr_t *arguments, uint64_t *id);
const struct string *rustc_items_name_trait(struct thread *thread, uint64_t id);

#define RUSTC_INSTANCE_FUNCTION_COUNT 3
extern const char *const rustc_instance_functions[RUSTC_INSTANCE_FUNCTION_COUNT];

/* From now on, records whose instance each symbol is. */
void rustc_items_attach(const struct function_extent found[RUSTC_INSTANCE_FUNCTION_COUNT]);

#endif

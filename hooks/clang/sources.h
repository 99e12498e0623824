/* Ties clang's time to lines of the source. The hooks redirect functions inside clang's own
 * library, and record only on the thread that began the compile. The layouts that they rest on are
 * all here. */
#ifndef CCPROF_CLANG_SOURCES_H
#define CCPROF_CLANG_SOURCES_H

#include "hooks/llvm/llvm.h"
#include "preload/entries.h"
#include "preload/spans.h"
#include "preload/thread.h"

/* clang::SourceLocation. 0 is none, and the top bit says that it lies in a macro's expansion. */
typedef uint32_t source_location;

static inline bool location_is_in_macro(source_location location) {
    return location >> 31;
}

/* A Token starts with its location. */
static inline source_location location_of_token(const void *token) {
    return *(const source_location *)token;
}

/* A Decl's follows its virtual table, its next sibling and its context. */
static inline source_location location_of_declaration(const void *declaration) {
    return declaration ? *(const source_location *)((void *const *)declaration + 3) : 0;
}

/* A DeclGroupRef is one Decl, or with its low bit set a count and then several. */
static inline const void *last_of_group(uintptr_t group) {
    const void *const *several =
        (const void *const *)(group & ~(uintptr_t)1); // NOLINT(performance-no-int-to-ptr)
    return group & 1 ? several[*(const unsigned *)several] : (const void *)several;
}

/* clang::GlobalDecl, whose pointer has a tag in its low bits. */
struct global_declaration {
    uintptr_t tagged;
    unsigned version;
};

static inline const void *declaration_of_global(struct global_declaration global) {
    return (const void *)(global.tagged & ~(uintptr_t)7); // NOLINT(performance-no-int-to-ptr)
}

/* From 18 on a file is passed as its entry in a map of spellings, whose value is the FileEntry. */
static inline const void *file_of_reference(const void *reference) {
    return ((const void *const *)reference)[1];
}

/* A TypeSourceInfo starts with its QualType. That has flags in its low bits, and points at the
 * address of its Type, which its canonical QualType follows. */
static inline uintptr_t qualified_type_of_written(const void *information) {
    return *(const uintptr_t *)information;
}

static inline const void *const *qualified_type_base(uintptr_t qualified) {
    return (const void *const *)(qualified & ~(uintptr_t)15); // NOLINT(performance-no-int-to-ptr)
}

static inline const void *type_of_qualified(uintptr_t qualified) {
    return qualified_type_base(qualified)[0];
}

static inline uintptr_t qualified_type_canonical(uintptr_t qualified) {
    return (uintptr_t)qualified_type_base(qualified)[1];
}

extern const struct entry_hook alias_hooks[], constant_hooks[], declaration_hooks[],
    definition_hooks[], directive_hooks[], line_marker_hooks[], macro_hooks[];

/* Call these around each compile. `clang_scope` is for dlsym, or NULL if `clang_code` lies in a
 * static clang. */
void sources_start(const struct llvm *llvm, void *clang_scope, const void *clang_code);
void sources_stop(void);

/* Each forgets the last compile. */
void constants_reset(void);
void declarations_reset(void);
void definitions_reset(const struct llvm *llvm);
void macros_reset(void);

extern struct thread *sources_owner HIDDEN;

/* NULL if nothing is to be recorded here and now. */
static inline struct thread *sources_thread(void) {
    return thread_self && thread_self == __atomic_load_n(&sources_owner, __ATOMIC_RELAXED)
               ? thread_current()
               : NULL;
}

/* As `#line` has it. A variable always gets its name. */
struct source_place sources_place(struct thread *thread, source_location location);
struct source_place sources_place_of_declaration(struct thread *thread, const void *declaration,
                                                 bool with_name);
struct source_place sources_place_of_word(struct thread *thread, source_location location);

/* Likewise. NULL in a buffer of clang's own. */
const char *sources_path(struct thread *thread, source_location location);

/* In the file itself; 0 in a buffer of clang's own. */
uint32_t sources_line(struct thread *thread, source_location location);

bool sources_is_in_system_header(source_location location);

/* Where the macro that a location lies in was used. */
source_location sources_expansion(source_location location);

/* What the parser's hooks and the preprocessor's tell each other. */
bool declarations_are_busy(void);
void declarations_macro_ended(struct thread *thread);
/* The use of a macro whose tokens are still being read, or NULL. */
struct open_macro {
    struct moment start;
    struct moment expanded; /* When its first token was ready. */
    source_location location;
};
struct open_macro *macros_open(void);

#endif

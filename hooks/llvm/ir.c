#include "hooks/llvm/ir.h"

#include "hooks/ir_sizes.h"

/* As many of an SCC's functions as LLVM itself names before it skips to the last. */
#define SCC_NAMES 9

/* llvm::Any::StorageImpl<const T *>. The exported type ids vouch for it. */
struct any_storage {
    const struct {
        void *destructors[2];
        void *clone;
        const void *(*id)(const struct any_storage *);
    } * vtable;
    void *value;
};

/* llvm::LoopBase, as far as its std::vector of blocks, of which the header is the first. */
struct loop {
    void *parent;
    void *subloops[3];
    void **blocks;
    void **blocks_end;
    void **blocks_capacity;
};

/* llvm::LazyCallGraph::Node and ::SCC */
struct call_graph_node {
    void *graph;
    void *function;
};
struct scc {
    void *outer;
    struct call_graph_node **nodes;
    uint32_t size;
    uint32_t capacity;
    struct call_graph_node *only_node;
};

bool llvm_ir_can_describe(const struct llvm *llvm) {
    static const enum llvm_symbol needed[] = {
        LLVM_MODULE_ID,  LLVM_FUNCTION_ID,    LLVM_LOOP_ID,      LLVM_SCC_ID,     LLVM_MODULE_NAME,
        LLVM_VALUE_NAME, LLVM_BLOCK_AS_VALUE, LLVM_BLOCK_PARENT, LLVM_AS_FUNCTION};
    return llvm_has_all(llvm, needed, COUNT_OF(needed));
}

static struct text name_of(const struct llvm *llvm, enum llvm_symbol getter, void *object) {
    struct text name = {0};
    name.data = LLVM_CALL(llvm, getter, const char *(void *, size_t *), object, &name.size);
    return name;
}

static void *convert(const struct llvm *llvm, enum llvm_symbol conversion, void *object) {
    return LLVM_CALL(llvm, conversion, void *(void *), object);
}

static void *function_of_loop(const struct llvm *llvm, const struct loop *loop) {
    return loop->blocks && loop->blocks < loop->blocks_end &&
                   loop->blocks_end <= loop->blocks_capacity
               ? convert(llvm, LLVM_BLOCK_PARENT, loop->blocks[0])
               : NULL;
}

static bool is_sound(const struct llvm *llvm, const struct scc *scc) {
    bool inline_storage = scc->nodes == &scc->only_node;
    return scc->size && scc->size <= scc->capacity && inline_storage == (scc->capacity == 1) &&
           convert(llvm, LLVM_AS_FUNCTION, scc->nodes[0]->function);
}

static void describe_loop(struct thread *thread, const struct llvm *llvm, const struct loop *loop) {
    void *function = function_of_loop(llvm, loop);
    if (!function)
        return;
    void *header = loop->blocks[0];
    struct text label = name_of(llvm, LLVM_VALUE_NAME, convert(llvm, LLVM_BLOCK_AS_VALUE, header));
    struct text function_name = name_of(llvm, LLVM_VALUE_NAME, function);
    scope_set_function(thread, function_name);
    scope_add_detail(thread, TEXT("loop %"));
    scope_add_detail(thread, label.size ? label : TEXT("<unnamed loop>"));
    scope_add_detail(thread, TEXT(" in function "));
    scope_add_detail(thread, function_name);
}

static void describe_scc(struct thread *thread, const struct llvm *llvm, const struct scc *scc) {
    if (!is_sound(llvm, scc))
        return;
    for (uint32_t i = 0; i < scc->size; i++) {
        scope_add_detail(thread, i == 0 ? TEXT("(") : TEXT(", "));
        if (i == SCC_NAMES) {
            scope_add_detail(thread, TEXT("..., "));
            i = scc->size - 1;
        }
        struct text name = name_of(llvm, LLVM_VALUE_NAME, scc->nodes[i]->function);
        scope_add_detail(thread, name);
        if (i == 0)
            scope_set_function(thread, name);
    }
    scope_add_detail(thread, TEXT(")"));
}

/* LLVM's own count copies a std::function for each block. A static host may have only that. */
static unsigned size_of(const struct llvm *llvm, void *function) {
    static const enum llvm_symbol needed[] = {LLVM_FIRST_BLOCK, LLVM_NEXT_BLOCK,
                                              LLVM_FIRST_INSTRUCTION, LLVM_NEXT_INSTRUCTION,
                                              LLVM_AS_DEBUG_INTRINSIC};
    if (!llvm_has_all(llvm, needed, COUNT_OF(needed)))
        return LLVM_CALL(llvm, LLVM_INSTRUCTION_COUNT, unsigned(void *), function);
    unsigned size = 0;
    for (void *block = convert(llvm, LLVM_FIRST_BLOCK, function); block;
         block = convert(llvm, LLVM_NEXT_BLOCK, block)) {
        for (void *at = convert(llvm, LLVM_FIRST_INSTRUCTION, block); at;
             at = convert(llvm, LLVM_NEXT_INSTRUCTION, at))
            size += !convert(llvm, LLVM_AS_DEBUG_INTRINSIC, at);
    }
    return size;
}

static void describe_function(struct thread *thread, const struct llvm *llvm, void *function) {
    const struct string *name =
        scope_set_function(thread, name_of(llvm, LLVM_VALUE_NAME, function));
    scope_set_detail(thread, name);
    if (name && !name->function->first_ir_instructions && llvm->entries[LLVM_INSTRUCTION_COUNT])
        name->function->first_ir_instructions = size_of(llvm, function);
}

uint32_t llvm_ir_note_first_size(struct thread *thread, const struct llvm *llvm, void *function) {
    const struct string *name =
        names_totalled(thread, llvm_ir_symbol(llvm, function), RECORD_FUNCTION);
    if (name && !name->function->first_ir_instructions)
        name->function->first_ir_instructions = size_of(llvm, function);
    return name ? name->number : 0;
}

void *llvm_ir_module_in(const struct llvm *llvm, const void *any) {
    const struct any_storage *storage = *(const struct any_storage *const *)any;
    return storage->vtable->id(storage) == llvm->entries[LLVM_MODULE_ID] ? storage->value : NULL;
}

void llvm_ir_describe(struct thread *thread, const struct llvm *llvm, const void *any) {
    const struct any_storage *storage = *(const struct any_storage *const *)any;
    const void *type = storage->vtable->id(storage);
    void *unit = storage->value;
    if (type == llvm->entries[LLVM_FUNCTION_ID])
        describe_function(thread, llvm, unit);
    else if (type == llvm->entries[LLVM_LOOP_ID])
        describe_loop(thread, llvm, unit);
    else if (type == llvm->entries[LLVM_SCC_ID])
        describe_scc(thread, llvm, unit);
    else if (type == llvm->entries[LLVM_MODULE_ID])
        scope_add_detail(thread, name_of(llvm, LLVM_MODULE_NAME, unit));
    else
        scope_set_detail(thread, scope_innermost(thread)->function);
}

void llvm_ir_describe_as(struct thread *thread, struct text name) {
    static const char in_function[] = " in function ";
    const char *end = name.data + name.size;
    const char *loop = name.size > 6 && memcmp(name.data, "loop %", 6) == 0
                           ? memmem(name.data, name.size, in_function, strlen(in_function))
                           : NULL;
    const char *start = loop ? loop + strlen(in_function) : name.data + (name.data[0] == '(');
    if (name.data[0] == '(') {
        const char *comma = memchr(start, ',', (size_t)(end - start));
        end = comma ? comma : end - (end > start);
    }
    const struct string *function =
        name.data[0] == '['
            ? NULL
            : scope_set_function(thread, (struct text){start, (size_t)(end - start)});
    if (function && start == name.data)
        scope_set_detail(thread, function);
    else
        scope_add_detail(thread, name);
}

/* The module's first function if `function` is NULL; NULL after the last, or if they cannot be
 * measured. */
static void *next_function(const struct llvm *llvm, void *module, void *function) {
    static const enum llvm_symbol needed[] = {LLVM_FIRST_FUNCTION, LLVM_NEXT_FUNCTION,
                                              LLVM_VALUE_NAME, LLVM_INSTRUCTION_COUNT};
    if (function)
        return convert(llvm, LLVM_NEXT_FUNCTION, function);
    return llvm_has_all(llvm, needed, COUNT_OF(needed)) ? convert(llvm, LLVM_FIRST_FUNCTION, module)
                                                        : NULL;
}

static void measure(struct thread *thread, const struct llvm *llvm, void *function,
                    const struct node *pass) {
    unsigned size = function && llvm->entries[LLVM_INSTRUCTION_COUNT] ? size_of(llvm, function) : 0;
    if (size)
        ir_sizes_note(thread, names_string(thread, name_of(llvm, LLVM_VALUE_NAME, function)), size,
                      pass);
}

void llvm_ir_measure(struct thread *thread, const struct llvm *llvm, const void *any,
                     const struct node *pass) {
    /* A loop's function outlives it. */
    void **loop_function = &thread->innermost->saved[0];
    const struct any_storage *storage = any ? *(const struct any_storage *const *)any : NULL;
    const void *type = storage ? storage->vtable->id(storage) : llvm->entries[LLVM_LOOP_ID];
    void *unit = storage ? storage->value : NULL;
    if (!pass)
        *loop_function =
            unit && type == llvm->entries[LLVM_LOOP_ID] ? function_of_loop(llvm, unit) : NULL;
    if (type == llvm->entries[LLVM_LOOP_ID]) {
        measure(thread, llvm, *loop_function, pass);
    } else if (type == llvm->entries[LLVM_FUNCTION_ID]) {
        measure(thread, llvm, unit, pass);
    } else if (type == llvm->entries[LLVM_MODULE_ID]) {
        for (void *function = NULL; (function = next_function(llvm, unit, function));)
            measure(thread, llvm, function, pass);
    } else if (unit && type == llvm->entries[LLVM_SCC_ID] && is_sound(llvm, unit)) {
        const struct scc *scc = unit;
        for (uint32_t i = 0; i < scc->size; i++)
            measure(thread, llvm, scc->nodes[i]->function, pass);
    }
}

struct llvm_module_outline llvm_ir_outline(const struct llvm *llvm, void *module) {
    struct llvm_module_outline outline = {.name = TEXT("")};
    if (llvm->entries[LLVM_MODULE_NAME])
        outline.name = name_of(llvm, LLVM_MODULE_NAME, module);
    unsigned largest = 0;
    for (void *function = NULL; (function = next_function(llvm, module, function));) {
        unsigned size = size_of(llvm, function);
        outline.function_count += size > 0;
        if (size > largest) {
            largest = size;
            outline.largest = name_of(llvm, LLVM_VALUE_NAME, function);
        }
    }
    return outline;
}

void llvm_ir_record_sizes(struct thread *thread, const struct llvm *llvm, void *module) {
    for (void *function = NULL; (function = next_function(llvm, module, function));) {
        unsigned size = size_of(llvm, function);
        struct string *name =
            size ? names_totalled(thread, name_of(llvm, LLVM_VALUE_NAME, function), RECORD_FUNCTION)
                 : NULL;
        if (name)
            name->function->ir_instructions = size;
    }
}

static void *follow(const struct llvm *llvm, enum llvm_symbol step, void *from) {
    return from && llvm->entries[step] ? LLVM_CALL(llvm, step, void *(void *), from) : NULL;
}

struct text llvm_ir_symbol(const struct llvm *llvm, void *function) {
    struct text name = TEXT("");
    if (function && llvm->entries[LLVM_VALUE_NAME])
        name.data =
            LLVM_CALL(llvm, LLVM_VALUE_NAME, const char *(void *, size_t *), function, &name.size);
    return name;
}

struct text llvm_ir_latest_user(const struct llvm *llvm, void *function) {
    static const enum llvm_symbol steps[] = {LLVM_FIRST_USE, LLVM_USER, LLVM_AS_INSTRUCTION,
                                             LLVM_INSTRUCTION_PARENT, LLVM_BLOCK_PARENT};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        function = follow(llvm, steps[i], function);
    return llvm_ir_symbol(llvm, function);
}

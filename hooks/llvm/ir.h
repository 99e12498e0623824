/* Names and sizes of LLVM's IR units, and the layouts needed to reach them. */
#ifndef CCPROF_LLVM_IR_H
#define CCPROF_LLVM_IR_H

#include "hooks/llvm/llvm.h"
#include "preload/thread.h"

/* Whether this LLVM exports all that llvm_ir_describe needs. */
bool llvm_ir_can_describe(const struct llvm *llvm);

/* Gives the innermost scope the detail and the function of the IR unit in an llvm::Any. It is done
 * at once, since a pass can delete its unit. */
void llvm_ir_describe(struct thread *thread, const struct llvm *llvm, const void *any);

/* NULL if the llvm::Any holds another IR unit. */
void *llvm_ir_module_in(const struct llvm *llvm, const void *any);

/* Takes its size now for that before the optimiser. Returns the number of its symbol, or 0. */
uint32_t llvm_ir_note_first_size(struct thread *thread, const struct llvm *llvm, void *function);

/* For ir_sizes_note, in a pass's scope: as it begins, with a NULL `pass`, and as it ends. `any` is
 * NULL if the pass has deleted its unit. */
void llvm_ir_measure(struct thread *thread, const struct llvm *llvm, const void *any,
                     const struct node *pass);

/* llvm_ir_describe from the name that LLVM's own handler gives the IR unit. */
void llvm_ir_describe_as(struct thread *thread, struct text name);

struct llvm_module_outline {
    struct text name;
    size_t function_count; /* Those that it defines. */
    struct text largest;   /* The symbol of the one with the most instructions. */
};

struct llvm_module_outline llvm_ir_outline(const struct llvm *llvm, void *module);

/* Both are empty if this LLVM cannot say. */
struct text llvm_ir_symbol(const struct llvm *llvm, void *function);
struct text llvm_ir_latest_user(const struct llvm *llvm, void *function);

/* Records how many instructions each function of the module has. */
void llvm_ir_record_sizes(struct thread *thread, const struct llvm *llvm, void *module);

#endif

/* Preloaded into clang for the compiles that only compare what its front end makes. Clang marks a
 * function as one that cannot throw once it has made its body, so a caller's code would depend on
 * whether that body is in the same unit. */
#include <stdbool.h>

/* llvm::Instruction::mayThrow() const, before LLVM 17; and mayThrow(bool) const. */
bool may_throw(void) __asm__("_ZNK4llvm11Instruction8mayThrowEv");
bool may_throw_in_phase(void) __asm__("_ZNK4llvm11Instruction8mayThrowEb");

__attribute__((visibility("default"))) bool may_throw(void) {
    return true;
}

__attribute__((visibility("default"))) bool may_throw_in_phase(void) {
    return true;
}

/* The part of LLVM's C API that counting needs. Every handle is a `ref`, so that ccprof builds
 * without LLVM's headers. */
#ifndef CCPROF_LLVM_C_H
#define CCPROF_LLVM_C_H

#include <stddef.h>
#include <stdint.h>

typedef void *ref;

enum {
    LLVM_APPENDING_LINKAGE = 7,
    LLVM_LINK_ONCE_ODR_LINKAGE = 3,
    LLVM_INTERNAL_LINKAGE = 8,
    LLVM_HIDDEN = 1,
    LLVM_ATOMIC_ADD = 1,
    LLVM_MONOTONIC = 2,
    LLVM_FUNCTION_INDEX = -1
};

// clang-format off
#define LLVM_C_FUNCTIONS(X) \
    X(ref, GetModuleContext, (ref)) \
    X(const char *, GetTarget, (ref)) \
    X(const char *, GetModuleIdentifier, (ref, size_t *)) \
    X(ref, GetNamedMetadata, (ref, const char *, size_t)) \
    X(ref, GetOrInsertNamedMetadata, (ref, const char *, size_t)) \
    X(int, StripModuleDebugInfo, (ref)) \
    X(ref, GetFirstFunction, (ref)) \
    X(ref, GetNextFunction, (ref)) \
    X(ref, GetFirstBasicBlock, (ref)) \
    X(ref, GetNextBasicBlock, (ref)) \
    X(unsigned, CountBasicBlocks, (ref)) \
    X(ref, GetBasicBlockTerminator, (ref)) \
    X(unsigned, GetNumSuccessors, (ref)) \
    X(ref, GetSuccessor, (ref, unsigned)) \
    X(ref, GetFirstInstruction, (ref)) \
    X(ref, GetNextInstruction, (ref)) \
    X(unsigned, GetInstructionOpcode, (ref)) \
    X(const char *, GetValueName2, (ref, size_t *)) \
    X(ref, IsACallInst, (ref)) \
    X(ref, IsAInvokeInst, (ref)) \
    X(ref, IsACallBrInst, (ref)) \
    X(ref, IsAReturnInst, (ref)) \
    X(int, GetLinkage, (ref)) \
    X(ref, IsALoadInst, (ref)) \
    X(ref, IsAStoreInst, (ref)) \
    X(ref, IsAAllocaInst, (ref)) \
    X(ref, IsACastInst, (ref)) \
    X(ref, IsATerminatorInst, (ref)) \
    X(int, GetVolatile, (ref)) \
    X(ref, IsAGetElementPtrInst, (ref)) \
    X(ref, IsAExtractValueInst, (ref)) \
    X(ref, IsAInsertValueInst, (ref)) \
    X(ref, IsABinaryOperator, (ref)) \
    X(ref, IsAFunction, (ref)) \
    X(ref, IsAPHINode, (ref)) \
    X(ref, IsALandingPadInst, (ref)) \
    X(ref, IsAIntrinsicInst, (ref)) \
    X(ref, IsADbgInfoIntrinsic, (ref)) \
    X(int, IsTailCall, (ref)) \
    X(ref, GetCalledValue, (ref)) \
    X(int, GetNumOperands, (ref)) \
    X(ref, GetOperand, (ref, unsigned)) \
    X(unsigned, GetEnumAttributeKindForName, (const char *, size_t)) \
    X(ref, CreateEnumAttribute, (ref, unsigned, uint64_t)) \
    X(ref, GetEnumAttributeAtIndex, (ref, int, unsigned)) \
    X(void, AddAttributeAtIndex, (ref, int, ref)) \
    X(void, RemoveEnumAttributeAtIndex, (ref, int, unsigned)) \
    X(void, RemoveCallSiteEnumAttribute, (ref, int, unsigned)) \
    X(ref, GetSubprogram, (ref)) \
    X(unsigned, DISubprogramGetLine, (ref)) \
    X(ref, InstructionGetDebugLoc, (ref)) \
    X(unsigned, DILocationGetLine, (ref)) \
    X(unsigned, DILocationGetColumn, (ref)) \
    X(ref, DILocationGetScope, (ref)) \
    X(ref, DILocationGetInlinedAt, (ref)) \
    X(ref, DIScopeGetFile, (ref)) \
    X(const char *, DIFileGetDirectory, (ref, unsigned *)) \
    X(const char *, DIFileGetFilename, (ref, unsigned *)) \
    X(ref, IntTypeInContext, (ref, unsigned)) \
    X(ref, VoidTypeInContext, (ref)) \
    X(ref, ArrayType, (ref, unsigned)) \
    X(ref, PointerType, (ref, unsigned)) \
    X(ref, FunctionType, (ref, ref *, unsigned, int)) \
    X(ref, TypeOf, (ref)) \
    X(ref, ConstInt, (ref, unsigned long long, int)) \
    X(ref, ConstNull, (ref)) \
    X(ref, ConstPtrToInt, (ref, ref)) \
    X(ref, ConstArray, (ref, ref *, unsigned)) \
    X(ref, ConstStructInContext, (ref, ref *, unsigned, int)) \
    X(ref, ConstStringInContext, (ref, const char *, unsigned, int)) \
    X(ref, ConstInlineAsm, (ref, const char *, const char *, int, int)) \
    X(ref, AddGlobal, (ref, ref, const char *)) \
    X(ref, GetNamedGlobal, (ref, const char *)) \
    X(void, DeleteGlobal, (ref)) \
    X(ref, GetInitializer, (ref)) \
    X(void, SetInitializer, (ref, ref)) \
    X(void, SetGlobalConstant, (ref, int)) \
    X(void, SetLinkage, (ref, int)) \
    X(void, SetVisibility, (ref, int)) \
    X(void, SetAlignment, (ref, unsigned)) \
    X(ref, GetOrInsertComdat, (ref, const char *)) \
    X(void, SetComdat, (ref, ref)) \
    X(ref, AddFunction, (ref, const char *, ref)) \
    X(ref, AppendBasicBlockInContext, (ref, ref, const char *)) \
    X(unsigned, GetMDKindIDInContext, (ref, const char *, unsigned)) \
    X(ref, MDNodeInContext, (ref, ref *, unsigned)) \
    X(void, SetMetadata, (ref, unsigned, ref)) \
    X(ref, CreateBuilderInContext, (ref)) \
    X(void, DisposeBuilder, (ref)) \
    X(void, PositionBuilderBefore, (ref, ref)) \
    X(void, PositionBuilderAtEnd, (ref, ref)) \
    X(ref, BuildInBoundsGEP2, (ref, ref, ref, ref *, unsigned, const char *)) \
    X(ref, BuildLoad2, (ref, ref, ref, const char *)) \
    X(ref, BuildAdd, (ref, ref, ref, const char *)) \
    X(ref, BuildStore, (ref, ref, ref)) \
    X(ref, BuildAtomicRMW, (ref, int, ref, ref, int, int)) \
    X(ref, BuildCall2, (ref, ref, ref, ref *, unsigned, const char *)) \
    X(ref, BuildRetVoid, (ref)) \
    X(ref, BuildUnreachable, (ref))
// clang-format on

struct llvm_c {
#define X(result, name, parameters) result(*name) parameters;
    LLVM_C_FUNCTIONS(X)
#undef X
};

/* Filled once, by instrument_prepare. */
extern struct llvm_c llvm_c;

#endif

/* The LLVM behind a hook's caller: its mangled names, and where they lead. A process can hold
 * several. Any thread may ask; an LLVM is looked up once, and never forgotten. */
#ifndef CCPROF_LLVM_H
#define CCPROF_LLVM_H

#include "hooks/abi.h"
#include "include/companion.h"
#include "preload/symbols.h"

/* The releases that were checked for what no run-time check can confirm. A mangled name says
 * neither what its function returns, nor how large a parameter is: nothing is hooked in others. */
#define LLVM_OLDEST_CHECKED 13
#define LLVM_NEWEST_CHECKED 23
#define LLVM_IS_UNKNOWN "this LLVM is not among the versions that this ccprof knows"

/* TimeTraceProfiler *getTimeTraceProfilerInstance() */
#define MANGLED_TRACE_INSTANCE "_ZN4llvm28getTimeTraceProfilerInstanceEv"
/* bool isTimeTraceVerbose(), from 19 */
#define MANGLED_TRACE_VERBOSE "_ZN4llvm18isTimeTraceVerboseEv"
/* timeTraceProfilerBegin(StringRef, StringRef). Every begin returns an entry from 19 on. */
#define MANGLED_TRACE_BEGIN_TEXT "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefES0_"
/* timeTraceProfilerBegin(StringRef, function_ref<std::string()>) */
#define MANGLED_TRACE_BEGIN_STRING                                           \
    "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefENS_12function_refIFNSt7" \
    "__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEvEEE"
/* timeTraceProfilerBegin(StringRef, function_ref<TimeTraceMetadata()>), from 19 */
#define MANGLED_TRACE_BEGIN_METADATA                                        \
    "_ZN4llvm22timeTraceProfilerBeginENS_9StringRefENS_12function_refIFNS_" \
    "17TimeTraceMetadataEvEEE"
/* timeTraceAsyncProfilerBegin(StringRef, StringRef), from 19 */
#define MANGLED_TRACE_BEGIN_ASYNC "_ZN4llvm27timeTraceAsyncProfilerBeginENS_9StringRefES0_"
/* void timeTraceProfilerEnd() */
#define MANGLED_TRACE_END "_ZN4llvm20timeTraceProfilerEndEv"
/* void timeTraceProfilerEnd(TimeTraceProfilerEntry *), from 19 */
#define MANGLED_TRACE_END_ENTRY "_ZN4llvm20timeTraceProfilerEndEPNS_22TimeTraceProfilerEntryE"

/* void StandardInstrumentations::registerCallbacks(PassInstrumentationCallbacks &,
 * AnalysisManager<UNIT> *), where UNIT is Function from 13 to 16, and Module from 17 */
#define MANGLED_REGISTER_CALLBACKS(unit)                                                       \
    "_ZN4llvm24StandardInstrumentations17registerCallbacksERNS_28PassInstrumentationCallbacks" \
    "EPNS_15AnalysisManagerINS_" unit "EJEEE"
#define MANGLED_REGISTER_WITH_FUNCTION MANGLED_REGISTER_CALLBACKS("8Function")
#define MANGLED_REGISTER_WITH_MODULE MANGLED_REGISTER_CALLBACKS("6Module")

/* bool legacy::PassManager::run(Module &) */
#define MANGLED_LEGACY_RUN "_ZN4llvm6legacy11PassManager3runERNS_6ModuleE"
/* bool CrashRecoveryContext::RunSafely(function_ref<void()>) */
#define MANGLED_RUN_SAFELY "_ZN4llvm20CrashRecoveryContext9RunSafelyENS_12function_refIFvvEEE"
/* char Any::TypeId<const TYPE *>::Id */
#define MANGLED_TYPE_ID(type) "_ZN4llvm3Any6TypeIdIPKNS_" type "EE2IdE"

#define LLVM_SYMBOLS(X)                                                                            \
    X(TRACE_INSTANCE, MANGLED_TRACE_INSTANCE)                                                      \
    X(TRACE_VERBOSE, MANGLED_TRACE_VERBOSE)                                                        \
    X(TRACE_BEGIN_TEXT, MANGLED_TRACE_BEGIN_TEXT)                                                  \
    X(TRACE_BEGIN_STRING, MANGLED_TRACE_BEGIN_STRING)                                              \
    X(TRACE_BEGIN_METADATA, MANGLED_TRACE_BEGIN_METADATA)                                          \
    X(TRACE_BEGIN_ASYNC, MANGLED_TRACE_BEGIN_ASYNC)                                                \
    X(TRACE_END, MANGLED_TRACE_END)                                                                \
    X(TRACE_END_ENTRY, MANGLED_TRACE_END_ENTRY)                                                    \
    X(REGISTER_WITH_FUNCTION, MANGLED_REGISTER_WITH_FUNCTION)                                      \
    X(REGISTER_WITH_MODULE, MANGLED_REGISTER_WITH_MODULE)                                          \
    X(LEGACY_RUN, MANGLED_LEGACY_RUN)                                                              \
    X(RUN_SAFELY, MANGLED_RUN_SAFELY)                                                              \
    /* void raw_svector_ostream::write_impl(const char *, size_t) */                               \
    X(WRITE_TO_VECTOR, "_ZN4llvm19raw_svector_ostream10write_implEPKcm")                           \
    /* void raw_string_ostream::write_impl(const char *, size_t) */                                \
    X(WRITE_TO_STRING, "_ZN4llvm18raw_string_ostream10write_implEPKcm")                            \
    /* timeTraceProfilerInitialize(unsigned, StringRef, bool), from 19 */                          \
    X(TRACE_INITIALIZE, "_ZN4llvm27timeTraceProfilerInitializeEjNS_9StringRefEb")                  \
    /* void TimeProfilingPassesHandler::registerCallbacks(PassInstrumentationCallbacks &), from 16 \
     */                                                                                            \
    X(REGISTER_HANDLER, "_ZN4llvm26TimeProfilingPassesHandler17registerCallbacksERNS_"             \
                        "28PassInstrumentationCallbacksE")                                         \
    X(TRACE_CLEANUP, "_ZN4llvm24timeTraceProfilerCleanupEv")                                       \
    /* PreservedAnalyses PassManager<Module>::run(Module &, AnalysisManager<Module> &) */          \
    X(RUN_ON_MODULE,                                                                               \
      "_ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_")             \
    X(MODULE_ID, MANGLED_TYPE_ID("6Module"))                                                       \
    X(FUNCTION_ID, MANGLED_TYPE_ID("8Function"))                                                   \
    X(LOOP_ID, MANGLED_TYPE_ID("4Loop"))                                                           \
    X(SCC_ID, MANGLED_TYPE_ID("13LazyCallGraph3SCC"))                                              \
    /* unsigned Function::getInstructionCount() const */                                           \
    X(INSTRUCTION_COUNT, "_ZNK4llvm8Function19getInstructionCountEv")                              \
    X(GET_VERSION, "LLVMGetVersion") /* From 16. */                                                \
    X(MODULE_NAME, "LLVMGetModuleIdentifier")                                                      \
    X(VALUE_NAME, "LLVMGetValueName2")                                                             \
    X(BLOCK_AS_VALUE, "LLVMBasicBlockAsValue")                                                     \
    X(BLOCK_PARENT, "LLVMGetBasicBlockParent")                                                     \
    X(AS_FUNCTION, "LLVMIsAFunction")                                                              \
    X(FIRST_BLOCK, "LLVMGetFirstBasicBlock")                                                       \
    X(NEXT_BLOCK, "LLVMGetNextBasicBlock")                                                         \
    X(FIRST_INSTRUCTION, "LLVMGetFirstInstruction")                                                \
    X(NEXT_INSTRUCTION, "LLVMGetNextInstruction")                                                  \
    X(AS_DEBUG_INTRINSIC, "LLVMIsADbgInfoIntrinsic")                                               \
    X(FIRST_USE, "LLVMGetFirstUse")                                                                \
    X(NEXT_USE, "LLVMGetNextUse")                                                                  \
    X(USER, "LLVMGetUser")                                                                         \
    X(AS_INSTRUCTION, "LLVMIsAInstruction")                                                        \
    X(INSTRUCTION_PARENT, "LLVMGetInstructionParent")                                              \
    X(AS_CALL, "LLVMIsACallInst")                                                                  \
    X(AS_INVOKE, "LLVMIsAInvokeInst")                                                              \
    X(CALLED_VALUE, "LLVMGetCalledValue")                                                          \
    X(ATTRIBUTE_KIND, "LLVMGetEnumAttributeKindForName")                                           \
    X(ATTRIBUTE_AT, "LLVMGetEnumAttributeAtIndex")                                                 \
    X(FIRST_FUNCTION, "LLVMGetFirstFunction")                                                      \
    X(NEXT_FUNCTION, "LLVMGetNextFunction")

enum llvm_symbol {
#define X(symbol, name) LLVM_##symbol,
    LLVM_SYMBOLS(X)
#undef X
    LLVM_SYMBOL_COUNT
};

struct llvm {
    struct llvm *next;
    void *entries[LLVM_SYMBOL_COUNT]; /* NULL for what this LLVM lacks. */
    /* The same, but past any redirect: what a hook calls. */
    void *originals[LLVM_SYMBOL_COUNT];
    void (*operator_delete)(void *);
    size_t sizes[LLVM_SYMBOL_COUNT]; /* Known only if it is static. */
    bool is_static; /* It is linked into the program, which may lack any function that it does not
                       use. */
    unsigned version[3]; /* Zeros before 16. */
    bool is_known;       /* Unless it is, call nothing of it, and read no argument. */
};

/* Calls `symbol` as a function of `type`. */
#define LLVM_CALL(llvm, symbol, type, ...) \
    ((__typeof__(type) *)(llvm)->originals[symbol])(__VA_ARGS__)

static inline bool llvm_has_all(const struct llvm *llvm, const enum llvm_symbol *symbols,
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!llvm->entries[symbols[i]])
            return false;
    }
    return true;
}

struct llvm_caller {
    const struct llvm_caller *next;
    struct loaded_file file;
    struct llvm *llvm;
};

extern const struct llvm_caller *llvm_callers HIDDEN;

/* The one whose entries are redirected, for the hooks that those lead to. */
extern struct llvm *llvm_redirected HIDDEN;

/* The LLVM that has `symbol` in a scope for dlsym, or NULL. */
struct llvm *llvm_in(void *scope, enum llvm_symbol symbol);

/* The LLVM that is linked into the program at this address, if it has its symbols; or NULL. */
struct llvm *llvm_in_program(const void *program);

/* Tells the unit which LLVM this is. */
void llvm_describe(const struct llvm *llvm);

struct llvm *llvm_look_up(const void *caller, enum llvm_symbol symbol);

/* The LLVM whose `symbol` the code at `caller` meant to call, or NULL if there is none. */
static inline struct llvm *llvm_for(const void *caller, enum llvm_symbol symbol) {
    const struct llvm_caller *known = __atomic_load_n(&llvm_callers, __ATOMIC_ACQUIRE);
    for (; known; known = known->next) {
        if (symbols_file_holds(&known->file, caller) && known->llvm->entries[symbol])
            return known->llvm;
    }
    return llvm_look_up(caller, symbol);
}

/* Exports a hook for the callers of a known LLVM. Other calls go to their own LLVM untouched. */
#define LLVM_INTERPOSE(symbol, hook) ABI_EXPORT(MANGLED_##symbol, hook, llvm_choose, LLVM_##symbol)
void *llvm_choose(const struct abi_gate *gate, const void *caller);

/* A hook for the calls that LLVM makes to itself, which no interposer sees. A list of these ends
 * with a NULL replacement. */
struct llvm_hook {
    enum llvm_symbol symbol;
    void *replacement;
};

/* Redirects all hooks, once in a process, leaving out the symbols that this LLVM lacks. Without
 * `with_time_trace`, only those of the pass managers. Returns NULL, or the reason why not. */
const char *llvm_redirect(struct llvm *llvm, bool with_time_trace);

#endif

#include "companion/counting/instrument.h"

#include "companion/counting/plan.h"
#include "include/count_format.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "ccprof.counted"
#define CONSTRUCTORS "llvm.global_ctors"
/* A link keeps one copy of the runtime, so its name changes with its version. */
#define RUNTIME_SYMBOL "__ccprof_start_counting_1"
#define HEADER_WORDS (sizeof(struct count_block) / sizeof(uint64_t))

#ifdef __x86_64__
__asm__(".pushsection .rodata\n"
        "runtime_start: .incbin \"companion/counting/runtime.bin\"\n"
        "runtime_end: .popsection");
#else
__asm__(".pushsection .rodata\nruntime_start:\nruntime_end: .popsection");
#endif
extern const uint8_t runtime_start[] __attribute__((visibility("hidden")));
extern const uint8_t runtime_end[] __attribute__((visibility("hidden")));

struct llvm_c llvm_c;
static char *runtime_assembly;

const char *instrument_prepare(const void *llvm_code) {
    Dl_info file;
    void *library =
        dladdr(llvm_code, &file) ? dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_complete = library != NULL;
#define X(result, name, parameters) \
    is_complete = is_complete && (llvm_c.name = dlsym(library, "LLVM" #name));
    LLVM_C_FUNCTIONS(X)
#undef X
    dlerror();
    size_t size = (uintptr_t)runtime_end - (uintptr_t)runtime_start;
    if (!is_complete || !size)
        return size ? "this LLVM lacks part of its C API" : "ccprof counts on x86-64 only";
    char *end = runtime_assembly = malloc(sizeof ".ascii \"\"" + size * strlen("\\377"));
    for (size_t i = 0; end && i < size; i++)
        end += sprintf(end, "%s\\%o%s", i ? "" : ".ascii \"", runtime_start[i],
                       i + 1 < size ? "" : "\"");
    return runtime_assembly ? NULL : "there is no memory";
}

struct editor {
    ref module;
    ref context;
    ref builder;
    ref word; /* The type. */
};

static unsigned attribute(const char *name) {
    return llvm_c.GetEnumAttributeKindForName(name, strlen(name));
}

static ref word(const struct editor *editor, uint64_t value) {
    return llvm_c.ConstInt(editor->word, value, false);
}

static ref add_global(const struct editor *editor, const char *name, ref value, int linkage) {
    ref global = llvm_c.AddGlobal(editor->module, llvm_c.TypeOf(value), name);
    llvm_c.SetInitializer(global, value);
    llvm_c.SetLinkage(global, linkage);
    return global;
}

static ref add_function(const struct editor *editor, const char *name, ref type,
                        const char *const *attributes) {
    ref function = llvm_c.AddFunction(editor->module, name, type);
    for (; *attributes; attributes++)
        llvm_c.AddAttributeAtIndex(
            function, LLVM_FUNCTION_INDEX,
            llvm_c.CreateEnumAttribute(editor->context, attribute(*attributes), 0));
    llvm_c.PositionBuilderAtEnd(editor->builder,
                                llvm_c.AppendBasicBlockInContext(editor->context, function, ""));
    return function;
}

/* A function that claims to write no memory could lose its calls, and its counts with them. */
static void drop_purity(ref module) {
    const unsigned kinds[] = {attribute("memory"), attribute("readnone"), attribute("readonly"),
                              attribute("argmemonly"), attribute("speculatable")};
    for (ref function = llvm_c.GetFirstFunction(module); function;
         function = llvm_c.GetNextFunction(function)) {
        for (ref block = llvm_c.GetFirstBasicBlock(function); block;
             block = llvm_c.GetNextBasicBlock(block)) {
            for (ref at = llvm_c.GetFirstInstruction(block); at;
                 at = llvm_c.GetNextInstruction(at)) {
                ref callee = llvm_c.IsACallInst(at) || llvm_c.IsAInvokeInst(at)
                                 ? llvm_c.IsAFunction(llvm_c.GetCalledValue(at))
                                 : NULL;
                for (size_t i = 0; callee && llvm_c.GetFirstBasicBlock(callee) &&
                                   i < sizeof kinds / sizeof *kinds;
                     i++) {
                    if (!kinds[i])
                        continue;
                    llvm_c.RemoveCallSiteEnumAttribute(at, LLVM_FUNCTION_INDEX, kinds[i]);
                    llvm_c.RemoveEnumAttributeAtIndex(callee, LLVM_FUNCTION_INDEX, kinds[i]);
                }
            }
        }
    }
}

/* They have whole pages to themselves, for the runtime to map a file over. */
static ref add_counters(const struct editor *editor, const struct plan *plan, bool is_atomic) {
    ref type = llvm_c.ArrayType(
        editor->word, (unsigned)(count_table_offset(plan->point_count) / sizeof(uint64_t)));
    ref counters =
        add_global(editor, "__ccprof_counters", llvm_c.ConstNull(type), LLVM_INTERNAL_LINKAGE);
    llvm_c.SetAlignment(counters, COUNTS_PAGE);
    unsigned unchecked =
        llvm_c.GetMDKindIDInContext(editor->context, "nosanitize", sizeof "nosanitize" - 1);
    ref empty = llvm_c.MDNodeInContext(editor->context, NULL, 0);
    ref builder = editor->builder;
    for (size_t i = 0; i < plan->point_count; i++) {
        if (!plan->points[i])
            continue;
        llvm_c.PositionBuilderBefore(builder, plan->points[i]);
        ref address = llvm_c.BuildInBoundsGEP2(
            builder, type, counters, (ref[]){word(editor, 0), word(editor, HEADER_WORDS + i)}, 2,
            "");
        if (is_atomic) {
            llvm_c.BuildAtomicRMW(builder, LLVM_ATOMIC_ADD, address, word(editor, 1),
                                  LLVM_MONOTONIC, false);
            continue;
        }
        ref load = llvm_c.BuildLoad2(builder, editor->word, address, "");
        ref store = llvm_c.BuildStore(builder, llvm_c.BuildAdd(builder, load, word(editor, 1), ""),
                                      address);
        llvm_c.SetMetadata(load, unchecked, empty);
        llvm_c.SetMetadata(store, unchecked, empty);
    }
    return counters;
}

static ref add_constructor(const struct editor *editor, const struct plan *plan, ref counters) {
    ref nothing = llvm_c.VoidTypeInContext(editor->context);
    ref plain_type = llvm_c.FunctionType(nothing, NULL, 0, false);
    ref runtime_type = llvm_c.FunctionType(
        nothing, (ref[]){editor->word, editor->word, editor->word, editor->word}, 4, false);
    ref runtime =
        add_function(editor, RUNTIME_SYMBOL, runtime_type,
                     (const char *const[]){"naked", "noinline", "optnone", "nounwind", NULL});
    llvm_c.SetLinkage(runtime, LLVM_LINK_ONCE_ODR_LINKAGE);
    llvm_c.SetVisibility(runtime, LLVM_HIDDEN);
    llvm_c.SetComdat(runtime, llvm_c.GetOrInsertComdat(editor->module, RUNTIME_SYMBOL));
    llvm_c.BuildCall2(editor->builder, plain_type,
                      llvm_c.ConstInlineAsm(plain_type, runtime_assembly, "~{memory}", true, false),
                      NULL, 0, "");
    llvm_c.BuildUnreachable(editor->builder);

    ref table = add_global(
        editor, "__ccprof_table",
        llvm_c.ConstStringInContext(editor->context, plan->table, (unsigned)plan->table_size, true),
        LLVM_INTERNAL_LINKAGE);
    llvm_c.SetGlobalConstant(table, true);
    ref constructor = add_function(editor, "__ccprof_constructor", plain_type,
                                   (const char *const[]){"noinline", "optnone", "nounwind", NULL});
    llvm_c.SetLinkage(constructor, LLVM_INTERNAL_LINKAGE);
    ref arguments[] = {llvm_c.ConstPtrToInt(counters, editor->word),
                       word(editor, plan->point_count), llvm_c.ConstPtrToInt(table, editor->word),
                       word(editor, plan->table_size)};
    llvm_c.BuildCall2(editor->builder, runtime_type, runtime, arguments, 4, "");
    llvm_c.BuildRetVoid(editor->builder);
    return constructor;
}

/* `entries` has room for the module's constructors and one more. */
static void list_constructor(const struct editor *editor, ref constructor, ref *entries,
                             unsigned count) {
    ref old = llvm_c.GetNamedGlobal(editor->module, CONSTRUCTORS);
    for (unsigned i = 0; i < count; i++)
        entries[i] = llvm_c.GetOperand(llvm_c.GetInitializer(old), i);
    if (old)
        llvm_c.DeleteGlobal(old);
    ref first = llvm_c.ConstInt(llvm_c.IntTypeInContext(editor->context, 32), 0, false);
    ref no_data =
        llvm_c.ConstNull(llvm_c.PointerType(llvm_c.IntTypeInContext(editor->context, 8), 0));
    entries[count] = llvm_c.ConstStructInContext(editor->context,
                                                 (ref[]){first, constructor, no_data}, 3, false);
    add_global(editor, CONSTRUCTORS,
               llvm_c.ConstArray(llvm_c.TypeOf(entries[count]), entries, count + 1),
               LLVM_APPENDING_LINKAGE);
}

static bool carry_out(ref module, const struct plan *plan, bool is_atomic) {
    ref old = llvm_c.GetNamedGlobal(module, CONSTRUCTORS);
    unsigned count = old ? (unsigned)llvm_c.GetNumOperands(llvm_c.GetInitializer(old)) : 0;
    ref *entries = calloc(count + 1, sizeof(ref));
    if (!entries)
        return false;
    ref context = llvm_c.GetModuleContext(module);
    struct editor editor = {module, context, llvm_c.CreateBuilderInContext(context),
                            llvm_c.IntTypeInContext(context, 64)};
    drop_purity(module);
    ref counters = add_counters(&editor, plan, is_atomic);
    /* A new builder has no source location to pass on. */
    llvm_c.DisposeBuilder(editor.builder);
    editor.builder = llvm_c.CreateBuilderInContext(context);
    list_constructor(&editor, add_constructor(&editor, plan, counters), entries, count);
    llvm_c.DisposeBuilder(editor.builder);
    free(entries);
    return true;
}

const char *instrument_module(void *module, struct counting_choices choices) {
    size_t size;
    const char *name = llvm_c.GetModuleIdentifier(module, &size);
    /* In LTO, rustc optimises its modules again, and those of libraries, which go by their objects.
     */
    if (llvm_c.GetNamedMetadata(module, MARK, strlen(MARK)) ||
        (size > 2 && memcmp(name + size - 2, ".o", 2) == 0))
        return NULL;
    llvm_c.GetOrInsertNamedMetadata(module, MARK, strlen(MARK));
    const char *target = llvm_c.GetTarget(module);
    const char *problem = NULL;
    struct plan plan = {0};
    if (strncmp(target, "x86_64", strlen("x86_64")) != 0 || !strstr(target, "linux") ||
        strstr(target, "x32"))
        problem = "its target is not x86-64 Linux";
    else if (!plan_make(&plan, module, choices) ||
             (plan.point_count && !carry_out(module, &plan, choices.is_atomic)))
        problem = "there is no memory";
    if (choices.strips_debug_information)
        llvm_c.StripModuleDebugInfo(module);
    free(plan.points);
    free(plan.table);
    return problem;
}

/* Where each function that gets IR is defined, and which other one brought it in. */
#include "hooks/clang/sources.h"
#include "hooks/llvm/forced_calls.h"
#include "hooks/llvm/ir.h"
#include "preload/names.h"

static const struct llvm *host;
static bool is_emitting;
static struct definition_record *first_emitted;

static void (*emit)(void *module, struct global_declaration global, void *value);
static void (*start)(void *builder, struct global_declaration global, uintptr_t type,
                     void *function, void *information, void *arguments, source_location location,
                     source_location body);

void definitions_reset(const struct llvm *llvm) {
    host = llvm;
    is_emitting = false;
    llvm_forced_calls_are_due = true;
}

static uint32_t number_of(struct thread *thread, struct text symbol) {
    const struct string *string = symbol.size ? names_string(thread, symbol) : NULL;
    return string ? string->number : 0;
}

static void add_definition(struct thread *thread, struct global_declaration global, uint32_t symbol,
                           uint32_t caller) {
    struct definition_record record = {
        .symbol = symbol,
        .caller = caller,
        .place = sources_place_of_declaration(thread, declaration_of_global(global), false)};
    void *added =
        thread_append(thread, RECORD_DEFINITION, &record, sizeof record, TEXT(""), 0).record;
    first_emitted = first_emitted ? first_emitted : added;
}

static void on_start(void *builder, struct global_declaration global, uintptr_t type,
                     void *function, void *information, void *arguments, source_location location,
                     source_location body) {
    struct thread *thread = sources_thread();
    if (thread)
        add_definition(thread, global, number_of(thread, llvm_ir_symbol(host, function)),
                       number_of(thread, llvm_ir_latest_user(host, function)));
    start(builder, global, type, function, information, arguments, location, body);
}

static void on_emit(void *module, struct global_declaration global, void *value) {
    struct thread *thread = sources_thread();
    if (!thread || is_emitting || declarations_are_busy()) {
        emit(module, global, value);
        return;
    }
    is_emitting = true;
    first_emitted = NULL;
    uint32_t caller = number_of(thread, llvm_ir_latest_user(host, value));
    struct moment begun = moment_now(thread);
    emit(module, global, value);
    is_emitting = false;
    if (!(thread = sources_thread()))
        return;
    struct moment end = moment_now(thread);
    /* A constructor's form can be another's alias, and have no body, but that one has no user yet.
     */
    if (!first_emitted && (caller || span_is_kept(thread, begun, end)))
        add_definition(thread, global, 0, caller);
    if (first_emitted)
        first_emitted->making_us = (uint32_t)(moments_apart(begun, end) / 1000);
}

const struct entry_hook definition_hooks[] = {
    /* void CodeGenModule::EmitGlobalDefinition(GlobalDecl, GlobalValue *) */
    {{"_ZN5clang7CodeGen13CodeGenModule20EmitGlobalDefinitionENS_"
      "10GlobalDeclEPN4llvm11GlobalValueE"},
     on_emit,
     .original = (void **)&emit},
    /* void CodeGenFunction::StartFunction(GlobalDecl, QualType, Function *, const CGFunctionInfo &,
     * const FunctionArgList &, SourceLocation, SourceLocation) */
    {{"_ZN5clang7CodeGen15CodeGenFunction13StartFunctionENS_10GlobalDeclENS_"
      "8QualTypeEPN4llvm8FunctionERKNS0_14CGFunctionInfoERKNS0_15FunctionArgListENS_"
      "14SourceLocationESD_"},
     on_start,
     .original = (void **)&start},
    {.names = {NULL}},
};

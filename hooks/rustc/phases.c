#include "hooks/rustc/phases.h"

#include "hooks/llvm/back_end.h"
#include "hooks/rustc/cache.h"
#include "hooks/rustc/items.h"
#include "hooks/rustc/macros.h"
#include "preload/companion.h"
#include "preload/watched.h"

#include "hooks/rustc/proofs.h"
#include "preload/thread.h"
#include <stdio.h>

#define MOST_WAYS 5
/* A smaller function only calls the next way's, and may have no room for a jump before that. */
#define SMALLEST_BODY 32
/* It implies phases, and is none itself. */
#define GENERATED_CODE ""

struct phase {
    const char *name;                 /* As -Ztime-passes or -Zself-profile has it. */
    const char *functions[MOST_WAYS]; /* The first that this rustc has is watched. */
    enum category category;
    enum rust_key key;
    /* It cannot have been skipped if this phase ran. One that nothing implies is a bonus, and is
     * not missed. */
    const char *implied_by;
};

#define CALLERS_OF(query) CALLER_OF(query), OLD_CALLER_OF(query)
#define QUERY(query, provider) query, {CALLERS_OF(query), provider "::" query}, CATEGORY_FRONTEND
#define QUERY_BY(query, provider) query, {CALLERS_OF(query), provider}, CATEGORY_FRONTEND
#define BACKEND(trait, method) \
    "<rustc_codegen_llvm::LlvmCodegenBackend as rustc_codegen_ssa::traits::" trait ">::" method
#define CONST_EVAL "rustc_const_eval::const_eval::eval_queries::"
#define LTO(method) BACKEND("write::WriteBackendMethods", method)
#define PROC_MACRO(type, trait)                                                            \
    SCOPE_PROC_MACRO,                                                                      \
        {"<rustc_expand::proc_macro::" type " as rustc_expand::base::" trait ">::expand"}, \
        CATEGORY_FRONTEND

// clang-format off
static const struct phase phases[] = {
    {"parse_crate", {"rustc_interface::passes::parse", "rustc_parse::parse_crate_from_file"},
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {SCOPE_EXPAND_CRATE, {"<rustc_expand::expand::MacroExpander>::expand_crate"},
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {PROC_MACRO("DeriveProcMacro", "MultiItemModifier"), KEY_NONE, NULL},
    {PROC_MACRO("AttrProcMacro", "AttrProcMacro"), KEY_NONE, NULL},
    {PROC_MACRO("BangProcMacro", "BangProcMacro"), KEY_NONE, NULL},
    {"resolve_crate", {"<rustc_resolve::Resolver>::resolve_crate"},
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {"early_lint_checks", {CALLER_OF("early_lint_checks"), "rustc_interface::passes::early_lint_checks"},
     .category = CATEGORY_FRONTEND},
    {"hir_lowering",
     {CALLER_OF("lower_to_hir"), CALLER_OF("hir_crate"),
      "rustc_ast_lowering::lower_to_hir", "rustc_ast_lowering::lower_crate"},
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {QUERY("analysis", "rustc_interface::passes"), .implied_by = "codegen_crate"},
    {"type_check_crate", {"rustc_hir_analysis::check_crate", "rustc_typeck::check_crate"},
     CATEGORY_FRONTEND, KEY_CONTEXT, "analysis"},
    {QUERY("coherent_trait", "rustc_hir_analysis::coherence"), KEY_TRAIT, NULL},
    {QUERY_BY("specialization_graph_of",
              "rustc_trait_selection::traits::specialize::specialization_graph_provider"),
     KEY_TRAIT, NULL},
    {QUERY(SCOPE_OBLIGATION, "rustc_traits::evaluate_obligation"), KEY_NONE, NULL},
    {QUERY("check_well_formed", "rustc_hir_analysis::check::wfcheck"), KEY_LOCAL, NULL},
    {"typeck", {CALLER_OF("typeck_root"), CALLERS_OF("typeck"), "rustc_hir_typeck::typeck_root",
                "rustc_hir_typeck::typeck"},
     CATEGORY_FRONTEND, KEY_LOCAL, "mir_borrowck"},
    {QUERY("check_match", "rustc_mir_build::thir::pattern::check_match"), KEY_LOCAL, NULL},
    {QUERY("mir_built", "rustc_mir_transform"), KEY_LOCAL, "mir_borrowck"},
    {QUERY("mir_borrowck", "rustc_borrowck"), KEY_LOCAL, "mir_drops_elaborated_and_const_checked"},
    {QUERY("mir_drops_elaborated_and_const_checked", "rustc_mir_transform"), KEY_LOCAL, NULL},
    {QUERY("optimized_mir", "rustc_mir_transform"), KEY_ANY_CRATE, GENERATED_CODE},
    {QUERY_BY("eval_to_allocation_raw", CONST_EVAL "eval_to_allocation_raw_provider"), KEY_CONSTANT, NULL},
    {QUERY_BY("eval_static_initializer", CONST_EVAL "eval_static_initializer_provider"), KEY_ANY_CRATE, NULL},
    {"lint_checking", {"rustc_lint::late::check_crate"}, CATEGORY_FRONTEND, .implied_by = "analysis"},
    {QUERY(SCOPE_COLLECT_INSTANCES, "rustc_monomorphize::partitioning"),
     .implied_by = GENERATED_CODE},
    {SCOPE_METADATA, {"rustc_metadata::fs::encode_and_write_metadata"},
     CATEGORY_FRONTEND, .implied_by = GENERATED_CODE},
    {"codegen_crate", {BACKEND("backend::CodegenBackend", "codegen_crate")},
     CATEGORY_WAIT, .implied_by = GENERATED_CODE},
    {SCOPE_MAKE_IR, {BACKEND("backend::ExtraBackendMethods", "compile_codegen_unit")},
     .category = CATEGORY_FRONTEND},
    {"finish_ongoing_codegen", {BACKEND("backend::CodegenBackend", "join_codegen")},
     CATEGORY_WAIT, .implied_by = GENERATED_CODE},
    {"LLVM_thinlto", {LTO("run_thin_lto")}, .category = CATEGORY_BACKEND},
    {"LLVM_lto_optimize", {LTO("optimize_and_codegen_thin"), LTO("optimize_thin")},
     .category = CATEGORY_BACKEND},
    {SCOPE_FAT_LTO,
     {LTO("optimize_and_codegen_fat_lto"), LTO("run_and_optimize_fat_lto"), LTO("run_fat_lto")},
     .category = CATEGORY_BACKEND},
    {"link_crate", {BACKEND("backend::CodegenBackend", "link")},
     CATEGORY_LINK, .implied_by = GENERATED_CODE},
    {"serialize_dep_graph", {"rustc_incremental::persist::save::save_dep_graph"},
     .category = CATEGORY_FRONTEND},
    {"serialize_work_products", {"rustc_incremental::persist::save::save_work_product_index"},
     .category = CATEGORY_FRONTEND},
    {SCOPE_KEEP_SESSION, {"rustc_incremental::persist::fs::finalize_session_directory"},
     .category = CATEGORY_FRONTEND},
    {"incr_comp_load_query_result_cache", {"rustc_incremental::persist::load::load_query_result_cache"},
     .category = CATEGORY_FRONTEND},
    {"load_dep_graph", {"rustc_incremental::persist::load::setup_dep_graph"},
     .category = CATEGORY_FRONTEND},
};
// clang-format on

#define PHASE_COUNT COUNT_OF(phases)

LARGE static struct hook {
    struct watch watch;
    struct text name;
    enum rust_key key;
    bool has_run;
} hooks[PHASE_COUNT];

/* rustc does its work on a thread that it starts, which is the first to come here. */
static void begin_compile(struct thread *thread) {
    static bool has_begun;
    if (!__atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED))
        scope_begin(thread, TEXT("ExecuteCompiler"), CATEGORY_COMPILER);
}

static bool enter(struct watch *watch, const uintptr_t *arguments) {
    struct hook *hook = (struct hook *)watch;
    struct thread *thread = thread_current();
    if (!thread || rustc_items_is_foreign(hook->key, arguments))
        return false;
    __atomic_store_n(&hook->has_run, true, __ATOMIC_RELAXED);
    if (thread->depth == 0)
        begin_compile(thread);
    enum category category = phases[hook - hooks].category;
    if (text_equal(hook->name, TEXT(SCOPE_PROC_MACRO)))
        rustc_macros_name_open(thread);
    else if (category == CATEGORY_WAIT)
        rustc_cache_find_session();
    else if (text_equal(hook->name, TEXT(SCOPE_KEEP_SESSION)))
        rustc_cache_count();
    if (!watched_begin(thread, hook->name, category, NULL))
        return false;
    rustc_items_name(thread, hook->key, arguments);
    return true;
}

static void note_phases(const char *what, const bool chosen[PHASE_COUNT]) {
    char list[800] = "";
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        size_t used = strlen(list);
        if (chosen[i])
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", phases[i].name);
    }
    if (list[0])
        unit_note("these phases count in the ones around them, since %s: %s", what, list);
}

/* Takes the first of the phase's functions that was found. Returns the next phase's. */
static const struct function_extent *choose(size_t index, const struct function_extent *found) {
    const struct phase *phase = &phases[index];
    struct hook *hook = &hooks[index];
    for (size_t way = 0; way < MOST_WAYS && phase->functions[way]; way++, found++) {
        if (!found->entry || hook->watch.function.size >= SMALLEST_BODY)
            continue;
        *hook = (struct hook){
            {.enter = enter, .function = *found}, text_of(phase->name), phase->key, false};
        /* A provider is only ever asked about the local crate. */
        if (phase->key == KEY_ANY_CRATE && !strstr(phase->functions[way], CALLER_MARK))
            hook->key = KEY_LOCAL;
    }
    return found;
}

/* Those of the macros come first. */
static void watch_found(const struct function_extent *found) {
    struct watch *watches[RUSTC_MACRO_WATCH_COUNT + PHASE_COUNT];
    size_t count = rustc_macros_prepare(found, watches);
    found += RUSTC_MACRO_WATCH_COUNT;
    bool missing[PHASE_COUNT];
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        found = choose(i, found);
        missing[i] = phases[i].implied_by && !hooks[i].watch.enter;
        if (hooks[i].watch.enter)
            watches[count++] = &hooks[i].watch;
    }
    note_phases("this rustc has no symbol for them", missing);
    watched_attach(watches, count);

    const char *problem = NULL;
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        missing[i] = phases[i].implied_by && hooks[i].watch.problem;
        problem = missing[i] ? hooks[i].watch.problem : problem;
        if (hooks[i].watch.original)
            unit_attached("front end", "redirected");
    }
    note_phases(problem, missing);
}

void rustc_phases_attach(const void *driver, unsigned minor) {
    const char
        *names[RUSTC_CALL_NAME_COUNT + RUSTC_MACRO_WATCH_COUNT + RUSTC_INSTANCE_FUNCTION_COUNT +
               RUSTC_PROOF_FUNCTION_COUNT + PHASE_COUNT * MOST_WAYS];
    struct function_extent found[COUNT_OF(names)];
    const char **end = mempcpy(names, rustc_call_names, sizeof rustc_call_names);
    end = mempcpy(end, rustc_instance_functions, sizeof rustc_instance_functions);
    end = mempcpy(end, rustc_macro_functions, sizeof rustc_macro_functions);
    size_t count = (size_t)(end - names);
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        for (size_t way = 0; way < MOST_WAYS && phases[i].functions[way]; way++)
            names[count++] = phases[i].functions[way];
    }
    memcpy(names + count, rustc_proof_functions, sizeof rustc_proof_functions);
    const char *problem = companion_find(driver, names, found, count + RUSTC_PROOF_FUNCTION_COUNT);
    if (problem) {
        unit_note("the front end is missing: %s", problem);
        return;
    }
    rustc_calls_start(found, minor);
    rustc_items_attach(found + RUSTC_CALL_NAME_COUNT);
    rustc_proofs_attach(found + count);
    watch_found(found + RUSTC_CALL_NAME_COUNT + RUSTC_INSTANCE_FUNCTION_COUNT);
}

static bool has_run(const char *name) {
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        if (strcmp(phases[i].name, name) == 0)
            return hooks[i].has_run;
    }
    return back_end_has_generated_code();
}

void rustc_phases_check(bool had_cache, bool links) {
    bool silent[PHASE_COUNT];
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        const struct phase *phase = &phases[i];
        bool may_be_skipped =
            (had_cache && phase->key > KEY_CONTEXT) || (!links && phase->category == CATEGORY_LINK);
        silent[i] = phase->implied_by && hooks[i].watch.original && !hooks[i].has_run &&
                    !may_be_skipped && has_run(phase->implied_by);
    }
    note_phases("this rustc never called them, and may have them inlined", silent);
}

#include "hooks/rustc/phases.h"

#include "hooks/llvm/back_end.h"
#include "hooks/rustc/items.h"
#include "preload/companion.h"
#include "preload/watched.h"

#include <stdio.h>

#define MOST_WAYS 4
/* It implies phases, and is none itself. */
#define GENERATED_CODE ""

enum key {
    KEY_NONE,
    KEY_LOCAL,    /* fn(TyCtxt, LocalDefId) */
    KEY_ANY_CRATE /* fn(TyCtxt, DefId) in its first function, and as above in the others. */
};

struct phase {
    const char *name;                 /* As -Ztime-passes or -Zself-profile has it. */
    const char *functions[MOST_WAYS]; /* The first that this rustc has is watched. */
    enum category category;
    enum key key;
    /* It cannot have been skipped if this phase ran. One that nothing implies is a bonus, and is
     * not missed. */
    const char *implied_by;
};

/* Where the compiler was built with a profile, a query's provider is inlined into its caller, and
 * its own symbol is never called. That caller is never inlined, but only .symtab has it. */
#define CALLER_OF(query) \
    "rustc_query_impl::query_impl::" query "::invoke_provider_fn::__rust_begin_short_backtrace"
#define QUERY(query, provider) query, {CALLER_OF(query), provider "::" query}, CATEGORY_FRONTEND
#define BACKEND(trait, method) \
    "<rustc_codegen_llvm::LlvmCodegenBackend as rustc_codegen_ssa::traits::" trait ">::" method
#define LTO(method) BACKEND("write::WriteBackendMethods", method)
#define PROC_MACRO(type, trait)                                                            \
    SCOPE_PROC_MACRO,                                                                      \
        {"<rustc_expand::proc_macro::" type " as rustc_expand::base::" trait ">::expand"}, \
        CATEGORY_FRONTEND

// clang-format off
static const struct phase phases[] = {
    {"parse_crate", {"rustc_interface::passes::parse", "rustc_parse::parse_crate_from_file"},
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {"expand_crate", {"<rustc_expand::expand::MacroExpander>::expand_crate"},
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
     CATEGORY_FRONTEND, .implied_by = "analysis"},
    {QUERY("check_well_formed", "rustc_hir_analysis::check::wfcheck"), KEY_LOCAL, NULL},
    {"typeck", {CALLER_OF("typeck_root"), CALLER_OF("typeck"), "rustc_hir_typeck::typeck_root",
                "rustc_hir_typeck::typeck"},
     CATEGORY_FRONTEND, KEY_LOCAL, "mir_borrowck"},
    {QUERY("check_match", "rustc_mir_build::thir::pattern::check_match"), KEY_LOCAL, NULL},
    {QUERY("mir_built", "rustc_mir_transform"), KEY_LOCAL, "mir_borrowck"},
    {QUERY("mir_borrowck", "rustc_borrowck"), KEY_LOCAL, "mir_drops_elaborated_and_const_checked"},
    {QUERY("mir_drops_elaborated_and_const_checked", "rustc_mir_transform"), KEY_LOCAL, NULL},
    {QUERY("optimized_mir", "rustc_mir_transform"), KEY_ANY_CRATE, GENERATED_CODE},
    {"eval_to_allocation_raw",
     {CALLER_OF("eval_to_allocation_raw"),
      "rustc_const_eval::const_eval::eval_queries::eval_to_allocation_raw_provider"},
     .category = CATEGORY_FRONTEND},
    {"eval_static_initializer",
     {CALLER_OF("eval_static_initializer"),
      "rustc_const_eval::const_eval::eval_queries::eval_static_initializer_provider"},
     .category = CATEGORY_FRONTEND},
    {"lint_checking", {"rustc_lint::late::check_crate"}, CATEGORY_FRONTEND, .implied_by = "analysis"},
    {QUERY("collect_and_partition_mono_items", "rustc_monomorphize::partitioning"),
     .implied_by = GENERATED_CODE},
    {SCOPE_METADATA, {"rustc_metadata::fs::encode_and_write_metadata"},
     CATEGORY_FRONTEND, .implied_by = GENERATED_CODE},
    {"codegen_crate", {BACKEND("backend::CodegenBackend", "codegen_crate")},
     CATEGORY_WAIT, .implied_by = GENERATED_CODE},
    {"codegen_module", {BACKEND("backend::ExtraBackendMethods", "compile_codegen_unit")},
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
    {"load_dep_graph", {"rustc_incremental::persist::load::setup_dep_graph"},
     .category = CATEGORY_FRONTEND},
};
// clang-format on

#define PHASE_COUNT COUNT_OF(phases)

LARGE static struct hook {
    struct watch watch;
    struct text name;
    enum key key;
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
    if (!thread || (hook->key == KEY_ANY_CRATE && rustc_items_is_foreign(arguments)))
        return false;
    __atomic_store_n(&hook->has_run, true, __ATOMIC_RELAXED);
    if (thread->depth == 0)
        begin_compile(thread);
    if (!watched_begin(thread, hook->name, phases[hook - hooks].category, NULL))
        return false;
    if (hook->key != KEY_NONE)
        rustc_items_name(thread, arguments);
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
        if (!found->entry || hook->watch.enter)
            continue;
        *hook = (struct hook){
            {.enter = enter, .function = *found}, text_of(phase->name), phase->key, false};
        if (phase->key == KEY_ANY_CRATE && way > 0)
            hook->key = KEY_LOCAL;
    }
    return found;
}

static void watch_found(const struct function_extent *found) {
    struct watch *watches[PHASE_COUNT];
    size_t count = 0;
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

void rustc_phases_attach(const void *driver, const char *crate, unsigned minor) {
    const char *names[RUSTC_ITEM_FUNCTION_COUNT + PHASE_COUNT * MOST_WAYS];
    struct function_extent found[COUNT_OF(names)];
    size_t count = RUSTC_ITEM_FUNCTION_COUNT;
    memcpy(names, rustc_item_functions, sizeof rustc_item_functions);
    for (size_t i = 0; i < PHASE_COUNT; i++) {
        for (size_t way = 0; way < MOST_WAYS && phases[i].functions[way]; way++)
            names[count++] = phases[i].functions[way];
    }
    const char *problem = companion_find(driver, names, found, count);
    if (problem) {
        unit_note("the front end is missing: %s", problem);
        return;
    }
    rustc_items_start(found, crate, minor);
    watch_found(found + RUSTC_ITEM_FUNCTION_COUNT);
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
            (had_cache && phase->key != KEY_NONE) || (!links && phase->category == CATEGORY_LINK);
        silent[i] = phase->implied_by && hooks[i].watch.original && !hooks[i].has_run &&
                    !may_be_skipped && has_run(phase->implied_by);
    }
    note_phases("this rustc never called them, and may have them inlined", silent);
}

/* Each pass that runs, and the work that GCC does between and for its passes. */
#include "hooks/gcc/gcc.h"
#include "preload/settings.h"
#include "preload/symbols.h"
#include "preload/watched.h"

#include "preload/thread.h"
#include <dlfcn.h>

static struct loaded_file program;
static abi_any_function *execute_pass;
static const struct node *whole_unit_stage;
static bool notes_sizes;

/* Nearly all passes have the node at hand. A plugin's may have its name anywhere. */
COLD static struct node *node_of(struct thread *thread, const char *name) {
    struct loaded_file file;
    bool is_text = symbols_file_holds(&program, name) ||
                   (name && (gcc_reach.has_functions || symbols_file_at(name, &file)));
    return names_node(thread, thread->innermost->node,
                      is_text ? text_of(name) : TEXT("(unnamed pass)"), CATEGORY_PASS);
}

static void enter_ipa(struct thread *thread) {
    if (thread->depth == SIDE_DEPTH && scope_begin(thread, TEXT("IPA"), CATEGORY_BACKEND))
        whole_unit_stage = thread->innermost->node;
}

void passes_leave_ipa(struct thread *thread) {
    if (thread->depth && thread->innermost->node == whole_unit_stage)
        scope_end(thread);
}

/* Most calls find that the pass is turned off. */
static struct abi_result on_execute_pass(ABI_ANY_PARAMETERS) {
    const void *pass = (const void *)w1; // NOLINT(performance-no-int-to-ptr)
    struct thread *thread = thread_current();
    if (!thread || !thread->depth)
        return execute_pass(ABI_ANY_ARGUMENTS);
    bool works_on_function = FIELD(int, pass, AT_PASS_TYPE) < FIRST_IPA_PASS_TYPE;
    if (!works_on_function)
        enter_ipa(thread);
    works_on_function &= gcc_reach.has_functions;
    const char *name = FIELD(char *, pass, AT_PASS_NAME);
    struct node *node = names_recall(thread, thread->innermost->node, name);
    node = node ? node : node_of(thread, name);
    if (node && works_on_function && text_equal(node->name, TEXT("expand")))
        functions_measure_current(thread, true);
    if (node && works_on_function && text_equal(node->name, TEXT("einline")))
        functions_note_forced_calls(thread);
    if (!node || !scope_begin_node(thread, node))
        return execute_pass(ABI_ANY_ARGUMENTS);
    if (works_on_function)
        functions_enter_current(thread);
    if (works_on_function && notes_sizes)
        functions_note_size(thread, NULL);
    struct abi_result result = execute_pass(ABI_ANY_ARGUMENTS);
    if (!thread_current())
        return result;
    bool has_run = (uint8_t)result.first;
    if (has_run && works_on_function && notes_sizes)
        functions_note_size(thread, node);
    (has_run ? scope_end : scope_cancel)(thread);
    if (has_run && works_on_function)
        functions_measure_current(thread, false);
    return result;
}

const struct entry_hook pass_hooks[] = {
    /* bool execute_one_pass(opt_pass *) */
    {{"_Z16execute_one_passP8opt_pass"}, on_execute_pass, .original = (void **)&execute_pass},
    {.names = {NULL}},
};

enum condition {
    ALWAYS,
    WITH_DEBUG_INFORMATION,
    BY_CHANCE, /* It is no function's, and no work. */
    AFTER_IPA,
    UNTIL_END_OF_INPUT,
    INLINING, /* It changes the function outside any pass of its own. */
};

/* Analyses are named as in -ftime-report. A GCC that lacks one counts it in its caller. */
static const struct helper {
    const char *name;
    const char *symbol;
    enum category category;
    enum condition condition;
    unsigned debug_hook; /* Where the table of those has it, if it has no symbol. */
} helpers[] = {
    {"Parse", "_Z12c_parse_filev", CATEGORY_FRONTEND, UNTIL_END_OF_INPUT, 0},
    {"PerformPendingInstantiations", "_Z22c_parse_final_cleanupsv", .category = CATEGORY_FRONTEND},
    {"WritePCH", "_Z18c_common_write_pchv", .category = CATEGORY_FRONTEND},
    {"DebugType", "_Z24rest_of_type_compilationP9tree_nodei", CATEGORY_FRONTEND,
     WITH_DEBUG_INFORMATION, 0},
    {"DebugEarlyFinish", NULL, CATEGORY_PASS, WITH_DEBUG_INFORMATION, AT_DEBUG_EARLY_FINISH},
    {"DebugFinish", NULL, CATEGORY_PASS, WITH_DEBUG_INFORMATION, AT_DEBUG_FINISH},
    {"gimplify", "_Z22gimplify_function_treeP9tree_node", .category = CATEGORY_PASS},
    {"IPA summaries", "_Z26execute_ipa_summary_passesP14ipa_opt_pass_d", .category = CATEGORY_PASS},
    {"IPA transforms", "_Z26execute_all_ipa_transformsb", .category = CATEGORY_PASS},
    {"LTO stream out", "_Z19ipa_write_summariesv", .category = CATEGORY_PASS},
    {"varconst", "_ZN12symbol_table16output_variablesEv", CATEGORY_PASS, AFTER_IPA, 0},
    {"integration", "_Z21optimize_inline_callsP9tree_node", CATEGORY_ANALYSIS, INLINING, 0},
    {"tree SSA incremental", "_Z10update_ssaj", .category = CATEGORY_ANALYSIS},
    {"tree CFG cleanup", "_Z16cleanup_tree_cfgj", .category = CATEGORY_ANALYSIS},
    {"cfg cleanup", "_Z11cleanup_cfgi", .category = CATEGORY_ANALYSIS},
    {"tree PTA", "_Z19compute_may_aliasesv", .category = CATEGORY_ANALYSIS},
    {"df analysis", "_Z10df_analyzev", .category = CATEGORY_ANALYSIS},
    {SCOPE_COLLECTING, "_Z14ggc_mark_rootsv", CATEGORY_ANALYSIS, BY_CHANCE, 0},
};

LARGE static struct watch watches[COUNT_OF(helpers)];
static const void *const *debug_hooks;
static const void *dwarf_hooks;
static const struct node *latest_inlining;

static void note_inlining(struct thread *thread) {
    if (gcc_reach.has_functions)
        functions_note_size(thread, latest_inlining);
}

static bool enter_helper(struct watch *watch, const uintptr_t *arguments) {
    (void)arguments;
    const struct helper *helper = &helpers[watch - watches];
    struct thread *thread = thread_current();
    if (!thread || !thread->depth ||
        (helper->condition == WITH_DEBUG_INFORMATION && *debug_hooks != dwarf_hooks))
        return false;
    if (helper->condition == AFTER_IPA)
        passes_leave_ipa(thread);
    bool is_in_front_end = category_is_frontend(thread->innermost->node->category);
    if (!watched_begin(thread, text_of(helper->name),
                       is_in_front_end ? CATEGORY_FRONTEND : helper->category,
                       helper->condition == UNTIL_END_OF_INPUT        ? declarations_stop
                       : helper->condition == INLINING && notes_sizes ? note_inlining
                                                                      : NULL))
        return false;
    latest_inlining = helper->condition == INLINING ? thread->innermost->node : latest_inlining;
    if (helper->condition == BY_CHANCE) {
        thread->innermost->function = NULL;
        thread->frames[thread->depth - 1].work_before = --thread->stack->work;
    }
    scope_set_detail(thread, thread->innermost->function);
    return true;
}

void passes_watch_helpers(bool has_layout) {
    notes_sizes = settings()->ir_sizes;
    symbols_file_at(symbols_find(RTLD_DEFAULT, pass_hooks->names[0]), &program);
    debug_hooks = symbols_find(RTLD_DEFAULT, "debug_hooks");
    dwarf_hooks = debug_hooks ? symbols_find(RTLD_DEFAULT, "dwarf2_debug_hooks") : NULL;
    struct watch *found[COUNT_OF(helpers)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        const struct helper *helper = &helpers[i];
        if (helper->condition == WITH_DEBUG_INFORMATION && !(dwarf_hooks && has_layout))
            continue;
        void *entry = helper->symbol ? symbols_find(RTLD_DEFAULT, helper->symbol)
                      : dwarf_hooks  ? FIELD(void *, dwarf_hooks, helper->debug_hook)
                                     : NULL;
        watches[i] = (struct watch){enter_helper, .function = {entry, 0}};
        if (symbols_file_holds(&program, entry))
            found[count++] = &watches[i];
    }
    watched_attach(found, count);
}

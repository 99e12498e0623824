/* The functions that passes work on: their names, their sizes, where each is defined, and which
 * other one brought it in. */
#include "hooks/gcc/gcc.h"
#include "hooks/ir_sizes.h"
#include "preload/thread.h"

#define LONGEST_CHAIN 64
#define INITIALISERS "__static_initialization_and_destruction_"

struct function {
    struct table_entry entry;
    uint32_t uid;
    /* Its symbol, or its spelling while GCC has not mangled it. Overloads share that, so each has
     * totals of its own. */
    struct string name;
    bool has_symbol;
    struct definition_record *definition;
    struct function *first_callee; /* Of those whose definitions name it. */
    struct function *next_callee;
    struct weighted_link_record *forced_calls; /* By its latest caller. */
};

static struct table functions;
static struct function *latest;

static const tree *current_declaration;
static const void *const *current_body;
static const char *const *statement_names;
static void (*lower)(void *node);
static void (*compile)(void *node);

static struct text symbol_of(tree declaration) {
    struct text symbol = tree_text(tree_at(declaration, layout.declaration_symbol));
    return symbol.data[0] == '*' ? (struct text){symbol.data + 1, symbol.size - 1} : symbol;
}

static bool set_name(struct thread *thread, struct function *function, tree declaration) {
    struct text symbol = symbol_of(declaration);
    const struct string *name =
        names_string(thread, symbol.size ? symbol : spelling_of(declaration));
    if (!name)
        return false;
    function->has_symbol = symbol.size > 0;
    function->name.text = name->text;
    function->name.number = function->name.function->name = name->number;
    if (function->definition) {
        if (function->definition->caller == function->definition->symbol)
            function->definition->caller = name->number;
        function->definition->symbol = name->number;
    }
    for (struct function *callee = function->first_callee; callee; callee = callee->next_callee)
        callee->definition->caller = name->number;
    return true;
}

static const void *latest_call(tree declaration) {
    const void *node = FIELD(void *, declaration, layout.declaration_node);
    const void *edge = node && tree_at(node, layout.node_declaration) == declaration
                           ? FIELD(void *, node, layout.node_callers)
                           : NULL;
    return edge && FIELD(void *, edge, AT_EDGE_CALLEE) == node ? edge : NULL;
}

/* A constructor has several forms, which follow their origin. The one that is called may be only
 * an alias of the one that is compiled. */
static const void *latest_call_of_any_form(tree declaration) {
    const void *call = latest_call(declaration);
    tree origin = gcc_reach.has_sources ? tree_at(declaration, layout.declaration_origin) : NULL;
    for (tree form = tree_kind_of(origin) == TREE_FUNCTION ? tree_at(origin, AT_CHAIN) : NULL;
         !call && tree_kind_of(form) == TREE_FUNCTION &&
         tree_at(form, layout.declaration_origin) == origin;
         form = tree_at(form, AT_CHAIN))
        call = latest_call(form);
    return call;
}

static bool is_initialisers(tree function) {
    return strncmp(tree_own_name(function).data, INITIALISERS, strlen(INITIALISERS)) == 0;
}

/* GCC joins a unit's initialisers into one function, and each call in that has its variable's line.
 * The reader gives a function without a caller to the definition before it. */
static bool define_variable(struct thread *thread, const void *call) {
    const void *statement = gcc_reach.has_sources ? FIELD(void *, call, AT_EDGE_STATEMENT) : NULL;
    gcc_location location = statement ? location_at(statement, layout.statement_location) : 0;
    struct definition_record record = {0};
    if (location)
        record.place = declarations_around(thread, location_position(location));
    return record.place.kind == DECLARATION_VARIABLE &&
           thread_append(thread, RECORD_DEFINITION, &record, sizeof record, TEXT(""), 0).record;
}

static struct function *function_of(struct thread *thread, tree declaration, unsigned chain);

// NOLINTBEGIN(misc-no-recursion): the chain of callers is bounded
/* A compile meets a function just after what needs it, which the reader goes by if it has no
 * caller. A link meets them in any order. */
static void define(struct thread *thread, struct function *function, tree declaration,
                   unsigned chain) {
    const void *call = chain < LONGEST_CHAIN ? latest_call_of_any_form(declaration) : NULL;
    const void *node = call ? FIELD(void *, call, AT_EDGE_CALLER) : NULL;
    tree calling = node ? tree_at(node, layout.node_declaration) : NULL;
    struct function *caller = calling ? function_of(thread, calling, chain + 1) : NULL;
    if (caller &&
        (!caller->definition || (is_initialisers(calling) && define_variable(thread, call))))
        caller = NULL;
    const struct source_place *variable =
        is_initialisers(declaration) ? declarations_main_variable() : NULL;
    struct definition_record record = {
        .symbol = function->name.number,
        .caller = caller              ? caller->name.number
                  : gcc_reach.is_link ? function->name.number
                                      : 0,
        .place = variable ? *variable : location_place(thread, tree_location(declaration))};
    /* GCC puts it on the last line, which is some other declaration's. */
    if (!variable && is_initialisers(declaration))
        record.place.line = 0;
    record.place.kind = variable ? DECLARATION_VARIABLE : DECLARATION_FUNCTION;
    function->definition =
        thread_append(thread, RECORD_DEFINITION, &record, sizeof record, TEXT(""), 0).record;
    if (caller && function->definition) {
        function->next_callee = caller->first_callee;
        caller->first_callee = function;
    }
}

COLD static struct function *add_function(struct thread *thread, tree declaration, uint32_t uid,
                                          unsigned chain) {
    struct function_record *totals =
        thread_append(thread, RECORD_FUNCTION, &(struct function_record){0}, sizeof *totals,
                      TEXT(""), 0)
            .record;
    struct function *function = totals ? thread_allocate(thread, NULL, sizeof *function) : NULL;
    if (!function)
        return NULL;
    *function = (struct function){.uid = uid, .name.function = totals};
    table_add(&functions, &function->entry, hash_mix(0, uid));
    if (set_name(thread, function, declaration))
        define(thread, function, declaration, chain);
    return function;
}

/* The collector can give a declaration's address to another, but not its number. */
static struct function *function_of(struct thread *thread, tree declaration, unsigned chain) {
    uint32_t uid = FIELD(uint32_t, declaration, layout.declaration_uid);
    struct function *function = latest;
    if (!function || function->uid != uid) {
        if (!functions.buckets && !table_init(&functions))
            return NULL;
        function = (struct function *)table_chain(&functions, hash_mix(0, uid));
        while (function && function->uid != uid)
            function = (struct function *)function->entry.next;
        function = function ? function : add_function(thread, declaration, uid, chain);
    }
    if (function && !function->has_symbol && tree_at(declaration, layout.declaration_symbol))
        set_name(thread, function, declaration);
    return latest = function;
}

// NOLINTEND(misc-no-recursion)

/* Hundreds of passes in a row ask for the same one. The declaration may be NULL. */
HOT struct function *recall_function(struct thread *thread, tree declaration) {
    if (!declaration)
        return NULL;
    bool is_latest = latest && latest->has_symbol &&
                     latest->uid == FIELD(uint32_t, declaration, layout.declaration_uid);
    return is_latest ? latest : function_of(thread, declaration, 0);
}

HOT void enter(struct thread *thread, tree declaration) {
    struct function *function = recall_function(thread, declaration);
    if (function) {
        thread->innermost->function = &function->name;
        scope_set_detail(thread, &function->name);
    }
}

void functions_enter_current(struct thread *thread) {
    enter(thread, *current_declaration);
}

/* Its GIMPLE statements, without those for debug information; or 0 if it has no blocks of them. */
static uint32_t size_of(const void *body) {
    static unsigned debug_code;
    while (strcmp(statement_names[debug_code], "gimple_debug") != 0)
        debug_code++;
    const void *graph = body ? FIELD(void *, body, AT_FUNCTION_GRAPH) : NULL;
    uint32_t size = 0;
    for (const void *block = graph ? FIELD(void *, graph, 0) : NULL;
         block && !(FIELD(int, block, AT_BLOCK_FLAGS) & BLOCK_IS_RTL);
         block = FIELD(void *, block, AT_BLOCK_NEXT)) {
        for (const void *at = FIELD(void *, block, AT_BLOCK_STATEMENTS); at;
             at = FIELD(void *, at, layout.statement_next))
            size += FIELD(uint8_t, at, 0) != debug_code;
    }
    return size;
}

void functions_measure_current(struct thread *thread, bool is_last) {
    struct function *function = recall_function(thread, *current_declaration);
    struct function_record *totals = function ? function->name.function : NULL;
    if (totals && is_last)
        totals->ir_instructions = size_of(*current_body);
    else if (totals && !totals->first_ir_instructions && !totals->ir_instructions)
        totals->first_ir_instructions = size_of(*current_body);
}

/* An attribute in C++11's form has a list for a name: its namespace, and its own. */
static bool must_be_inlined(tree declaration) {
    for (tree at = tree_at(declaration, layout.declaration_attributes); at;
         at = tree_at(at, AT_CHAIN)) {
        tree name = tree_at(at, AT_LIST_PURPOSE);
        name = !name || tree_kind_of(name) == TREE_IDENTIFIER ? name : tree_at(name, AT_LIST_VALUE);
        if (tree_kind_of(name) == TREE_IDENTIFIER &&
            text_equal(tree_text(name), TEXT("always_inline")))
            return true;
    }
    return false;
}

static void count_forced_call(struct thread *thread, uint32_t caller, struct function *callee) {
    struct weighted_link_record first = {0, caller, callee->name.number, 0};
    if (!callee->forced_calls || callee->forced_calls->from != caller)
        callee->forced_calls =
            thread_append(thread, RECORD_FORCED_CALLS, &first, sizeof first, TEXT(""), 0).record;
    if (callee->forced_calls)
        callee->forced_calls->weight++;
}

void functions_note_forced_calls(struct thread *thread) {
    tree declaration = *current_declaration;
    const struct function *caller = recall_function(thread, declaration);
    const void *node = caller ? FIELD(void *, declaration, layout.declaration_node) : NULL;
    if (!node || tree_at(node, layout.node_declaration) != declaration)
        return;
    for (const void *edge = FIELD(void *, node, layout.node_callees);
         edge && FIELD(void *, edge, AT_EDGE_CALLER) == node;
         edge = FIELD(void *, edge, AT_EDGE_NEXT_CALLEE)) {
        tree called = tree_at(FIELD(void *, edge, AT_EDGE_CALLEE), layout.node_declaration);
        struct function *callee = must_be_inlined(called) ? recall_function(thread, called) : NULL;
        if (callee)
            count_forced_call(thread, caller->name.number, callee);
    }
}

void functions_note_size(struct thread *thread, const struct node *pass) {
    struct function *function = recall_function(thread, *current_declaration);
    if (function)
        ir_sizes_note(thread, &function->name, size_of(*current_body), pass);
}

static void work_on(void *node, struct text stage, void (*work)(void *node)) {
    struct thread *thread = gcc_reach.has_functions ? thread_current() : NULL;
    tree declaration = thread && thread->depth ? tree_at(node, layout.node_declaration) : NULL;
    bool has_begun =
        tree_kind_of(declaration) == TREE_FUNCTION && scope_begin(thread, stage, CATEGORY_BACKEND);
    if (has_begun)
        enter(thread, declaration);
    work(node);
    if (has_begun && thread_current())
        scope_end(thread);
}

static void on_lower(void *node) {
    work_on(node, TEXT("LowerFunction"), lower);
}

static void on_compile(void *node) {
    if (thread_current())
        passes_leave_ipa(thread_self);
    work_on(node, TEXT("OptFunction"), compile);
}

const struct entry_hook function_hooks[] = {
    {{"current_function_decl"}, .original = (void **)&current_declaration},
    {{"cfun"}, .original = (void **)&current_body},
    {{"gimple_code_name"}, .original = (void **)&statement_names},
    /* void cgraph_node::analyze() */
    {{"_ZN11cgraph_node7analyzeEv"}, on_lower, .original = (void **)&lower},
    /* void cgraph_node::expand() */
    {{"_ZN11cgraph_node6expandEv"}, on_compile, .original = (void **)&compile},
    {.names = {NULL}},
};

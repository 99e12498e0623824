/* The time of each declaration that is outside any function. The parser's own functions are not
 * exported, so as a declaration is finished it gets the time since the last one was. */
#include "hooks/gcc/gcc.h"
#include "preload/list.h"
#include "preload/symbols.h"
#include "preload/watched.h"

#include "preload/thread.h"
#include <dlfcn.h>
#include <stdlib.h>

/* One that asked for a template, or is initialised at run time. */
struct requester {
    gcc_location first;
    gcc_location last;
    struct source_place place;
};

static struct {
    bool is_parsing;
    unsigned finishing; /* The hooks that are open. */
    /* GCC leaves a function for a moment to declare what it needs, such as __dso_handle. */
    bool is_in_function;
    struct moment start;
    bool has_asked;
    /* All that one use of a macro declares is one. */
    gcc_location macro_position;
    struct moment macro_start;
    uint64_t lexing_ns;
    struct span_record *span;

    LIST_OF(struct requester) requesters;
    bool is_sorted;

    tree latest_initialiser;
    uint64_t initialisers_size;
    uint64_t main_variable_size;
    struct source_place main_variable;
} self;

typedef word finisher(word, word, word, word, word, word);

static const tree *current_function;
static const tree *initialisers;
static finisher *finish_declaration, *finish_function, *finish_class, *finish_assertion,
    *instantiate_type, *instantiate_declaration;

void declarations_restart(struct moment now) {
    self.is_parsing = true;
    self.start = now;
    self.macro_position = 0;
}

void declarations_stop(struct thread *thread) {
    if (self.is_parsing && gcc_reach.lexes_ahead)
        lookahead_finish(thread);
    self.is_parsing = false;
}

void declarations_note_use(void) {
    self.has_asked = true;
}

const struct source_place *declarations_main_variable(void) {
    return 4 * self.main_variable_size > 3 * self.initialisers_size ? &self.main_variable : NULL;
}

static struct thread *parsing_thread(void) {
    return self.is_parsing && !templates_open && !self.finishing ? thread_current() : NULL;
}

struct declared {
    tree node; /* NULL if it has no name. */
    gcc_location location;
    enum declaration_kind kind;
};

static struct source_place place_of(struct thread *thread, struct declared declared) {
    struct source_place place = location_place(thread, declared.location);
    place.kind = declared.kind;
    place.name = declared.node ? spelling_number(thread, declared.node) : 0;
    return place;
}

/* GCC puts the code for all of them into one function. */
static void weigh_initialiser(struct thread *thread, struct declared declared, uint64_t size) {
    self.latest_initialiser = *initialisers;
    /* A library's, such as that of <iostream>, is small, and comes after many tokens of others. */
    if (location_expand(declared.location).is_system)
        return;
    self.initialisers_size += size;
    if (size > self.main_variable_size) {
        self.main_variable_size = size;
        self.main_variable = place_of(thread, declared);
    }
}

static void finish(struct thread *thread, struct declared declared) {
    gcc_location first = location_position(declared.location);
    gcc_location last = location_position(location_now());
    last = last > first ? last : first;
    struct lexing lexing = gcc_reach.lexes_ahead ? lookahead_take(thread, self.start, first, last)
                                                 : (struct lexing){0};
    if (first != self.macro_position) {
        self.macro_start = self.start;
        self.lexing_ns = 0;
        self.span = NULL;
    }
    self.macro_position = location_is_in_macro(declared.location) ? first : 0;
    self.lexing_ns += lexing.ns;
    self.start = moment_now(thread);
    if (!self.span &&
        moments_apart(self.macro_start, self.start) + self.lexing_ns >= thread->granularity_ns)
        self.span = span_append(thread, (struct span_record){.kind = SPAN_DECLARATION}, self.start,
                                self.start);
    if (self.span) {
        span_set_times(self.span, self.macro_start, self.start);
        self.span->elsewhere_ns = self.lexing_ns;
        self.span->place = place_of(thread, declared);
    }
    bool is_initialised = initialisers && *initialisers != self.latest_initialiser &&
                          declared.kind == DECLARATION_VARIABLE;
    if (self.has_asked || is_initialised)
        LIST_PUSH(thread, &self.requesters,
                  (struct requester){first, last,
                                     self.span ? self.span->place : place_of(thread, declared)});
    self.has_asked = false;
    if (is_initialised)
        weigh_initialiser(thread, declared, lexing.batches + 1);
}

/* Not in a function or a lambda, and not in a class that is still being read. */
static bool is_outermost(tree context) {
    for (; tree_kind_of(context) == TREE_CLASS; context = tree_at(context, AT_TYPE_CONTEXT)) {
        if (!tree_at(context, AT_TYPE_SIZE) || tree_is_unnamed(context))
            return false;
    }
    return tree_kind_of(context) != TREE_FUNCTION && !*current_function;
}

/* That is the line to edit when a type is too large, and no instantiation mentions it. */
static void describe_alias(struct thread *thread, tree alias) {
    tree type = tree_at(alias, AT_TYPE);
    if (tree_kind_of(type) != TREE_CLASS || tree_declaration_of(type) == alias ||
        location_expand(tree_location(alias)).is_system)
        return;
    struct text spelling = spelling_of(tree_at(type, AT_TYPE_MAIN_VARIANT));
    const struct string *subject =
        memchr(spelling.data, '<', spelling.size) ? names_string(thread, spelling) : NULL;
    if (!subject)
        return;
    struct description_record record = {
        .subject = subject->number,
        .place =
            place_of(thread, (struct declared){alias, tree_location(alias), DECLARATION_TYPE})};
    thread_append(thread, RECORD_DESCRIPTION, &record, sizeof record, TEXT(""), 0);
}

static void finish_named(tree declaration) {
    enum tree_kind kind = tree_kind_of(declaration);
    struct thread *thread =
        kind >= TREE_FUNCTION && kind <= TREE_TYPE_NAME ? parsing_thread() : NULL;
    tree context = thread ? tree_at(declaration, layout.declaration_context) : NULL;
    if (thread && kind == TREE_TYPE_NAME && gcc_reach.lexes_ahead)
        describe_alias(thread, declaration);
    if (!thread || !is_outermost(context) || (self.is_in_function && kind != TREE_FUNCTION))
        return;
    self.is_in_function = false;
    /* What GCC defines by itself stands where its class does. */
    tree owner = tree_kind_of(context) == TREE_CLASS ? tree_declaration_of(context) : NULL;
    if (owner && tree_location(owner) == tree_location(declaration))
        return;
    finish(thread, (struct declared){declaration, tree_location(declaration),
                                     kind == TREE_FUNCTION   ? DECLARATION_FUNCTION
                                     : kind == TREE_VARIABLE ? DECLARATION_VARIABLE
                                                             : DECLARATION_TYPE});
}

static void finish_unnamed(gcc_location location, enum declaration_kind kind) {
    struct thread *thread = parsing_thread();
    if (thread && !*current_function)
        finish(thread, (struct declared){NULL, location, kind});
}

#define ARGUMENTS word a, word b, word c, word d, word e, word f

/* What it does is no part of the macro that ended before it, and declares nothing of its own. */
static word run(finisher *original, ARGUMENTS) {
    struct thread *thread = gcc_reach.lexes_ahead ? parsing_thread() : NULL;
    if (thread)
        lookahead_follow_macros(thread);
    self.finishing++;
    word result = original(a, b, c, d, e, f);
    self.finishing--;
    return result;
}

static tree tree_in(word value) {
    return (tree)value; // NOLINT(performance-no-int-to-ptr)
}

static word on_finish_declaration(ARGUMENTS) {
    if (templates_open || *current_function)
        return finish_declaration(a, b, c, d, e, f);
    word result = run(finish_declaration, a, b, c, d, e, f);
    finish_named(tree_in(a));
    return result;
}

static word on_finish_function(ARGUMENTS) {
    tree function = *current_function;
    word result = run(finish_function, a, b, c, d, e, f);
    finish_named(gcc_reach.lexes_ahead ? tree_in(result) : function);
    return result;
}

static word on_finish_class(ARGUMENTS) {
    word result = run(finish_class, a, b, c, d, e, f);
    if (parsing_thread() && tree_kind_of(tree_in(result)) == TREE_CLASS &&
        !tree_is_unnamed(tree_in(result)))
        finish_named(tree_declaration_of(tree_in(result)));
    return result;
}

/* The fourth says whether it is in a class. */
static word on_finish_assertion(ARGUMENTS) {
    word result = run(finish_assertion, a, b, c, d, e, f);
    if (!(uint8_t)d)
        finish_unnamed(location_from(c), DECLARATION_ASSERTION);
    return result;
}

static word on_instantiate_type(ARGUMENTS) {
    word result = run(instantiate_type, a, b, c, d, e, f);
    self.has_asked = true;
    finish_unnamed(location_now(), DECLARATION_TEMPLATE);
    return result;
}

static word on_instantiate_declaration(ARGUMENTS) {
    word result = run(instantiate_declaration, a, b, c, d, e, f);
    finish_unnamed(location_now(), DECLARATION_TEMPLATE);
    return result;
}

static bool follow_parser(struct watch *watch, const uintptr_t *arguments) {
    (void)watch;
    (void)arguments;
    if (parsing_thread()) {
        self.is_in_function = *current_function != NULL;
        lookahead_follow(thread_self);
    }
    return false;
}

/* The parser calls one of these every few tokens. A GCC that lacks one is followed less closely. */
void declarations_follow_parser(void) {
    static const char *const names[] = {
        "_Z14grokdeclaratorPK13cp_declaratorP21cp_decl_specifier_seq12decl_contextiPP9tree_node",
        "_Z16finish_expr_stmtP9tree_node",
        "_Z20finish_id_expressionP9tree_nodeS0_S0_P10cp_id_kindbbPbbbbbPPKcm",
        "_Z20finish_id_expressionP9tree_nodeS0_S0_P10cp_id_kindbbPbbbbbPPKcj"};
    LARGE static struct watch watches[COUNT_OF(names)];
    struct watch *found[COUNT_OF(names)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        watches[i] =
            (struct watch){follow_parser, .function.entry = symbols_find(RTLD_DEFAULT, names[i])};
        if (watches[i].function.entry)
            found[count++] = &watches[i];
    }
    watched_attach(found, count);
}

static int by_position(const void *left, const void *right) {
    gcc_location a = ((const struct requester *)left)->first;
    gcc_location b = ((const struct requester *)right)->first;
    return (a > b) - (a < b);
}

struct source_place declarations_around(struct thread *thread, gcc_location position) {
    KEEP_ERRNO;
    if (!self.is_sorted && self.requesters.count)
        qsort(self.requesters.items, self.requesters.count, sizeof *self.requesters.items,
              by_position);
    self.is_sorted = true;
    size_t before = 0;
    for (size_t end = self.requesters.count; before < end;) {
        size_t middle = before + (end - before) / 2;
        if (self.requesters.items[middle].first <= position)
            before = middle + 1;
        else
            end = middle;
    }
    return before && self.requesters.items[before - 1].last >= position
               ? self.requesters.items[before - 1].place
               : location_place(thread, position);
}

const struct entry_hook c_declaration_hooks[] = {
    {{"current_function_decl"}, .original = (void **)&current_function},
    /* void finish_decl(tree, location_t, tree, tree, tree) */
    {{"_Z11finish_declP9tree_nodemS0_S0_S0_", "_Z11finish_declP9tree_nodejS0_S0_S0_"},
     on_finish_declaration,
     .original = (void **)&finish_declaration},
    /* void finish_function(location_t) */
    {{"_Z15finish_functionm", "_Z15finish_functionj"},
     on_finish_function,
     .original = (void **)&finish_function},
    {.names = {NULL}},
};

const struct entry_hook cxx_declaration_hooks[] = {
    {{"current_function_decl"}, .original = (void **)&current_function},
    {{"static_aggregates"}, .original = (void **)&initialisers},
    /* void cp_finish_decl(tree, tree, bool, tree, int, cp_decomp *), from 14 and before */
    {{"_Z14cp_finish_declP9tree_nodeS0_bS0_iP9cp_decomp", "_Z14cp_finish_declP9tree_nodeS0_bS0_i"},
     on_finish_declaration,
     .original = (void **)&finish_declaration},
    /* tree finish_function(bool) */
    {{"_Z15finish_functionb"}, on_finish_function, .original = (void **)&finish_function},
    /* tree finish_struct(tree, tree) */
    {{"_Z13finish_structP9tree_nodeS0_"}, on_finish_class, .original = (void **)&finish_class},
    /* void finish_static_assert(tree, tree, location_t, bool, …), in 16, in 15, from 11, and before
     */
    {{"_Z20finish_static_assertP9tree_nodeS0_mbbb", "_Z20finish_static_assertP9tree_nodeS0_mbb",
      "_Z20finish_static_assertP9tree_nodeS0_jbb", "_Z20finish_static_assertP9tree_nodeS0_jb"},
     on_finish_assertion,
     .original = (void **)&finish_assertion},
    /* void do_type_instantiation(tree, tree, tsubst_flags_t) */
    {{"_Z21do_type_instantiationP9tree_nodeS0_i"},
     on_instantiate_type,
     .original = (void **)&instantiate_type},
    /* void do_decl_instantiation(tree, tree) */
    {{"_Z21do_decl_instantiationP9tree_nodeS0_"},
     on_instantiate_declaration,
     .original = (void **)&instantiate_declaration},
    {.names = {NULL}},
};

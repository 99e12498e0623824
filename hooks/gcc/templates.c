/* Instantiations, and for those that wait for the end of the unit, the line that asked. */
#include "hooks/templates.h"

#include "hooks/gcc/gcc.h"
#include "preload/thread.h"

/* Of the granularity: short instantiations that add up to less go to no place. */
#define SLIGHTEST_DIVISOR 5
#define SURE_TO_HAVE_CLASSES 1000

/* A template that a line of the source has asked for, with all that is instantiated later for it.
 */
struct use {
    struct table_entry entry;
    gcc_location position;
    tree root;
    uint64_t short_ns;
    struct span_record *short_ones; /* It has no time but theirs. */
};

unsigned templates_open;
static struct table uses;
static uint64_t class_calls, other_calls;

static const int *is_at_end;
static const void *(*outermost_level)(void);
static tree (*instantiate_class)(tree type);
static tree (*instantiate)(tree declaration, bool may_defer, bool is_explicit);

/* The tree lives as long as it is being instantiated. */
static uint32_t render(struct thread *thread, struct scope *scope) {
    tree node = scope->saved[0];
    tree declaration = tree_kind_of(node) == TREE_CLASS ? tree_declaration_of(node) : node;
    struct source_place place =
        location_place(thread, declaration ? tree_location(declaration) : 0);
    scope->file = place.file;
    scope->line = place.line;
    return spelling_number(thread, node);
}

static struct use *use_of(struct thread *thread, gcc_location position, tree root) {
    if (!uses.buckets && !table_init(&uses))
        return NULL;
    uint64_t hash = hash_mix(position, (uintptr_t)root);
    struct use *use = (struct use *)table_chain(&uses, hash);
    while (use && (use->position != position || use->root != root))
        use = (struct use *)use->entry.next;
    if (!use && (use = thread_allocate(thread, NULL, sizeof *use))) {
        *use = (struct use){.position = position, .root = root};
        table_add(&uses, &use->entry, hash);
    }
    return use;
}

static struct span_record *add_short_ones(struct thread *thread, const struct use *use) {
    enum tree_kind kind = tree_kind_of(use->root);
    bool is_instance = kind == TREE_FUNCTION || kind == TREE_VARIABLE || kind == TREE_CLASS;
    struct span_record span = {.kind = SPAN_DEFERRED,
                               .place = declarations_around(thread, use->position),
                               .use_line = location_expand(use->position).line,
                               .root = is_instance ? spelling_number(thread, use->root) : 0};
    return span_append(thread, span, (struct moment){0}, (struct moment){0});
}

/* GCC has gone back to the levels of instantiation that asked, as for its "required from here". */
static void charge_use(struct thread *thread, tree node, struct moment start, bool is_listed) {
    struct moment end = {thread->record->last_seen_ns, thread->stalled_ns};
    const void *level = outermost_level();
    gcc_location location = level ? location_at(level, layout.level_location) : location_now();
    struct use *use = use_of(thread, location_position(location),
                             level ? tree_at(level, AT_LEVEL_TEMPLATE) : node);
    if (!use)
        return;
    use->short_ns += is_listed ? 0 : moments_apart(start, end);
    if (!use->short_ones &&
        (is_listed || use->short_ns >= thread->granularity_ns / SLIGHTEST_DIVISOR))
        use->short_ones = add_short_ones(thread, use);
    if (!use->short_ones)
        return;
    use->short_ones->elsewhere_ns = use->short_ns;
    struct span_record span = *use->short_ones;
    span.elsewhere_ns = 0;
    if (is_listed)
        span_append(thread, span, start, end);
}

static bool begin(struct thread *thread, struct text name, tree node) {
    struct scope *scope = scope_begin(thread, name, CATEGORY_TEMPLATE);
    if (!scope)
        return false;
    scope->saved[0] = (void *)node;
    scope->render = render;
    /* A compile that hangs in it may call no hook again. */
    if (templates_open++ == 0) {
        struct text spelling = spelling_of(node);
        scope->is_always_listed = template_is_always_listed(spelling);
        scope_add_detail(thread, spelling);
    }
    return true;
}

static void end(struct thread *thread, tree node, bool has_instantiated) {
    templates_open--;
    if (!thread_current())
        return;
    struct moment start = {thread->frames[thread->depth - 1].start_ns,
                           thread->innermost->stalled_before_ns};
    uint32_t events = thread->unit->journal.counts[RECORD_EVENT];
    (has_instantiated ? scope_end : scope_cancel)(thread);
    if (!templates_open && *is_at_end && thread_current())
        charge_use(thread, node, start, events != thread->unit->journal.counts[RECORD_EVENT]);
}

static tree on_instantiate_class(tree type) {
    class_calls++;
    struct thread *thread = gcc_source_thread();
    if (!thread || tree_kind_of(type) != TREE_CLASS || tree_at(type, AT_TYPE_SIZE) ||
        !begin(thread, TEXT("InstantiateClass"), type))
        return instantiate_class(type);
    tree result = instantiate_class(type);
    end(thread, type, tree_at(type, AT_TYPE_SIZE) != NULL);
    return result;
}

/* What has been instantiated has its body or its value. */
static tree on_instantiate(tree declaration, bool may_defer, bool is_explicit) {
    struct thread *thread = gcc_source_thread();
    bool is_function = thread && tree_kind_of(declaration) == TREE_FUNCTION;
    other_calls++;
    declarations_note_use();
    if (!thread || (is_function && may_defer) || tree_at(declaration, layout.declaration_initial) ||
        !begin(thread, is_function ? TEXT("InstantiateFunction") : TEXT("InstantiateVariable"),
               declaration))
        return instantiate(declaration, may_defer, is_explicit);
    tree result = instantiate(declaration, may_defer, is_explicit);
    end(thread, declaration, tree_at(result, layout.declaration_initial) != NULL);
    return result;
}

void templates_check(void) {
    if (other_calls >= SURE_TO_HAVE_CLASSES && !class_calls)
        unit_note("class templates are missing: this GCC has inlined the function for them");
}

const struct entry_hook template_hooks[] = {
    {{"at_eof"}, .original = (void **)&is_at_end},
    /* tinst_level *outermost_tinst_level() */
    {{"_Z21outermost_tinst_levelv"}, .original = (void **)&outermost_level},
    /* tree instantiate_class_template(tree), which up to 12 only times another */
    {{"_Z26instantiate_class_templateP9tree_node"},
     on_instantiate_class,
     .original = (void **)&instantiate_class,
     .may_be_wrapper = true},
    /* tree instantiate_decl(tree, bool, bool) */
    {{"_Z16instantiate_declP9tree_nodebb"}, on_instantiate, .original = (void **)&instantiate},
    {.names = {NULL}},
};

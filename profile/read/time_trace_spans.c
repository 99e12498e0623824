#include "profile/read/time_trace_spans.h"

#include "profile/model/events.h"
#include "profile/util/map.h"
#include "profile/util/paths.h"

struct text_entry {
    const char *text;
    struct unit_function *function;
    bool is_classified;
    enum category category;
};

struct open_span {
    uint64_t end_ns;
    uint32_t index; /* Of its node, or of its include. */
    struct text_entry *function;
    bool is_function_level; /* It works on one function, and not on an SCC or a module. */
};
typedef VECTOR(struct open_span) span_stack;

struct filler {
    struct unit *unit;
    struct map texts;
    struct map nodes;
    span_stack scopes;
    span_stack includes;
};

enum category time_trace_category_of(const char *name) {
    if (strcmp(name, "ExecuteCompiler") == 0)
        return CATEGORY_COMPILER;
    if (matches_any(name, LIST("Backend", "Optimizer", "CodeGenPasses", "OptModule", "OptFunction",
                               "Per*Passes", "RunPass", "RunLoopPass")))
        return CATEGORY_BACKEND;
    if (matches_any(name, LIST("InstantiateClass", "InstantiateFunction")))
        return CATEGORY_TEMPLATE;
    if (matches_any(name, LIST("*Analysis*", "*AA", "AAManager")) && !strstr(name, "Pass"))
        return CATEGORY_ANALYSIS;
    if (strstr(name, "Pass"))
        return CATEGORY_PASS;
    bool is_frontend = matches_any(name, LIST("Frontend", "Source", "Parse*", "Evaluate*", "Debug*",
                                              "CodeGen *", "Check*", "is*Expr", "Perform*"));
    return is_frontend ? CATEGORY_FRONTEND : CATEGORY_COUNT;
}

static struct text_entry *intern(struct filler *filler, const char *text) {
    struct text_entry *entry = map_get(&filler->texts, text);
    if (!entry->text)
        entry->text = must((void *)unit_copy_text(filler->unit, text, strlen(text)));
    return entry;
}

/* Returns the span that holds this one, or NULL. Old clangs round so that one can stick out of
 * another by a microsecond; it is cut to fit. */
static struct open_span *find_outer(span_stack *stack, struct span *span) {
    while (stack->count && stack->items[stack->count - 1].end_ns <= span->start_ns)
        stack->count--;
    struct open_span *outer = stack->count ? &stack->items[stack->count - 1] : NULL;
    if (outer && span->start_ns + span->duration_ns > outer->end_ns)
        span->duration_ns = outer->end_ns - span->start_ns;
    return outer;
}

static void add_include(struct filler *filler, struct span *span) {
    struct unit *unit = filler->unit;
    const struct open_span *outer = find_outer(&filler->includes, span);
    unit->includes[unit->include_count] = (struct unit_include){
        .path = intern(filler, span->detail)->text,
        .parent = outer ? outer->index : NO_INDEX,
        .thread = (uint32_t)unit->thread_count - 1,
        .start_ns = span->start_ns,
        .duration_ns = span->duration_ns,
    };
    VECTOR_PUSH(&filler->includes, (struct open_span){.end_ns = span->start_ns + span->duration_ns,
                                                      .index = (uint32_t)unit->include_count++});
}

static enum category category_under(struct text_entry *name, const struct unit_node *parent,
                                    bool is_legacy_pass) {
    if (!name->is_classified)
        name->category = time_trace_category_of(name->text);
    name->is_classified = true;
    if (is_legacy_pass)
        return CATEGORY_PASS;
    if (name->category != CATEGORY_COUNT)
        return name->category;
    return parent && category_is_backend(parent->category) ? CATEGORY_PASS : CATEGORY_FRONTEND;
}

static uint32_t find_node(struct filler *filler, uint32_t parent, struct text_entry *name,
                          bool is_legacy_pass) {
    struct unit *unit = filler->unit;
    uint32_t thread = (uint32_t)unit->thread_count - 1;
    uintptr_t key[] = {parent, thread, (uintptr_t)name};
    uint64_t *number = map_get_bytes(&filler->nodes, key, sizeof key);
    if (*number == 0) {
        unit->nodes[unit->node_count] = (struct unit_node){
            .name = name->text,
            .parent = parent,
            .thread = thread,
            .category = category_under(name, parent == NO_INDEX ? NULL : &unit->nodes[parent],
                                       is_legacy_pass),
        };
        *number = ++unit->node_count;
    }
    return (uint32_t)*number - 1;
}

/* Up to clang 16, a loop pass's detail is the loop's bare name, and a module pass's is a path. */
static void choose_function(struct filler *filler, struct open_span *open,
                            const struct unit_node *node, const char *detail) {
    bool names_unit = node->category == CATEGORY_PASS || node->category == CATEGORY_ANALYSIS ||
                      strcmp(node->name, "OptFunction") == 0;
    if (!names_unit || !detail[0] || open->is_function_level || strcmp(detail, "[module]") == 0 ||
        strpbrk(detail, "/\\") || strcmp(detail, filler->unit->name) == 0)
        return;
    AUTO_FREE char *symbol = events_function_of(detail);
    open->function = intern(filler, symbol);
    open->is_function_level = detail[0] != '(';
    if (!open->function->function) {
        open->function->function = &filler->unit->functions[filler->unit->function_count++];
        open->function->function->name = open->function->text;
    }
}

static void add_scope(struct filler *filler, struct span *span) {
    struct unit *unit = filler->unit;
    const struct open_span *outer = find_outer(&filler->scopes, span);
    struct open_span open = outer ? *outer : (struct open_span){.index = NO_INDEX};
    if (open.function)
        open.function->function->total_ns -= span->duration_ns;

    bool is_legacy_pass =
        strcmp(span->name, "RunPass") == 0 || strcmp(span->name, "RunLoopPass") == 0;
    open.end_ns = span->start_ns + span->duration_ns;
    open.index =
        find_node(filler, open.index, intern(filler, is_legacy_pass ? span->detail : span->name),
                  is_legacy_pass);
    struct unit_node *node = &unit->nodes[open.index];
    node->count++;
    node->total_ns += span->duration_ns;
    if (!is_legacy_pass)
        choose_function(filler, &open, node, span->detail);
    if (open.function)
        open.function->function->total_ns += span->duration_ns;

    bool takes_function = open.function && (is_legacy_pass || open.is_function_level);
    unit->events[unit->event_count++] = (struct unit_event){
        .detail = takes_function   ? open.function->text
                  : is_legacy_pass ? ""
                                   : intern(filler, span->detail)->text,
        .file = span->file[0] ? intern(filler, span->file)->text : "",
        .line = span->line,
        .node = open.index,
        .start_ns = span->start_ns,
        .duration_ns = span->duration_ns,
    };
    VECTOR_PUSH(&filler->scopes, open);
}

/* Clang writes an event as it ends, so of two with one span, the later is the outer. */
static int outer_first(const void *left, const void *right) {
    const struct span *a = left;
    const struct span *b = right;
    if (a->tid != b->tid)
        return COMPARE(a->tid, b->tid);
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    return a->duration_ns != b->duration_ns ? COMPARE(b->duration_ns, a->duration_ns)
                                            : COMPARE(b->order, a->order);
}

void time_trace_fill_unit(struct unit *unit, span_list *spans) {
    VECTOR_SORT(spans, outer_first);
    /* A static clang on a shared LLVM has left records of its passes, which its trace has too. */
    unit->thread_count = unit->node_count = unit->event_count = 0;
    unit->include_count = unit->function_count = 0;
    unit->threads = must(unit_allocate(unit, spans->count, sizeof *unit->threads));
    unit->nodes = must(unit_allocate(unit, spans->count, sizeof *unit->nodes));
    unit->events = must(unit_allocate(unit, spans->count, sizeof *unit->events));
    unit->includes = must(unit_allocate(unit, spans->count, sizeof *unit->includes));
    unit->functions = must(unit_allocate(unit, spans->count, sizeof *unit->functions));
    struct filler filler = {
        .unit = unit, .texts = MAP_OF(struct text_entry), .nodes = MAP_OF(uint64_t)};
    VECTOR_FOR_EACH (span, spans) {
        if (span == spans->items || span[-1].tid != span->tid) {
            unit->threads[unit->thread_count++] = (struct unit_thread){span->tid, "clang"};
            filler.scopes.count = filler.includes.count = 0;
        }
        (strcmp(span->name, "Source") == 0 ? add_include : add_scope)(&filler, span);
        if (span->start_ns + span->duration_ns > unit->wall_ns)
            unit->wall_ns = unit->cpu_ns = span->start_ns + span->duration_ns;
    }
    /* A unit has inner events first. */
    for (size_t i = 0; i < unit->event_count / 2; i++) {
        struct unit_event event = unit->events[i];
        unit->events[i] = unit->events[unit->event_count - 1 - i];
        unit->events[unit->event_count - 1 - i] = event;
    }
    map_free(&filler.texts);
    map_free(&filler.nodes);
    free(filler.scopes.items);
    free(filler.includes.items);
}

/* The time of each declaration that is outside any but a namespace: as it is parsed, and as the
 * templates that it asked for are instantiated at the end of the unit. */
#include "hooks/clang/sources.h"
#include "preload/list.h"
#include "preload/scope.h"

#include <stdlib.h>

struct declared {
    source_location location;
    const void *declaration;
};

static struct {
    enum {
        IDLE,
        PARSING,
        BETWEEN_PARTS /* Of what one use of a macro makes. */,
        INSTANTIATING
    } state;
    struct moment start;
    const void *latest;
    LIST_OF(struct declared) all;
    bool is_sorted;
} self;

static uintptr_t (*parse)(void *parser, void *first, void *second, void *third);
static void (*instantiate)(void *sema, source_location use, void *function, bool is_recursive,
                           bool is_required, bool is_at_end);
static void (*warn)(void *analyses, uintptr_t policy, void *scope, const void *declaration,
                    uintptr_t type);

void declarations_reset(void) {
    self = (__typeof__(self)){.all = {self.all.items, 0, self.all.capacity}};
}

bool declarations_are_busy(void) {
    return self.state != IDLE;
}

static void remember(struct thread *thread, const void *declaration) {
    LIST_PUSH(
        thread, &self.all,
        (struct declared){sources_expansion(location_of_declaration(declaration)), declaration});
    self.is_sorted = false;
}

static void finish(struct thread *thread, struct moment end) {
    self.state = IDLE;
    if (self.latest)
        remember(thread, self.latest);
    if (span_is_kept(thread, self.start, end))
        span_append(
            thread,
            (struct span_record){.kind = SPAN_DECLARATION,
                                 .place = sources_place_of_declaration(thread, self.latest, true)},
            self.start, end);
}

void declarations_macro_ended(struct thread *thread) {
    if (self.state == BETWEEN_PARTS)
        finish(thread, moment_now(thread));
}

/* One that is being parsed already is a namespace, and is dropped. */
static void begin_declaration(struct thread *thread) {
    if (self.state != BETWEEN_PARTS) {
        self.start = macros_open() ? macros_open()->start : moment_now(thread);
        self.latest = NULL;
    }
    self.state = PARSING;
}

static void end_declaration(struct thread *thread, const void *declaration) {
    struct open_macro *macro = macros_open();
    self.latest = declaration ? declaration : self.latest;
    if (macro && macro->start.time_ns <= self.start.time_ns &&
        (!declaration || location_is_in_macro(location_of_declaration(declaration)))) {
        self.state = BETWEEN_PARTS;
        return;
    }
    struct moment end = moment_now(thread);
    /* The parser has looked a token ahead, and so expanded the macro that the next one starts with.
     */
    if (macro) {
        struct moment now = end;
        if (macro->start.time_ns > self.start.time_ns)
            end = (struct moment){now.time_ns - (macro->expanded.time_ns - macro->start.time_ns),
                                  now.stalled_ns -
                                      (macro->expanded.stalled_ns - macro->start.stalled_ns)};
        *macro = (struct open_macro){end, now, macro->location};
    }
    finish(thread, end);
}

static uintptr_t on_parse(void *parser, void *first, void *second, void *third) {
    struct thread *thread = sources_thread();
    if (thread)
        begin_declaration(thread);
    uintptr_t group = parse(parser, first, second, third);
    thread = sources_thread();
    if (thread && self.state == PARSING)
        end_declaration(thread, last_of_group(group));
    return group;
}

static int by_location(const void *left, const void *right) {
    source_location a = ((const struct declared *)left)->location;
    source_location b = ((const struct declared *)right)->location;
    return (a > b) - (a < b);
}

/* A file's locations are consecutive, so this is the one around `use` if it is of the same file. */
static const void *declaration_before(source_location use) {
    KEEP_ERRNO;
    if (!self.is_sorted && self.all.count)
        qsort(self.all.items, self.all.count, sizeof *self.all.items, by_location);
    self.is_sorted = true;
    size_t before = 0;
    for (size_t end = self.all.count; before < end;) {
        size_t middle = before + (end - before) / 2;
        if (self.all.items[middle].location <= use)
            before = middle + 1;
        else
            end = middle;
    }
    return before ? self.all.items[before - 1].declaration : NULL;
}

COLD static void keep_deferred(struct thread *thread, source_location use, struct moment end) {
    struct source_place at_use = sources_place(thread, use);
    struct source_place around =
        sources_place_of_declaration(thread, declaration_before(sources_expansion(use)), true);
    span_append(thread,
                (struct span_record){.kind = SPAN_DEFERRED,
                                     .place = around.file == at_use.file ? around : at_use,
                                     .use_line = at_use.line},
                self.start, end);
}

/* Out of line, so that the calls inside it add nothing to the stack. */
NOINLINE static void instantiate_outermost(void *sema, source_location use, void *function,
                                           bool is_recursive, bool is_required, bool is_at_end) {
    self.state = INSTANTIATING;
    self.start = moment_now(thread_self);
    instantiate(sema, use, function, is_recursive, is_required, is_at_end);
    self.state = IDLE;
    struct thread *thread = sources_thread();
    struct moment end = thread ? moment_now(thread) : self.start;
    if (thread && span_is_kept(thread, self.start, end))
        keep_deferred(thread, use, end);
}

static void on_instantiate(void *sema, source_location use, void *function, bool is_recursive,
                           bool is_required, bool is_at_end) {
    (sources_thread() && self.state == IDLE ? instantiate_outermost : instantiate)(
        sema, use, function, is_recursive, is_required, is_at_end);
}

/* Those of an instantiation count as the template's. */
static void on_warn(void *analyses, uintptr_t policy, void *scope, const void *declaration,
                    uintptr_t type) {
    struct thread *thread = sources_thread();
    if (!thread || self.state != PARSING || (thread->depth && thread->innermost->was_named_early)) {
        warn(analyses, policy, scope, declaration, type);
        return;
    }
    struct moment start = moment_now(thread);
    warn(analyses, policy, scope, declaration, type);
    thread = sources_thread();
    struct moment end = thread ? moment_now(thread) : start;
    if (thread && span_is_kept(thread, start, end))
        span_append(thread, (struct span_record){.kind = SPAN_WARNINGS}, start, end);
}

const struct entry_hook declaration_hooks[] = {
    /* DeclGroupPtrTy Parser::ParseExternalDeclaration(…), from 16, in 15, and up to 14 */
    {{"_ZN5clang6Parser24ParseExternalDeclarationERNS_16ParsedAttributesES2_PNS_15ParsingDeclSpecE",
      "_ZN5clang6Parser24ParseExternalDeclarationERNS_16ParsedAttributesEPNS_15ParsingDeclSpecE",
      "_ZN5clang6Parser24ParseExternalDeclarationERNS_25ParsedAttributesWithRangeEPNS_"
      "15ParsingDeclSpecE"},
     on_parse,
     .original = (void **)&parse},
    /* void Sema::InstantiateFunctionDefinition(SourceLocation, FunctionDecl *, bool, bool, bool) */
    {{"_ZN5clang4Sema29InstantiateFunctionDefinitionENS_14SourceLocationEPNS_12FunctionDeclEbbb"},
     on_instantiate,
     .original = (void **)&instantiate},
    /* void AnalysisBasedWarnings::IssueWarnings(Policy, FunctionScopeInfo *, const Decl *,
       QualType) */
    {{"_ZN5clang4sema21AnalysisBasedWarnings13IssueWarningsENS1_6PolicyEPNS0_"
      "17FunctionScopeInfoEPKNS_4DeclENS_8QualTypeE"},
     on_warn,
     .original = (void **)&warn},
    {.names = {NULL}},
};

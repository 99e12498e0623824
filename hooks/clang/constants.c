/* Which function each evaluation of a constant is for. The evaluator asks for a function's body as
 * it calls it, and recurses on the machine's stack: so the highest such call is the outermost. */
#include "hooks/clang/sources.h"
#include "hooks/evaluations.h"

/* No way into the evaluator has more. */
#define PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f
typedef bool evaluator(PARAMETERS);

static struct {
    bool is_evaluating;
    uintptr_t highest_frame;
    struct evaluation evaluation;
} self;

static void *(*body_of)(const void *function, const void **definition);
static evaluator *as_initialiser, *as_value, *as_constant;

void constants_reset(void) {
    self.is_evaluating = false;
    evaluations_reset();
}

static struct source_place place_of(struct thread *thread, const void *function) {
    return sources_place_of_declaration(thread, function, true);
}

/* Most evaluations call nothing, and are spared the clock. */
static void *on_body_of(const void *function, const void **definition) {
    void *body = body_of(function, definition);
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    struct thread *thread = sources_thread();
    if (!thread || !self.is_evaluating || !body || frame <= self.highest_frame)
        return body;
    if (!self.highest_frame)
        self.evaluation.start = moment_now(thread);
    self.highest_frame = frame;
    self.evaluation.function = *definition;
    return body;
}

static void finish(void) {
    struct thread *thread = sources_thread();
    struct evaluation *evaluation = &self.evaluation;
    if (!thread)
        return;
    evaluation->end = moment_now(thread);
    evaluation->location = location_of_declaration(evaluation->function);
    evaluation->place_of = place_of;
    if (evaluation->end.time_ns - evaluation->start.time_ns >= SHORTEST_EVALUATION_NS)
        evaluations_add(thread, evaluation);
}

static bool evaluate(PARAMETERS, evaluator *original) {
    if (!sources_thread() || self.is_evaluating)
        return original(a, b, c, d, e, f);
    self.is_evaluating = true;
    self.highest_frame = 0;
    bool has_value = original(a, b, c, d, e, f);
    self.is_evaluating = false;
    if (self.highest_frame)
        finish();
    return has_value;
}

static bool on_initialiser(PARAMETERS) {
    return evaluate(a, b, c, d, e, f, as_initialiser);
}

static bool on_value(PARAMETERS) {
    return evaluate(a, b, c, d, e, f, as_value);
}

static bool on_constant(PARAMETERS) {
    return evaluate(a, b, c, d, e, f, as_constant);
}

const struct entry_hook constant_hooks[] = {
    /* Stmt *FunctionDecl::getBody(const FunctionDecl *&) const */
    {{"_ZNK5clang12FunctionDecl7getBodyERPKS0_"}, on_body_of, .original = (void **)&body_of},
    /* bool Expr::EvaluateAsInitializer(…) const, from 23 and before */
    {{"_ZNK5clang4Expr21EvaluateAsInitializerERKNS_10ASTContextEPKNS_7VarDeclERNS0_10EvalResultEb",
      "_ZNK5clang4Expr21EvaluateAsInitializerERNS_7APValueERKNS_10ASTContextEPKNS_7VarDeclERN4llvm"
      "15SmallVectorImplISt4pairINS_14SourceLocationENS_17PartialDiagnosticEEEEb"},
     on_initialiser,
     .original = (void **)&as_initialiser},
    /* bool Expr::EvaluateAsRValue(EvalResult &, const ASTContext &, bool) const */
    {{"_ZNK5clang4Expr16EvaluateAsRValueERNS0_10EvalResultERKNS_10ASTContextEb"},
     on_value,
     .original = (void **)&as_value},
    /* bool Expr::EvaluateAsConstantExpr(EvalResult &, const ASTContext &, ConstantExprKind) const
     */
    {{"_ZNK5clang4Expr22EvaluateAsConstantExprERNS0_10EvalResultERKNS_10ASTContextENS0_"
      "16ConstantExprKindE"},
     on_constant,
     .original = (void **)&as_constant},
    {.names = {NULL}},
};

#include "hooks/llvm/scope_kinds.h"

#include "hooks/llvm/details.h"

#define NAME(literal) \
    { literal, sizeof(literal) - 1 }
#define LATE DETAIL_LATE
#define EVALUATION (DETAIL_LATE | DETAIL_EVALUATION)
#define MAY_HANG (DETAIL_LATE | DETAIL_EARLY)

/* The commonest come first. Before marking a name late, read its closure in clang's source:
 * ParseDeclarationOrFunctionDefinition, for one, prints the token that the parser is at. */
static const struct scope_kind kinds[] = {
    {NAME("CheckConstraintSatisfaction"), CATEGORY_FRONTEND, LATE, ROLE_PLAIN},
    {NAME(SCOPE_LEGACY_PASS), CATEGORY_PASS, DETAIL_AT_ONCE, ROLE_LEGACY_PASS},
    {NAME("DebugType"), CATEGORY_FRONTEND, LATE | DETAIL_COPY_LOCAL | DETAIL_NAME, ROLE_PLAIN},
    {NAME("EvaluateAsConstantExpr"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("InstantiateClass"), CATEGORY_TEMPLATE, MAY_HANG | DETAIL_NAME, ROLE_PLAIN},
    {NAME("EvaluateAsRValue"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("InstantiateFunction"), CATEGORY_TEMPLATE, MAY_HANG | DETAIL_NAME, ROLE_PLAIN},
    {NAME("EvaluateForOverflow"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("EvaluateAsInt"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("CodeGen Function"), CATEGORY_FRONTEND, LATE | DETAIL_NAME, ROLE_PLAIN},
    {NAME("ParseClass"), CATEGORY_FRONTEND, LATE | DETAIL_NAME, ROLE_PLAIN},
    {NAME("ParseTemplate"), CATEGORY_FRONTEND, DETAIL_NAME, ROLE_PLAIN},
    {NAME("ParseFunctionDefinition"), CATEGORY_FRONTEND, DETAIL_CAN_DIAGNOSE | DETAIL_NAME,
     ROLE_PLAIN},
    {NAME("EvaluateAsInitializer"), CATEGORY_FRONTEND, EVALUATION | DETAIL_NAME, ROLE_PLAIN},
    {NAME("EvaluateAsBooleanCondition"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("EvaluateKnownConstInt"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("isIntegerConstantExpr"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("isPotentialConstantExpr"), CATEGORY_FRONTEND, EVALUATION | DETAIL_NAME, ROLE_PLAIN},
    {NAME("Source"), CATEGORY_FRONTEND, DETAIL_AT_ONCE, ROLE_INCLUDE},
    {NAME("OptFunction"), CATEGORY_BACKEND, DETAIL_AT_ONCE, ROLE_FUNCTION},
    {NAME("RunLoopPass"), CATEGORY_PASS, DETAIL_AT_ONCE, ROLE_LEGACY_PASS},
    {NAME("DebugFunction"), CATEGORY_FRONTEND, LATE | DETAIL_NAME, ROLE_PLAIN},
    {NAME("EvaluateAsFloat"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("EvaluateAsLValue"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("EvaluateAsFixedPoint"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("EvaluateKnownConstIntCheckOverflow"), CATEGORY_FRONTEND, EVALUATION, ROLE_PLAIN},
    {NAME("Load External Specializations for "), CATEGORY_FRONTEND, DETAIL_AT_ONCE, ROLE_FRAGILE},
    {NAME("Stable Hash for Template Arguments"), CATEGORY_FRONTEND, DETAIL_AT_ONCE, ROLE_FRAGILE},
    {NAME("ReadAST"), CATEGORY_FRONTEND, DETAIL_AT_ONCE, ROLE_LOAD_AST},
    {NAME("Module Load"), CATEGORY_FRONTEND, DETAIL_AT_ONCE, ROLE_LOAD_AST},
    {NAME("Backend"), CATEGORY_BACKEND, DETAIL_AT_ONCE, ROLE_PLAIN},
    {NAME("ExecuteLinker"), CATEGORY_COMPILER, DETAIL_AT_ONCE, ROLE_PLAIN},
    {NAME("LTO"), CATEGORY_WAIT, DETAIL_AT_ONCE, ROLE_PLAIN},
    {NAME("Import"), CATEGORY_BACKEND, DETAIL_AT_ONCE, ROLE_PLAIN},
    {NAME("Module loader"), CATEGORY_BACKEND, DETAIL_AT_ONCE, ROLE_PLAIN},
    {NAME("Thin backend"), CATEGORY_BACKEND, DETAIL_AT_ONCE, ROLE_PLAIN},
};

const struct scope_kind *scope_kind_of(struct text name) {
    for (const struct scope_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (text_equal(kind->name, name))
            return kind;
    }
    return NULL;
}

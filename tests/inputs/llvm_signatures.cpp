// Compiles if clang's and LLVM's headers declare what hooks/clang and hooks/llvm assume, and no
// mangled name says: each result, and the size of each class that is passed by value.
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/AnalysisBasedWarnings.h>
#include <clang/Sema/Sema.h>
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/TimeProfiler.h>

using namespace clang;
using namespace llvm;

template <class T> T &any();
template <class Result, class... Parameters> Result result_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
Result result_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
Result result_of(Result (Class::*)(Parameters...) const);

#define IS(expression, ...) static_assert(std::is_same_v<decltype(expression), __VA_ARGS__>)
#define RETURNS(function, type) IS(result_of(&function), type)
#define IN_REGISTERS(size, ...)                                          \
    static_assert(sizeof(__VA_ARGS__) == size &&                         \
                  std::is_trivially_copy_constructible_v<__VA_ARGS__> && \
                  std::is_trivially_destructible_v<__VA_ARGS__>)

IN_REGISTERS(4, SourceLocation);
IN_REGISTERS(4, sema::AnalysisBasedWarnings::Policy);
IN_REGISTERS(8, QualType);
IN_REGISTERS(8, FileEntryRef);
IN_REGISTERS(8, Parser::DeclGroupPtrTy);
IN_REGISTERS(16, GlobalDecl);
IN_REGISTERS(16, StringRef);
IN_REGISTERS(16, ArrayRef<Token>);
IN_REGISTERS(16, function_ref<std::string()>);
// These are written into a hook's frame.
static_assert(sizeof(PresumedLoc) == 24 && offsetof(PresumedLoc, Line) == 12);
static_assert(sizeof(std::string) == 32);

RETURNS(CompilerInvocation::CreateFromArgs, bool);
RETURNS(ExecuteCompilerInvocation, bool);
RETURNS(SourceManager::getPresumedLoc, PresumedLoc);
RETURNS(SourceManager::getExpansionLocSlowCase, SourceLocation);
RETURNS(SourceManager::getCharacterData, const char *);
RETURNS(Decl::getDeclKindName, const char *);
RETURNS(NamedDecl::getQualifiedNameAsString, std::string);
RETURNS(Parser::ParseExternalDeclaration, Parser::DeclGroupPtrTy);
RETURNS(Sema::InstantiateFunctionDefinition, void);
RETURNS(Preprocessor::LexHeaderName, bool);
RETURNS(Preprocessor::HandleMacroExpandedIdentifier, bool);
RETURNS(Preprocessor::HandleEndOfTokenLexer, bool);
RETURNS(Preprocessor::cacheMacroExpandedTokens, Token *);
RETURNS(HeaderSearch::ShouldEnterIncludeFile, bool);
IS(any<TokenLexer>().Init(any<Token>(), SourceLocation(), nullptr, nullptr), void);
IS(any<TokenLexer>().Init(&any<Token>(), 0, false, false, false), void);
IS(any<sema::AnalysisBasedWarnings>().IssueWarnings(any<sema::AnalysisBasedWarnings::Policy>(),
                                                    nullptr, nullptr, QualType()),
   void);
#if LLVM_VERSION_MAJOR >= 20
RETURNS(DiagnosticsEngine::EmitDiagnostic, bool);
#else
RETURNS(DiagnosticsEngine::EmitCurrentDiagnostic, bool);
#endif

RETURNS(Expr::EvaluateAsInitializer, bool);
RETURNS(Expr::EvaluateAsRValue, bool);
RETURNS(Expr::EvaluateAsConstantExpr, bool);
RETURNS(SourceManager::AddLineNote, void);
RETURNS(TypeAliasDecl::Create, TypeAliasDecl *);
RETURNS(TypedefDecl::Create, TypedefDecl *);
RETURNS(clang::Type::getTypeClassName, const char *);
IS(any<FunctionDecl>().getBody(any<const FunctionDecl *>()), Stmt *);
IS(QualType().getAsString(), std::string);
static_assert(SrcMgr::C_User == 0 && offsetof(TypeSourceInfo, Ty) == 0 && TypeAlignment == 16);
static_assert(offsetof(ExtQualsTypeCommonBase, BaseType) == 0 &&
              offsetof(ExtQualsTypeCommonBase, CanonicalType) == sizeof(void *));

RETURNS(StandardInstrumentations::registerCallbacks, void);
RETURNS(legacy::PassManager::run, bool);
RETURNS(ModulePassManager::run, PreservedAnalyses);
RETURNS(llvm::Function::getInstructionCount, unsigned);
RETURNS(raw_string_ostream::write_impl, void);
RETURNS(raw_svector_ostream::write_impl, void);
RETURNS(getTimeTraceProfilerInstance, TimeTraceProfiler *);
RETURNS(timeTraceProfilerInitialize, void);
RETURNS(timeTraceProfilerCleanup, void);
IS(any<CrashRecoveryContext>().RunSafely(any<function_ref<void()>>()), bool);
IS(timeTraceProfilerEnd(), void);
#if LLVM_VERSION_MAJOR >= 16
RETURNS(TimeProfilingPassesHandler::registerCallbacks, void);
IS(LLVMGetVersion, void(unsigned *, unsigned *, unsigned *));
#endif
#if LLVM_VERSION_MAJOR >= 19
using Entry = TimeTraceProfilerEntry *;
RETURNS(isTimeTraceVerbose, bool);
RETURNS(timeTraceAsyncProfilerBegin, Entry);
IS(timeTraceProfilerBegin("", any<function_ref<TimeTraceMetadata()>>()), Entry);
IS(timeTraceProfilerEnd(nullptr), void);
static_assert(sizeof(TimeTraceMetadata) == 72 && offsetof(TimeTraceMetadata, File) == 32);
#else
using Entry = void;
#endif
IS(timeTraceProfilerBegin("", StringRef()), Entry);
IS(timeTraceProfilerBegin("", any<function_ref<std::string()>>()), Entry);

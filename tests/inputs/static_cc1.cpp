// The least of a clang, to link with LLVM's static archives: its driver, and its cc1. Called
// `llvm`, it takes a subcommand first.
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

// Debian's archives refer to Polly, which the test does without.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "", "", [](llvm::PassBuilder &) {}};
}

static int compile(size_t count, const char **arguments) {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    clang::CompilerInstance compiler;
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics();
    if (count < 2 || !clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(),
                                                                {arguments + 2, arguments + count},
                                                                compiler.getDiagnostics()))
        return 2;
    const clang::FrontendOptions &options = compiler.getFrontendOpts();
    if (!options.TimeTracePath.empty())
        llvm::timeTraceProfilerInitialize(options.TimeTraceGranularity, arguments[0]);
    bool succeeded;
    {
        llvm::TimeTraceScope scope("ExecuteCompiler");
        succeeded = clang::ExecuteCompilerInvocation(&compiler);
    }
    if (llvm::timeTraceProfilerEnabled())
        llvm::cantFail(llvm::timeTraceProfilerWrite(options.TimeTracePath, ""));
    return !succeeded;
}

int main(int count, const char **given) {
    bool has_subcommand = llvm::StringRef(given[0]).ends_with("llvm");
    llvm::SmallVector<const char *> arguments(given + has_subcommand, given + count);
    if (arguments.size() > 1 && llvm::StringRef(arguments[1]) == "-cc1")
        return compile(arguments.size(), arguments.data());
    llvm::StringSet<> saved;
    if (const char *edits = getenv("CCC_OVERRIDE_OPTIONS"))
        clang::driver::applyOverrideOptions(arguments, edits, saved, "");
    clang::CompilerInstance helper;
    helper.createVirtualFileSystem();
    helper.createDiagnostics();
    clang::driver::Driver driver(given[0], llvm::sys::getDefaultTargetTriple(),
                                 helper.getDiagnostics());
    std::unique_ptr<clang::driver::Compilation> jobs(driver.BuildCompilation(arguments));
    if (helper.getDiagnostics().hasErrorOccurred() || jobs->getJobs().size() != 1)
        return 2;
    arguments.assign({given[0]});
    arguments.append(jobs->getJobs().begin()->getArguments());
    return compile(arguments.size(), arguments.data());
}

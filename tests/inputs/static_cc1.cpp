// The least of a `clang -cc1`, to link with LLVM's static archives.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/VirtualFileSystem.h>

// Debian's archives refer to Polly, which the test does without.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "", "", [](llvm::PassBuilder &) {}};
}

int main(int count, const char **arguments) {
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

// A pass plugin that changes nothing, and takes as long as $SLOW_PASS_ROUNDS says.
#include <cstdlib>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

struct SlowPass : llvm::PassInfoMixin<SlowPass> {
    llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &) {
        static const long rounds = std::atol(std::getenv("SLOW_PASS_ROUNDS"));
        volatile unsigned operands = 0;
        for (long round = 0; round < rounds; round++)
            for (const llvm::Instruction &instruction : llvm::instructions(function))
                operands = operands + instruction.getNumOperands();
        return llvm::PreservedAnalyses::all();
    }
};

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "slow", "1", [](llvm::PassBuilder &builder) {
                builder.registerPeepholeEPCallback(
                    [](llvm::FunctionPassManager &passes, auto) { passes.addPass(SlowPass()); });
            }};
}

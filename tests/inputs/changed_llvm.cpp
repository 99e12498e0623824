// An LLVM whose functions have the mangled names that ccprof interposes, but other results and
// larger parameters; or without LIBRARY, a program that calls them.
#include <cstdio>

namespace llvm {
struct StringRef {
    const char *data;
    size_t size;
    double weight;
};
struct Pair {
    long first, second;
};
struct Text {
    char letters[64];
};
Text timeTraceProfilerBegin(StringRef name, StringRef detail);
Pair getTimeTraceProfilerInstance();
double timeTraceProfilerEnd();
} // namespace llvm

namespace clang {
struct CompilerInstance {
    int number;
};
llvm::Text ExecuteCompilerInvocation(CompilerInstance *compiler);
} // namespace clang

#ifdef LIBRARY
#ifdef MAJOR
extern "C" void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
    *major = MAJOR;
    *minor = *patch = 0;
}
#endif

llvm::Text llvm::timeTraceProfilerBegin(StringRef name, StringRef detail) {
    Text text;
    snprintf(text.letters, sizeof text.letters, "%s %g %s", name.data, detail.weight, detail.data);
    return text;
}

llvm::Pair llvm::getTimeTraceProfilerInstance() {
    return {7, 8};
}

double llvm::timeTraceProfilerEnd() {
    return 1.5;
}

llvm::Text clang::ExecuteCompilerInvocation(CompilerInstance *compiler) {
    llvm::Text text;
    snprintf(text.letters, sizeof text.letters, "executed %d", compiler->number);
    return text;
}
#else
int main() {
    puts(llvm::timeTraceProfilerBegin({"name", 4, 0}, {"detail", 6, 2.5}).letters);
    llvm::Pair pair = llvm::getTimeTraceProfilerInstance();
    printf("%ld %ld\n%g\n", pair.first, pair.second, llvm::timeTraceProfilerEnd());
    clang::CompilerInstance compiler = {42};
    puts(clang::ExecuteCompilerInvocation(&compiler).letters);
}
#endif

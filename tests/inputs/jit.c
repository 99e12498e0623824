/* Uses LLVM as an unknown program might: opened late, beside a thread, through its C API alone. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *llvm;

#define CALL(type, name, ...) ((type(*)())dlsym(llvm, name))(__VA_ARGS__)

static void *idle(void *unused) {
    pause();
    return unused;
}

int main(int count, char **arguments) {
    static const char source[] = "define i32 @answer(i32 %n) { %m = add i32 %n, 0\n ret i32 %m }";
    static const char triple[] = "x86_64-pc-linux-gnu";
    pthread_t thread;
    if (count < 2 || pthread_create(&thread, NULL, idle, NULL) != 0)
        return 2;
    llvm = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    static const char *const parts[] = {"LLVMInitializeX86TargetInfo", "LLVMInitializeX86Target",
                                        "LLVMInitializeX86TargetMC", "LLVMInitializeX86AsmPrinter"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        CALL(void, parts[i], NULL);

    void *module;
    void *target;
    void *output;
    char *problem;
    void *text =
        CALL(void *, "LLVMCreateMemoryBufferWithMemoryRangeCopy", source, strlen(source), "jit");
    if (CALL(int, "LLVMParseIRInContext", CALL(void *, "LLVMContextCreate", NULL), text, &module,
             &problem) ||
        CALL(int, "LLVMGetTargetFromTriple", triple, &target, &problem))
        return 3;
    void *machine = CALL(void *, "LLVMCreateTargetMachine", target, triple, "", "", 2, 0, 0);
    if (CALL(void *, "LLVMRunPasses", module, "default<O2>", machine,
             CALL(void *, "LLVMCreatePassBuilderOptions", NULL)) ||
        CALL(int, "LLVMTargetMachineEmitToMemoryBuffer", machine, module, 0, &problem, &output))
        return 4;
    fwrite(CALL(char *, "LLVMGetBufferStart", output), 1, CALL(size_t, "LLVMGetBufferSize", output),
           stdout);
    return 0;
}

/* A program with LLVM linked into it shows nothing to interpose. If it has its symbols, their
 * entries are redirected. Otherwise a clang is made to run its own profiler. */
#include "hooks/clang/clang.h"
#include "hooks/clang/harvest.h"
#include "hooks/hosts.h"
#include "hooks/llvm/program.h"
#include "preload/companion.h"

#include <sys/auxv.h>

/* LLVM's optimiser and one code generator take more than this. */
#define SMALLEST_HOST (16 << 20)

/* LTO copies the time-trace API into its callers, and leaves symbols that end like this. */
static bool has_plain_symbols(const void *program) {
    static const char *const sign_of_lto = "?*.llvm.*";
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    struct function_extent found;
    return companion && companion->read_section(program, ".symtab", &(char){0}, 1) &&
           !companion_find(program, &sign_of_lto, &found, 1) && !found.entry;
}

static bool attach_static(void) {
    const void *program = (const void *)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    struct loaded_file file;
    if (!symbols_file_at(program, &file) || file.end - file.start < SMALLEST_HOST ||
        symbols_library("libclang-cpp.", &file))
        return false;
    struct llvm *llvm = has_plain_symbols(program) ? llvm_in_program(program) : NULL;
    if (!llvm)
        return harvest_start(program);
    if (!clang_attach_static(llvm, program))
        llvm_program_attach(llvm);
    return true;
}

/* Only the driver's main reads that variable. A clang on shared libraries is interposed. */
const struct host clang_host = {PROGRAM_CLANG, "CCC_OVERRIDE_OPTIONS", .attach = attach_static};

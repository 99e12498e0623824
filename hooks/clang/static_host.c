/* A program with LLVM linked into it shows nothing to interpose. If it has its symbols, their
 * entries are redirected. Otherwise a clang is made to run its own profiler, as is any whose
 * version is unknown. */
#include "hooks/clang/clang.h"
#include "hooks/clang/harvest.h"
#include "hooks/hosts.h"
#include "hooks/llvm/program.h"
#include "hooks/roles.h"
#include "preload/companion.h"

#include <dlfcn.h>
#include <sys/auxv.h>

/* LLVM's optimiser and one code generator take more than this. */
#define SMALLEST_HOST (16 << 20)

/* LTO copies the time-trace API into its callers, and GCC's lets them keep values in the registers
 * that a small function leaves alone. The two compilers leave symbols that end like this. */
static bool has_plain_symbols(const void *program) {
    static const char *const signs_of_lto[] = {"?*.llvm.*", "?*.lto_priv.*"};
    const char *problem;
    const struct companion *companion = companion_load(&problem);
    struct function_extent found[COUNT_OF(signs_of_lto)];
    return companion && companion->read_section(program, ".symtab", &(char){0}, 1) &&
           !companion_find(program, signs_of_lto, found, COUNT_OF(found)) && !found[0].entry &&
           !found[1].entry;
}

static bool attach_shared(const void *program, const struct loaded_file *library) {
    const struct llvm *llvm =
        roles_is_own(PROGRAM_CLANG) ? llvm_in(RTLD_NEXT, LLVM_TRACE_INSTANCE) : NULL;
    return llvm && !llvm->is_known && // NOLINTNEXTLINE(performance-no-int-to-ptr)
           harvest_start(program, (const void *)library->start, llvm);
}

static bool attach(void) {
    const void *program = (const void *)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    struct loaded_file file;
    if (symbols_library("libclang-cpp.", &file))
        return attach_shared(program, &file);
    if (!symbols_file_at(program, &file) || file.end - file.start < SMALLEST_HOST)
        return false;
    struct llvm *llvm = has_plain_symbols(program) ? llvm_in_program(program) : NULL;
    if (!llvm)
        return harvest_start(program, program, NULL);
    if (!(llvm->is_known ? clang_attach_static(llvm, program)
                         : harvest_start(program, program, llvm)))
        llvm_program_attach(llvm);
    return true;
}

/* Only the driver's main reads that variable. A known clang on shared libraries is interposed. */
const struct host clang_host = {PROGRAM_CLANG, "CCC_OVERRIDE_OPTIONS", .attach = attach};

/* GCC's driver and compilers, and the assemblers. A test holds their options to `--help=separate`.
 */
#include "include/clang_options.h"
#include "include/tool_names.h"
#include "profile/model/arguments.h"
#include "profile/tools/tools.h"
#include "profile/util/paths.h"

static bool is_driver(const struct process *process) {
    return MATCHES(process->tool, GCC_NAMES);
}

/* The driver gives both of these to the compiler of any language. */
static bool is_compiler(const struct process *process) {
    return MATCHES(process->tool, GCC_COMPILER_NAMES) ||
           (arguments_have(&process->words, "-quiet") &&
            arguments_have(&process->words, "-dumpbase"));
}

static unsigned driver_values_after(const char *option) {
    return clang_values_after(option) ||
           option_is_among(
               option, " -Hd -Hf -J -Xf -aux-info -auxbase -auxbase-strip -dumpbase "
                       "-dumpbase-ext -fintrinsic-modules-path -gnatO -imultiarch -wrapper "
                       "--dump --dumpbase --dumpbase-ext --dumpdir --output-pch --output-pch= ");
}

/* The driver gives -MD the name of the file to write. */
static unsigned compiler_values_after(const char *option) {
    return driver_values_after(option) ||
           option_is_among(option, " -MD -MMD --write-dependencies --write-user-dependencies ");
}

static bool is_assembler(const struct process *process) {
    return MATCHES(process->tool, ASSEMBLER_NAMES) && !MATCHES(process->tool, "llvm-as");
}

/* Those of GNU as, and then nasm's and yasm's. */
static unsigned assembler_values_after(const char *option) {
    return option_is_among(option,
                           " -I -o --MD --debug-prefix-map --defsym "
                           "-F -MD -MF -MQ -MT -P -U -Z -d -i -l -p --before --include --lpostfix "
                           "--lprefix --postfix --pragma --prefix --suffix ");
}

const struct tool gcc_driver_tool = {TOOL_DRIVER, is_driver, driver_values_after, NULL, NULL};
const struct tool gcc_compiler_tool = {
    TOOL_COMPILER, is_compiler, compiler_values_after,
    .if_unseen = "was it built without support for plugins, or recorded by an older ccprof?"};
const struct tool assembler_tool = {TOOL_ASSEMBLER, is_assembler, assembler_values_after, NULL,
                                    NULL};

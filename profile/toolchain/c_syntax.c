/* The options of clang, GCC, the assemblers and the linkers. */
#include "include/clang_options.h"
#include "profile/toolchain/syntax.h"
#include "profile/util/paths.h"

static const struct option_row options[] = {
    {ARGUMENT_INCLUDE_FOLDER, LIST("-I*", "-iquote*", "-idirafter*", "--include-directory*")},
    {ARGUMENT_MACRO, LIST("-D*", "-U*")},
    {ARGUMENT_LINKING, LIST("-Wl,*", "-Xlinker", "-static", "-shared", "-rdynamic", "--icf*")},
    {ARGUMENT_DEPENDENCY_FILE, LIST("-M*", "-Wp,-M*", "-dependency-file")},
    {ARGUMENT_WARNING, LIST("-W*", "-w", "-pedantic*")},
    {ARGUMENT_OPTIMISATION, LIST("-O*")},
    {ARGUMENT_DEBUG, LIST("-g", "-g[0-3]", "-ggdb*", "-gline*", "-gmlt")},
    {ARGUMENT_COMPILE_ONLY, LIST("-c")},
    {ARGUMENT_ASSEMBLY_ONLY, LIST("-S")},
    {ARGUMENT_PREPROCESS_ONLY, LIST("-E", "-Eonly")},
    {ARGUMENT_QUERY, LIST("--version", "--help", "-###")},
    {ARGUMENT_LANGUAGE, LIST("-x*", "--language", "--language=*")},
    {ARGUMENT_STANDARD, LIST("-std=*", "-stdlib=*")},
    {ARGUMENT_PRECOMPILED_OUTPUT, LIST("--output-pch", "--output-pch=*")},
    {ARGUMENT_OTHER, LIST("-obj*", "-offload*", "-oformat*", "-omagic", "-opt*", "-order_file",
                          "-orphan*", "-oso_prefix", "-out-implib*")},
    {ARGUMENT_OUTPUT, LIST("-o*", "--output", "--output=*")},
    {ARGUMENT_PRECOMPILED, LIST("-include-pch")},
    {ARGUMENT_FORCED_INCLUDE, LIST("-include*", "-imacros*", "--include", "--include=*")},
    {ARGUMENT_ROOT_FOLDER, LIST("-isysroot*", "--sysroot", "--sysroot=*", "-resource-dir")},
    {ARGUMENT_SYSTEM_FOLDER, LIST("-isystem*")},
    {ARGUMENT_BUILT_IN_FOLDER, LIST("-*-isystem", "-internal-*")},
    {ARGUMENT_LIBRARY, LIST("-l*")},
    {ARGUMENT_LIBRARY_FOLDER, LIST("-L*")},
    {ARGUMENT_LINKER, LIST("-fuse-ld=*", "--ld-path=*")},
    {ARGUMENT_LINK_TIME,
     LIST("-flto*", "-fno-lto", "-f*-lto*", "--lto-*", "-plugin-opt=*", "--plugin-opt=*")},
    {ARGUMENT_SANITIZER, LIST("-fsanitize=*")},
    {ARGUMENT_INSTRUMENTATION,
     LIST("-fno-sanitize=*", "-fprofile-*", "-fcoverage-mapping", "--coverage", "-fanalyzer")},
    {ARGUMENT_MODULES, LIST("-fmodule*", "-fdeps-*", "-fprebuilt-module-path*")},
    {ARGUMENT_SIDE_OUTPUT, LIST("-save-temps*", "--save-temps*", "-ftime-trace*", "-fdump-*",
                                "-*serialize-diagnostics", "-aux-info")},
    {ARGUMENT_DISPLAY, LIST("-f*color*", "--color*", "-fmessage-length*")},
    {ARGUMENT_NAMING, LIST("-f*prefix-map=*", "-f*-dir=*", "--*-dir=*", "-frandom-seed=*",
                           "-main-file-name", "-dump*")},
    {0},
};

static unsigned step_values_after(const char *option) {
    return clang_values_after(option) ||
           option_is_among(option, " -main-file-name -triple -target-cpu -target-feature -tune-cpu "
                                   "-internal-isystem -internal-externc-isystem -split-dwarf-file "
                                   "-split-dwarf-output -mrelocation-model -ferror-limit ");
}

/* A test holds GCC's to `--help=separate`. */
static unsigned gcc_values_after(const char *option) {
    return clang_values_after(option) ||
           option_is_among(
               option, " -Hd -Hf -J -Xf -aux-info -auxbase -auxbase-strip -dumpbase "
                       "-dumpbase-ext -fintrinsic-modules-path -gnatO -imultiarch -wrapper "
                       "--dump --dumpbase --dumpbase-ext --dumpdir --output-pch --output-pch= ");
}

/* The driver gives -MD the name of the file to write. */
static unsigned gcc_compiler_values_after(const char *option) {
    return gcc_values_after(option) ||
           option_is_among(option, " -MD -MMD --write-dependencies --write-user-dependencies ");
}

/* Those of GNU as, and then nasm's and yasm's. */
static unsigned assembler_values_after(const char *option) {
    return option_is_among(option,
                           " -I -o --MD --debug-prefix-map --defsym "
                           "-F -MD -MF -MQ -MT -P -U -Z -d -i -l -p --before --include --lpostfix "
                           "--lprefix --postfix --pragma --prefix --suffix ");
}

/* Only those whose values may look like an option or an input. */
static unsigned linker_values_after(const char *option) {
    return option_is_among(option, " -o --output -L -l -mllvm --mllvm -plugin-opt --plugin-opt -z "
                                   "-rpath --rpath -rpath-link --rpath-link -soname --soname ");
}

const struct syntax clang_driver_syntax = {options, clang_values_after, .takes_any_input = false};
const struct syntax clang_step_syntax = {options, step_values_after, .takes_any_input = true};
const struct syntax gcc_driver_syntax = {options, gcc_values_after, .takes_any_input = false};
const struct syntax gcc_compiler_syntax = {options, gcc_compiler_values_after,
                                           .takes_any_input = true};
const struct syntax assembler_syntax = {options, assembler_values_after, .takes_any_input = true};
const struct syntax linker_syntax = {options, linker_values_after, .takes_any_input = false};

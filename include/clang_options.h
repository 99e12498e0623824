/* The options of clang's driver whose values are arguments of their own, for hooks and for readers.
 * A test holds them to clang's own table. */
#ifndef CCPROF_CLANG_OPTIONS_H
#define CCPROF_CLANG_OPTIONS_H

#include <stdbool.h>
#include <string.h>

/* Each of the `options` stands between spaces. */
static inline bool option_is_among(const char *option, const char *options) {
    size_t size = strlen(option);
    for (const char *at = options; option[0] == '-' && (at = strstr(at + 1, option));) {
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    }
    return false;
}

static inline unsigned clang_values_after(const char *option) {
    static const char one[] =
        " "
        "-A -B -D -F -G -I -L -MF -MJ -MQ -MT -T -U -V -Xanalyzer -Xarch_device -Xarch_host "
        "-Xassembler -Xclang -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xlinker "
        "-Xmicrosoft-visualc-tools-root -Xmicrosoft-visualc-tools-version "
        "-Xmicrosoft-windows-sdk-root -Xmicrosoft-windows-sdk-version "
        "-Xmicrosoft-windows-sys-root -Xopenmp-target -Xpreprocessor -Zlinker-input -alias_list "
        "-allowable_client -arch -arch_only -b -bundle_loader -ccc-gcc-name -ccc-install-dir "
        "-client_name -compatibility_version -current_version -cxx-isystem "
        "-darwin-target-variant -darwin-target-variant-triple -dependency-dot -dependency-file "
        "-dsym-dir -dumpdir -dylib_file -dylinker_install_name -e -exported_symbols_list "
        "-fdebug-compilation-dir -fexperimental-openacc-macro-override -filelist "
        "-fmodule-implementation-of -fmodules-user-build-path -fnew-alignment -force_load "
        "-framework -ftrapv-handler -gcc-toolchain -gen-cdb-fragment-path -hlsl-entry "
        "-iapinotes-modules -idirafter -iframework -iframeworkwithsysroot -imacros -image_base "
        "-imultilib -include -include-pch -init -install_name -interface-stub-version= -iprefix "
        "-iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore "
        "-iwithsysroot -l -lazy_framework -lazy_library -meabi -mllvm -mmlir "
        "-module-dependency-dir -mthread-model -multiply_defined -multiply_defined_unused -o "
        "-object-file-name -pagezero_size -read_only_relocs -reexport_framework "
        "-reexport_library -resource-dir -rpath -seg1addr -seg_addr_table "
        "-seg_addr_table_filename -segs_read_only_addr -segs_read_write_addr "
        "-serialize-diagnostics -specs -stdlib++-isystem -sub_library -sub_umbrella -target -u "
        "-umbrella -undefined -unexported_symbols_list -validator-version -vfsoverlay "
        "-weak_framework -weak_library -weak_reference_mismatches -working-directory -x -z "
        "--CLASSPATH --analyzer-output --assert --bootclasspath --classpath --config "
        "--define-macro --dyld-prefix --encoding --extdirs --for-linker --force-link --imacros "
        "--include --include-directory --include-directory-after --include-prefix "
        "--include-with-prefix --include-with-prefix-after --include-with-prefix-before "
        "--language --library-directory --mhwdiv --no-system-header-prefix --output "
        "--output-class-directory --param --prefix --print-file-name --print-prog-name "
        "--resource --rtlib --serialize-diagnostics --specs --std --stdlib --sysroot "
        "--system-header-prefix --undefine-macro --vfsoverlay ";
    if (option_is_among(option, " -sectalign -sectcreate -sectorder -segcreate -segprot "))
        return 3;
    if (option_is_among(option, " -sectobjectsymbols -segaddr "))
        return 2;
    return option_is_among(option, one) || strncmp(option, "-Xarch_", strlen("-Xarch_")) == 0 ||
           strncmp(option, "-Xoffload-linker", strlen("-Xoffload-linker")) == 0 ||
           strncmp(option, "-Xopenmp-target=", strlen("-Xopenmp-target=")) == 0;
}

#endif

#include "profile/toolchain/compilers.h"

#include "profile/util/paths.h"
#include "profile/util/shorten.h"
#include <string.h>

#define C_FAMILY                                                                                  \
    shorten_to_set, LIST("std::*", "__*", "boost::*", "Eigen::*"),                                \
        .forced_inlining = "`always_inline`",                                                     \
        .advice_on_forced_inlining = "Make it plain `inline`",                                    \
        .advice_on_generic =                                                                      \
            "Use it with fewer types, or move what does not depend on them out of it.",           \
        .advice_on_copies =                                                                       \
            "If those are copies of one definition in a header, move it to a source file.",       \
        .advice_on_slow_linker = "Try a faster linker: `-fuse-ld=lld` or `-fuse-ld=mold`.",       \
        .advice_on_fast_linker = "If it has debug information, try `-gsplit-dwarf`; `--section "  \
                                 "phases` shows its steps.",                                      \
        .advice_on_repeated_lto = "Have their library optimised once: build it without `-flto`, " \
                                  "or as a shared library.",                                      \
        .advice_on_critical_path = "start it earlier"

#define FEWER_DEBUG_VARIABLES                                                              \
    "Compile its source with `-g1` in place of `-g`, which keeps the lines and drops the " \
    "variables. All passes carry those, so it may save far more."
#define SLOWER_CODE "its code may run more slowly"
#define FEWER_WARNINGS "it raises fewer warnings"
#define UNCHECKED "the sanitizer no longer checks its code"
#define THIN_LTO \
    "ThinLTO (`-flto=thin`) uses all cores, and with a cache repeats only what has changed."

const struct compiler clang_compiler = {
    C_FAMILY,
    .remedies =
        {
            {LIST("*DEBUG_VALUE analysis", "Assignment*Tracking*", "Debug*"), 12,
             "debug information", FEWER_DEBUG_VARIABLES, SAVES_MORE, NULL, NULL},
            {LIST(WARNING_ANALYSES), 25, "the analyses behind warnings",
             "Compile its source with `-Wno-uninitialized`, or failing that with `-w`.", SAVES_THAT,
             LIST("-w"), "it raises no warnings"},
            {LIST("*Sanitizer*"), 15, "a sanitizer", "Compile its source with `-fno-sanitize=all`.",
             SAVES_THAT, LIST("-fno-sanitize=all"), UNCHECKED},
            {LIST("Loop*UnrollPass"), 35, "unrolling loops",
             "Compile its source with `-fno-unroll-loops`, and without any `#pragma unroll`.",
             SAVES_UNKNOWN, LIST("-fno-unroll-loops"), SLOWER_CODE},
            {LIST("SLPVectorizerPass"), 35, "vectorising straight code",
             "Compile its source with `-fno-slp-vectorize`.", SAVES_UNKNOWN,
             LIST("-fno-slp-vectorize"), SLOWER_CODE},
            {LIST("LoopVectorizePass"), 35, "vectorising loops",
             "Compile its source with `-fno-vectorize`.", SAVES_UNKNOWN, LIST("-fno-vectorize"),
             SLOWER_CODE},
            {LIST("InlinerPass"), 35, "inlining",
             "Mark what it calls `noinline`, or compile its source with `-fno-inline-functions`.",
             SAVES_UNKNOWN, LIST("-fno-inline-functions"), SLOWER_CODE},
        },
    .back_end = "LLVM",
    .work_on_place = "parsing it, checking it and making its IR",
    .with_instantiations = ", with `-fpch-instantiate-templates`",
    .advice_on_link_time = THIN_LTO,
};

#define WITHOUT(pass, what, flag)                                                         \
    {                                                                                     \
        pass, 35, what, "Compile its source with `" flag "`.", SAVES_UNKNOWN, LIST(flag), \
            SLOWER_CODE                                                                   \
    }
#define WITHOUT_BOTH(pass, what, flag, other)                                           \
    {                                                                                   \
        pass, 35, what, "Compile its source with `" flag " " other "`.", SAVES_UNKNOWN, \
            LIST(flag, other), SLOWER_CODE                                              \
    }

const struct compiler gcc_compiler = {
    C_FAMILY,
    .remedies =
        {
            {LIST("vartrack", "Debug*"), 12, "debug information", FEWER_DEBUG_VARIABLES, SAVES_MORE,
             NULL, NULL},
            {LIST("analyzer"), 25, "the static analyser",
             "Compile its source with `-fno-analyzer`.", SAVES_THAT, LIST("-fno-analyzer"),
             "the analyser no longer checks it"},
            {LIST("*uninit*"), 25, "the analyses behind warnings",
             "Compile its source with `-Wno-uninitialized -Wno-maybe-uninitialized`.", SAVES_THAT,
             LIST("-Wno-uninitialized", "-Wno-maybe-uninitialized"), FEWER_WARNINGS},
            {LIST("waccess"), 25, "the analyses behind warnings",
             "Compile its source with `-Wno-free-nonheap-object -Wno-mismatched-dealloc "
             "-Wno-mismatched-new-delete`, which together turn that pass off.",
             SAVES_THAT,
             LIST("-Wno-free-nonheap-object", "-Wno-mismatched-dealloc",
                  "-Wno-mismatched-new-delete"),
             FEWER_WARNINGS},
            {LIST("[at]san*", "ubsan", "sanopt"), 15, "a sanitizer",
             "Compile its source with `-fno-sanitize=all`.", SAVES_THAT, LIST("-fno-sanitize=all"),
             UNCHECKED},
            {LIST("cunroll*"), 35, "unrolling loops",
             "Compile its source with `--param max-completely-peel-times=1`, and without any "
             "`#pragma GCC unroll`.",
             SAVES_UNKNOWN, LIST("--param=max-completely-peel-times=1"), SLOWER_CODE},
            {LIST("inline", "einline", "integration"), 35, "inlining",
             "Mark what it calls `noinline`, or compile its source with `-fno-inline-functions`.",
             SAVES_UNKNOWN, LIST("-fno-inline-functions"), SLOWER_CODE},
            WITHOUT(LIST("slp"), "vectorising straight code", "-fno-tree-slp-vectorize"),
            WITHOUT(LIST("vect"), "vectorising loops", "-fno-tree-loop-vectorize"),
            WITHOUT(LIST("tree PTA"), "points-to analysis", "-fno-tree-pta"),
            WITHOUT_BOTH(LIST("pre"), "removing partial redundancies", "-fno-tree-pre",
                         "-fno-code-hoisting"),
            WITHOUT(LIST("dse"), "removing dead stores", "-fno-tree-dse"),
            WITHOUT(LIST("rtl pre", "cprop", "hoist"), "removing common subexpressions",
                    "-fno-gcse"),
            WITHOUT_BOTH(LIST("sched[12]"), "scheduling instructions", "-fno-schedule-insns",
                         "-fno-schedule-insns2"),
        },
    .back_end = "the back end",
    .work_on_place = "parsing it and checking it",
    .with_instantiations = "",
    .advice_on_link_time =
        "`-flto=auto` uses all cores. Leave `-flto` out of the builds that you wait for.",
};

const struct compiler rust_compiler = {
    shorten_to_rust_set,
    .counts_each_symbol = true,
    .back_end = "LLVM",
    .work_on_place = "checking it",
    .forced_inlining = "`#[inline(always)]`",
    .advice_on_forced_inlining = "Make it plain `#[inline]`",
    .with_instantiations = "",
    .advice_on_link_time = THIN_LTO,
    .advice_on_generic =
        "Move what does not depend on its type parameters into a function that is not generic.",
    .advice_on_copies =
        "Each crate that calls it compiles it again: if it is `#[inline]`, try it without.",
    .advice_on_slow_linker = "Try a faster linker: `-Clink-arg=-fuse-ld=lld`.",
    .advice_on_fast_linker = "If it has debug information, try `debug = \"line-tables-only\"`.",
    .advice_on_repeated_lto = "Build fewer binaries with it: join them into one, or turn `lto` off "
                              "in the profile of the tests and examples.",
    .advice_on_critical_path = "give it fewer dependencies",
};

bool llvm_is_pass_manager(const char *name) {
    return strstr(name, "PassManager") || has_suffix(name, " Pass Manager") ||
           has_suffix(name, "PassAdaptor") || strstr(name, "RequireAnalysisPass<") ||
           strcmp(name, "ModuleInlinerWrapperPass") == 0 ||
           strcmp(name, "DevirtSCCRepeatedPass") == 0 ||
           strcmp(name, "CoroConditionalWrapper") == 0;
}

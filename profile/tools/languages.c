#include "profile/tools/languages.h"

#include "profile/util/paths.h"
#include "profile/util/shorten.h"

static const struct language cxx = {
    shorten_to_set,
    LIST("std::*", "__*", "boost::*", "Eigen::*"),
    .remedies =
        {
            {LIST("*DEBUG_VALUE analysis", "Assignment*Tracking*", "Debug*"), 12,
             "debug information",
             "Compile its source with `-g1` in place of `-g`, which keeps the lines and drops the "
             "variables. "
             "All passes carry those, so it may save far more.",
             true},
            {LIST(WARNING_ANALYSES), 25, "the analyses behind warnings",
             "Compile its source with `-Wno-uninitialized`, or failing that with `-w`.", true},
            {LIST("*Sanitizer*"), 15, "a sanitizer", "Compile its source with `-fno-sanitize=all`.",
             true},
            {LIST("Loop*UnrollPass"), 35, "unrolling loops",
             "Compile its source with `-fno-unroll-loops`, and without any `#pragma unroll`.",
             false},
            {LIST("SLPVectorizerPass"), 35, "vectorising straight code",
             "Compile its source with `-fno-slp-vectorize`.", false},
            {LIST("LoopVectorizePass"), 35, "vectorising loops",
             "Compile its source with `-fno-vectorize`.", false},
            {LIST("InlinerPass"), 35, "inlining",
             "Mark what it calls `noinline`, or compile its source with `-fno-inline-functions`.",
             false},
        },
    .advice_on_generic = "Use it with fewer types, or move what does not depend on them out of it.",
    .advice_on_copies =
        "If those are copies of one definition in a header, move it to a source file.",
    .advice_on_slow_linker = "Try a faster linker: `-fuse-ld=lld` or `-fuse-ld=mold`.",
    .advice_on_fast_linker =
        "If it has debug information, try `-gsplit-dwarf`; `--section phases` shows its steps.",
    .advice_on_critical_path = "start it earlier",
};

static const struct language rust = {
    shorten_to_rust_set,
    LIST("core::*", "alloc::*", "std::*", "hashbrown::*", "? as *", "[[]?] as *"),
    .counts_each_symbol = true,
    .advice_on_generic =
        "Move what does not depend on its type parameters into a function that is not generic.",
    .advice_on_copies =
        "Each crate that calls it compiles it again: if it is `#[inline]`, try it without.",
    .advice_on_slow_linker = "Try a faster linker: `-Clink-arg=-fuse-ld=lld`.",
    .advice_on_fast_linker = "If it has debug information, try `debug = \"line-tables-only\"`.",
    .advice_on_critical_path = "give it fewer dependencies",
};

const struct language *language_of(const struct build_unit *unit) {
    const struct build_unit *outer =
        unit->kind == UNIT_LINK ? process_outer_unit(unit->process) : NULL;
    return build_unit_is_crate(outer ? outer : unit) ? &rust : &cxx;
}

bool language_is_library(const struct language *language, const char *set) {
    return matches_any(set + strspn(set, "<&"), language->library_names);
}

bool llvm_is_pass_manager(const char *name) {
    return strstr(name, "PassManager") || has_suffix(name, " Pass Manager") ||
           has_suffix(name, "PassAdaptor") || strstr(name, "RequireAnalysisPass<") ||
           strcmp(name, "ModuleInlinerWrapperPass") == 0 ||
           strcmp(name, "DevirtSCCRepeatedPass") == 0 ||
           strcmp(name, "CoroConditionalWrapper") == 0;
}

/* The options of rustc and cargo. */
#include "include/clang_options.h"
#include "profile/toolchain/syntax.h"
#include "profile/util/paths.h"
#include <stdint.h>

#define LONG(name) name, name "=*"

static const struct option_row rustc_options[] = {
    {ARGUMENT_CRATE, LIST(LONG("--extern"))},
    {ARGUMENT_CONFIGURATION, LIST(LONG("--cfg"))},
    {ARGUMENT_CRATE_NAME, LIST(LONG("--crate-name"))},
    {ARGUMENT_STANDARD, LIST(LONG("--edition"))},
    {ARGUMENT_CRATE_TYPE, LIST(LONG("--crate-type"))},
    {ARGUMENT_EMIT, LIST(LONG("--emit"))},
    {ARGUMENT_OUTPUT, LIST("-o*")},
    {ARGUMENT_OUTPUT_FOLDER, LIST(LONG("--out-dir"))},
    {ARGUMENT_LIBRARY, LIST("-l*")},
    {ARGUMENT_LIBRARY_FOLDER, LIST("-L*")},
    {ARGUMENT_ROOT_FOLDER, LIST(LONG("--sysroot"))},
    {ARGUMENT_OPTIMISATION, LIST("-O")},
    {ARGUMENT_DEBUG, LIST("-g")},
    {ARGUMENT_CAP_LINTS, LIST(LONG("--cap-lints"))},
    {ARGUMENT_WARNING,
     LIST("-[AWDF]*", "--allow*", "--warn*", "--deny*", "--forbid*", "--force-warn*")},
    {ARGUMENT_DISPLAY,
     LIST("--json*", "--error-format*", "--color*", "--diagnostic-width*", "--check-cfg*")},
    {ARGUMENT_NAMING, LIST("--remap-path*")},
    {ARGUMENT_QUERY, LIST("-V", "-vV", "--version", "--help", "--print", "--print=*")},
    {0},
};

static const struct option_row settings[] = {
    {ARGUMENT_OPTIMISATION, LIST("opt-level*", "codegen-units*")},
    {ARGUMENT_DEBUG, LIST("debuginfo*")},
    {ARGUMENT_LINK_TIME, LIST("lto*")},
    {ARGUMENT_INCREMENTAL, LIST("incremental*")},
    {ARGUMENT_INSTRUMENTATION, LIST("instrument-coverage*")},
    {ARGUMENT_NAMING, LIST("metadata=*", "extra-filename=*")},
    {ARGUMENT_SIDE_OUTPUT, LIST("save-temps*")},
    {ARGUMENT_LINKER, LIST("link*")},
    {0},
};

static unsigned rustc_values_after(const char *option) {
    return option_is_among(
        option,
        " -A -C -D -F -L -W -Z -l -o --allow --cap-lints --cfg --check-cfg "
        "--codegen --color --crate-name --crate-type --deny --diagnostic-width --edition --emit "
        "--env-set --error-format --explain --extern --forbid --force-warn --json --out-dir "
        "--print "
        "--remap-path-prefix --remap-path-scope --sysroot --target --warn ");
}

static const struct option_row cargo_options[] = {
    {ARGUMENT_PROFILE, LIST(LONG("--profile"))},
    {ARGUMENT_RELEASE, LIST("-r", "--release")},
    {ARGUMENT_MANIFEST, LIST(LONG("--manifest-path"))},
    {ARGUMENT_OUTPUT_FOLDER, LIST(LONG("--target-dir"), LONG("--artifact-dir"))},
    {ARGUMENT_NETWORK, LIST("--locked", "--frozen", "--offline")},
    {ARGUMENT_PASSED_ON, LIST("--")},
    {0},
};

static unsigned cargo_values_after(const char *option) {
    return strcmp(option, "--") == 0
               ? UINT32_MAX
               : option_is_among(option,
                                 " -C -F -Z -j -p --artifact-dir --bench --bin --color --config "
                                 "--example --exclude --features --jobs --manifest-path "
                                 "--message-format --package "
                                 "--profile --target --target-dir --test ");
}

const struct syntax rustc_syntax = {rustc_options, rustc_values_after,
                                    LIST("-C*", LONG("--codegen")), settings, true};
const struct syntax cargo_syntax = {cargo_options, cargo_values_after, .takes_any_input = false};

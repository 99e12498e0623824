/* One executable that holds clang, lld and more. */
#include "hooks/hosts.h"

const struct host llvm_multi_call_host = {.marker = "USAGE: llvm [subcommand]",
                                          .is_multi_call = true};
const struct host zig_host = {.marker = "ZIG_GLOBAL_CACHE_DIR", .is_multi_call = true};

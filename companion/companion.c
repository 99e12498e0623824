/* The companion's one export. */
#include "companion/counting/instrument.h"
#include "companion/elf_file.h"
#include "companion/function_search.h"
#include "companion/redirect.h"
#include "profile/util/rust_symbols.h"

__attribute__((visibility("default"))) const struct companion ccprof_companion = {
    .abi = COMPANION_ABI,
    .redirect = redirect_functions,
    .watch = redirect_watch,
    .unwrap = redirect_unwrap,
    .find_functions = function_search,
    .read_section = elf_file_read_section,
    .has_text = elf_file_has_text,
    .demangle_rust = rust_symbol_demangle,
    .instrument_prepare = instrument_prepare,
    .instrument_module = instrument_module,
};

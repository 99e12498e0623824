#include "profile/attribute/symbols.h"

#include "profile/util/paths.h"
#include "profile/util/rust_symbols.h"

/* Without what LTO adds as it shares a function between modules, or GCC as it clones one. */
size_t symbols_key_size(const char *symbol) {
    size_t size = rust_symbol_length(symbol);
    const char *suffix = size ? NULL : strchr(symbol, '.');
    while (suffix && !MATCHES(suffix, ".llvm.*", ".constprop.[0-9]*", ".isra.[0-9]*",
                              ".part.[0-9]*", ".lto_priv.[0-9]*"))
        suffix = strchr(suffix + 1, '.');
    return size ? size : suffix ? (size_t)(suffix - symbol) : strlen(symbol);
}

struct symbol *symbols_find(const struct names *names, const char *symbol) {
    return map_find_bytes(&names->symbols, symbol, symbols_key_size(symbol));
}

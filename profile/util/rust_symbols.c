#include "profile/util/rust_symbols.h"

#include "profile/util/bounded_text.h"
#include "profile/util/libiberty.h"

#include <string.h>

#define HASH_DIGITS 16
#define LONGEST_SYMBOL (16 << 10)

size_t rust_symbol_length(const char *symbol) {
    if (symbol[0] == '_' && symbol[1] == 'R' && symbol[2] && strchr("NICMXY", symbol[2]))
        return strcspn(symbol, ".");
    /* The older mangling is valid C++ too, and ends in a hash. */
    for (const char *at = symbol; strncmp(symbol, "_ZN", 3) == 0 && (at = strstr(at, "17h"));) {
        at += strlen("17h");
        if (strspn(at, "0123456789abcdef") == HASH_DIGITS && at[HASH_DIGITS] == 'E' &&
            (!at[HASH_DIGITS + 1] || at[HASH_DIGITS + 1] == '.'))
            return (size_t)(at - symbol) + HASH_DIGITS + 1;
    }
    return 0;
}

static bool demangle_into(const char *symbol, struct bounded_text *name) {
    return !setjmp(name->too_long) ? rust_demangle_callback(symbol, 0, bounded_text_append, name)
                                   : false;
}

bool rust_symbol_demangle(const char *symbol, char *name, size_t size) {
    size_t length = rust_symbol_length(symbol);
    if (length == 0 || length >= LONGEST_SYMBOL)
        return false;
    char bare[length + 1];
    *(char *)mempcpy(bare, symbol, length) = '\0';
    struct bounded_text output = {.room = size};
    output.end = name;
    return demangle_into(bare, &output) && output.end > name;
}

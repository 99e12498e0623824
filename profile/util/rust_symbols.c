#include "profile/util/rust_symbols.h"

#include "profile/util/libiberty.h"

#include <setjmp.h>
#include <string.h>

#define HASH_DIGITS 16
#define LONGEST_SYMBOL (16 << 10)

struct name {
    char *end;
    size_t room;
    jmp_buf too_long;
};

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

/* Back references let a short symbol stand for an exponentially long name. */
static void append(const char *piece, size_t size, void *context) {
    struct name *name = context;
    if (size >= name->room)
        longjmp(name->too_long, 1);
    name->end = mempcpy(name->end, piece, size);
    name->room -= size;
    *name->end = '\0';
}

static bool demangle_into(const char *symbol, struct name *name) {
    return !setjmp(name->too_long) ? rust_demangle_callback(symbol, 0, append, name) : false;
}

bool rust_symbol_demangle(const char *symbol, char *name, size_t size) {
    size_t length = rust_symbol_length(symbol);
    if (length == 0 || length >= LONGEST_SYMBOL)
        return false;
    char bare[length + 1];
    *(char *)mempcpy(bare, symbol, length) = '\0';
    struct name output = {.room = size};
    output.end = name;
    return demangle_into(bare, &output) && output.end > name;
}

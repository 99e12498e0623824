#include "preload/libc.h"

#include "preload/symbols.h"

#include <dlfcn.h>

static void *functions[LIBC_FUNCTION_COUNT];
static bool found;

/* A hook that runs before the constructors calls this itself. */
__attribute__((constructor(103))) static void find_functions(void) {
    static const char names[LIBC_FUNCTION_COUNT][20] = {
#define X(name) #name,
        LIBC_FUNCTIONS(X)
#undef X
    };
    for (size_t i = 0; !found && i < LIBC_FUNCTION_COUNT; i++)
        functions[i] = symbols_find(RTLD_NEXT, names[i]);
    found = true;
}

void *libc_function(enum libc_function function) {
    if (!found)
        find_functions();
    return functions[function];
}

#include "profile/util/demangle.h"

#include "profile/util/memory.h"
#include "profile/util/rust_symbols.h"
#include "profile/util/utf8.h"

#include <setjmp.h>

/* The demangler takes about 100 bytes of stack for each of a symbol's. */
#define LONGEST_SYMBOL (16 << 10)
/* Back references let a short symbol stand for an exponentially long name. */
#define LONGEST_NAME (256 << 10)
#define LONGEST_RUST_NAME (64 << 10)

struct name {
    VECTOR(char) text;
    jmp_buf too_long;
};

static void append(const char *piece, size_t size, void *context) {
    struct name *name = context;
    if (name->text.count + size > LONGEST_NAME)
        longjmp(name->too_long, 1);
    if (name->text.count + size >= name->text.capacity) {
        name->text.capacity = (name->text.count + size) * 2 + 1;
        name->text.items = xrealloc(name->text.items, name->text.capacity);
    }
    memcpy(name->text.items + name->text.count, piece, size);
    name->text.count += size;
    name->text.items[name->text.count] = '\0';
}

static bool try_demangle(const char *symbol, struct name *name) {
    /* The callback interface allocates nothing, so it is safe to leave. */
    if (setjmp(name->too_long))
        return false;

    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT,
                                      append, name) &&
           name->text.count && utf8_is_text(name->text.items, name->text.count);
}

char *demangle(const char *symbol) {
    char rust_name[LONGEST_RUST_NAME];
    if (rust_symbol_length(symbol))
        return xstrdup(rust_symbol_demangle(symbol, rust_name, sizeof rust_name) &&
                               utf8_is_text(rust_name, strlen(rust_name))
                           ? rust_name
                           : symbol);
    struct name name;
    name.text = (__typeof__(name.text)){0};
    if (symbol[0] == '_' && symbol[1] == 'Z' && strlen(symbol) <= LONGEST_SYMBOL &&
        try_demangle(symbol, &name))
        return name.text.items;
    free(name.text.items);
    return xstrdup(symbol);
}

char *demangle_within(const char *text) {
    static const char separators[] = " ,()";
    char *result;
    size_t size;
    FILE *file = must(open_memstream(&result, &size));
    while (*text) {
        AUTO_FREE char *word = xstrndup(text, strcspn(text, separators));
        AUTO_FREE char *name = demangle(word);
        text += strlen(word);
        fprintf(file, "%s%.*s", name, (int)strspn(text, separators), text);
        text += strspn(text, separators);
    }
    fclose(file);
    return must(result);
}

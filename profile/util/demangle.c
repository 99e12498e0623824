#include "profile/util/demangle.h"

#include "profile/util/map.h"
#include "profile/util/rust_symbols.h"
#include "profile/util/utf8.h"

#include "profile/util/secrets.h"
#include <setjmp.h>

/* The demangler takes about 100 bytes of stack for each of a symbol's. */
#define LONGEST_SYMBOL (16 << 10)
/* Back references let a short symbol stand for an exponentially long name. */
#define LONGEST_NAME (256 << 10)
#define LONGEST_RUST_NAME (64 << 10)
#define MOST_CUTS 8
#define MOST_ENDS 6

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

/* Clang 18 began to mangle the constraints on a template's parameters, which libiberty cannot read.
 * They come after the name, so the symbol is cut at each place where one may start, and closed. */
static bool try_demangle_start(const char *symbol, struct name *name) {
    int cuts = 0;
    for (const char *at = symbol; *at && cuts < MOST_CUTS; at++) {
        if (at[0] != 'Q' && !(at[0] == 'T' && at[1] && strchr("knpty", at[1])))
            continue;
        cuts++;
        /* A template's symbol has a return type, unless it is a constructor. */
        for (int way = 2; way < 2 * MOST_ENDS + 2; way++) {
            AUTO_FREE char *start = text_format("%.*s%.*s%s", (int)(at - symbol), symbol, way / 2,
                                                "EEEEEEEE", way % 2 ? "vv" : "v");
            name->text.count = 0;
            char *list = try_demangle(start, name) ? strrchr(name->text.items, '(') : NULL;
            if (list && list[1] == ')') {
                char *whole = text_format("%.*s(\xe2\x80\xa6%s", (int)(list - name->text.items),
                                          name->text.items, list + 1);
                free(name->text.items);
                name->text.items = whole;
                return true;
            }
        }
    }
    return false;
}

static char *spell_out(const char *symbol) {
    char rust_name[LONGEST_RUST_NAME];
    if (rust_symbol_length(symbol))
        return xstrdup(rust_symbol_demangle(symbol, rust_name, sizeof rust_name) &&
                               utf8_is_text(rust_name, strlen(rust_name))
                           ? rust_name
                           : symbol);
    struct name name;
    name.text = (__typeof__(name.text)){0};
    if (symbol[0] == '_' && symbol[1] == 'Z' && strlen(symbol) <= LONGEST_SYMBOL &&
        (try_demangle(symbol, &name) || try_demangle_start(symbol, &name)))
        return name.text.items;
    free(name.text.items);
    return xstrdup(symbol);
}

static char *without_secrets(char *name) {
    AUTO_FREE char *whole = secrets_are_in_name(name) ? name : NULL;
    return whole ? must(secrets_hide_in_name(whole)) : name;
}

char *demangle(const char *symbol) {
    return without_secrets(spell_out(symbol));
}

static uint64_t mix(uint64_t first, uint64_t second) {
    return first && second ? map_hash((uint64_t[]){first, second}, 2 * sizeof first) : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the demangler itself.
static uint64_t outline_of(const struct demangle_component *part) {
    uint64_t type = part->type + 1U;
    switch (part->type) {
    case DEMANGLE_COMPONENT_NAME:
        return map_hash(part->u.s_name.s, (size_t)part->u.s_name.len);
    case DEMANGLE_COMPONENT_SUB_STD:
        return map_hash(part->u.s_string.string, (size_t)part->u.s_string.len);
    case DEMANGLE_COMPONENT_OPERATOR:
        return (uintptr_t)part->u.s_operator.op;
    case DEMANGLE_COMPONENT_CTOR:
        return mix(type, outline_of(part->u.s_ctor.name));
    case DEMANGLE_COMPONENT_DTOR:
        return mix(type, outline_of(part->u.s_dtor.name));
    case DEMANGLE_COMPONENT_LAMBDA:
        return mix(type, (uint64_t)part->u.s_unary_num.num + 1);
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
        return mix(type, outline_of(part->u.s_binary.left));
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
        return mix(type,
                   mix(outline_of(part->u.s_binary.left), outline_of(part->u.s_binary.right)));
    default:
        return 0;
    }
}

uint64_t demangle_outline(const char *symbol) {
    /* Without its parameters, the demangler drops a member's qualifiers, and a clone's suffix. */
    if (strncmp(symbol, "_Z", 2) != 0 || !symbol[2] || strchr(symbol, '.') ||
        strlen(symbol) > LONGEST_SYMBOL)
        return 0;
    uint64_t qualifiers = map_hash(symbol, symbol[2] == 'N' ? 3 + strspn(symbol + 3, "rVKRO") : 2);
    AUTO_FREE void *memory = NULL;
    const struct demangle_component *name =
        cplus_demangle_v3_components(symbol, DMGL_NO_RECURSE_LIMIT, &memory);
    return name ? mix(qualifiers, outline_of(name)) : 0;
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
    return without_secrets(must(result));
}

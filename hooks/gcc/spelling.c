/* Prints the names of C++'s types and declarations as clang does. A type can be exponentially
 * larger than its tree, so long and deep ones are cut short. */
#include "hooks/gcc/trees.h"

/* Past this, lists are left out, which still closes all brackets. */
#define LONG_NAME 4096
#define DEEPEST 64
#define OMITTED "..."

LARGE static char buffer[3 * LONG_NAME];
static size_t used;
static unsigned depth;

static tree (*template_info_of)(tree node);
static bool (*is_specialisation)(tree node);

static void put_node(tree node);

static void put_text(struct text text) {
    text.size = text.size < sizeof buffer - used ? text.size : sizeof buffer - used;
    memcpy(buffer + used, text.data, text.size);
    used += text.size;
}

#define PUT(literal) put_text(TEXT(literal))

static int last_character(void) {
    return used ? buffer[used - 1] : ' ';
}

static void put_separator(void) {
    if (last_character() != '<' && last_character() != '(')
        PUT(", ");
}

static void put_number(int64_t value, bool is_unsigned) {
    char digits[sizeof "-9223372036854775808"];
    char *at = digits + sizeof digits;
    bool is_negative = value < 0 && !is_unsigned;
    uint64_t rest = is_negative ? -(uint64_t)value : (uint64_t)value;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (is_negative)
        *--at = '-';
    put_text((struct text){at, (size_t)(digits + sizeof digits - at)});
}

static int64_t value_of(tree integer) {
    return FIELD(int64_t, integer, AT_INTEGER_VALUE);
}

static int length_of(tree vector) {
    return FIELD(int, vector, AT_VECTOR_LENGTH);
}

static tree item_of(tree vector, int index) {
    return tree_at(vector, AT_VECTOR_ITEMS + (unsigned)index * (unsigned)sizeof(void *));
}

// NOLINTBEGIN(misc-no-recursion): put_node and put_type_prefix bound the depth
/* Returns whether there is room for another. */
static bool put_item(tree node) {
    put_separator();
    if (used > LONG_NAME) {
        PUT(OMITTED);
        return false;
    }
    put_node(node);
    return true;
}

static bool put_items(tree vector, int count) {
    bool has_room = true;
    for (int i = 0; has_room && i < count && i < length_of(vector); i++) {
        tree item = item_of(vector, i);
        enum tree_kind kind = tree_kind_of(item);
        tree pack = kind == TREE_TYPE_PACK    ? tree_at(item, AT_TYPE)
                    : kind == TREE_VALUE_PACK ? tree_at(item, AT_OPERANDS)
                                              : NULL;
        has_room =
            pack && tree_kind_of(pack) == TREE_VECTOR ? put_items(pack, INT32_MAX) : put_item(item);
    }
    return has_room;
}

static void put_template_arguments(tree node) {
    tree info = is_specialisation && is_specialisation(node) ? template_info_of(node) : NULL;
    tree arguments = info ? tree_at(info, AT_TEMPLATE_ARGUMENTS) : NULL;
    if (!arguments || tree_kind_of(arguments) != TREE_VECTOR)
        return;
    /* Those of the templates around it come first. */
    if (length_of(arguments) && tree_kind_of(item_of(arguments, 0)) == TREE_VECTOR)
        arguments = item_of(arguments, length_of(arguments) - 1);
    tree without_defaults = tree_kind_of(node) == TREE_CLASS ? tree_at(arguments, AT_CHAIN) : NULL;
    PUT("<");
    put_items(arguments, without_defaults && tree_kind_of(without_defaults) == TREE_INTEGER
                             ? (int)value_of(without_defaults)
                             : INT32_MAX);
    PUT(">");
}

static void put_scope(tree context) {
    enum tree_kind kind = tree_kind_of(context);
    while (kind == TREE_NAMESPACE && tree_has(context, FLAG_INLINE_NAMESPACE))
        kind = tree_kind_of(context = tree_at(context, layout.declaration_context));
    if (kind == TREE_NAMESPACE ? text_equal(tree_own_name(context), TEXT("::"))
                               : kind != TREE_CLASS && kind != TREE_FUNCTION)
        return;
    put_node(context);
    if (kind == TREE_FUNCTION)
        PUT("()");
    PUT("::");
}

static void put_unnamed(tree type) {
    tree declaration = tree_declaration_of(type);
    struct file_line at = location_expand(declaration ? tree_location(declaration) : 0);
    put_text(tree_is_lambda(type) ? TEXT("(lambda") : TEXT("(unnamed"));
    if (at.file) {
        PUT(" at ");
        put_text(text_of(at.file));
        PUT(":");
        put_number(at.line, true);
        PUT(":");
        put_number(at.column, true);
    }
    PUT(")");
}

static void put_class(tree type) {
    type = tree_at(type, AT_TYPE_MAIN_VARIANT);
    tree tag = tree_at(type, AT_TYPE_NAME);
    if (tree_kind_of(tag) == TREE_IDENTIFIER) { /* As in C. */
        put_text(tree_text(tag));
    } else if (tree_is_unnamed(type)) {
        put_unnamed(type);
    } else {
        put_scope(tree_at(type, AT_TYPE_CONTEXT));
        put_text(tree_own_name(tag));
        put_template_arguments(type);
    }
}

static void put_basic_type(tree type) {
    static const char *const spellings[][2] = {
        {"long unsigned int", "unsigned long"},
        {"long int", "long"},
        {"short int", "short"},
        {"short unsigned int", "unsigned short"},
        {"long long int", "long long"},
        {"long long unsigned int", "unsigned long long"},
        {"__int128 unsigned", "unsigned __int128"},
        {"decltype(nullptr)", "std::nullptr_t"},
    };
    tree declaration = tree_declaration_of(type);
    struct text name = declaration ? tree_own_name(declaration) : TEXT(OMITTED);
    for (size_t i = 0; name.size >= strlen("long int") && i < COUNT_OF(spellings); i++) {
        if (strcmp(name.data, spellings[i][0]) == 0)
            name = text_of(spellings[i][1]);
    }
    put_text(name);
}

/* A pointer to a member function is a class, whose first field is the pointer. */
static tree unwrapped(tree type) {
    tree field = type && tree_kind_of(type) == TREE_CLASS && !tree_declaration_of(type)
                     ? tree_at(tree_at(type, AT_TYPE_MAIN_VARIANT), AT_TYPE_VALUES)
                     : NULL;
    return field && text_equal(tree_own_name(field), TEXT("__pfn")) ? tree_at(field, AT_TYPE)
                                                                    : type;
}

static bool is_pointer(enum tree_kind kind) {
    return kind >= TREE_POINTER && kind <= TREE_MEMBER_POINTER;
}

static bool has_suffix(enum tree_kind kind) {
    return kind >= TREE_ARRAY;
}

static void put_qualifiers(tree type) {
    if (tree_has(type, FLAG_CONST))
        PUT("const ");
    if (tree_has(type, FLAG_VOLATILE))
        PUT("volatile ");
}

static void put_space(void) {
    if (!strchr("*&( ", last_character()))
        PUT(" ");
}

static void put_pointer(tree type) {
    tree target = tree_at(type, AT_TYPE);
    put_space();
    if (has_suffix(tree_kind_of(target)))
        PUT("(");
    tree owner = tree_kind_of(type) == TREE_MEMBER_POINTER  ? type
                 : tree_kind_of(target) == TREE_METHOD_TYPE ? target
                                                            : NULL;
    if (owner)
        put_scope(tree_at(owner, AT_TYPE_MAXIMUM));
    put_text(tree_kind_of(type) != TREE_REFERENCE    ? TEXT("*")
             : tree_has(type, FLAG_RVALUE_REFERENCE) ? TEXT("&&")
                                                     : TEXT("&"));
    put_qualifiers(type);
    used -= last_character() == ' ';
}

/* What stands before a declarator's name. */
static void put_type_prefix(tree type, unsigned level) {
    type = unwrapped(type);
    enum tree_kind kind = tree_kind_of(type);
    if (level == DEEPEST || kind < TREE_CLASS) {
        PUT(OMITTED);
    } else if (kind >= TREE_POINTER) {
        put_type_prefix(tree_at(type, AT_TYPE), level + 1);
        if (is_pointer(kind))
            put_pointer(type);
    } else {
        put_qualifiers(type);
        (kind <= TREE_ENUMERATION ? put_class : put_basic_type)(type);
    }
}

static void put_parameters(tree type) {
    tree list = tree_at(type, AT_TYPE_VALUES);
    tree object = NULL;
    if (list && tree_kind_of(type) == TREE_METHOD_TYPE) {
        object = tree_at(tree_at(list, AT_LIST_VALUE), AT_TYPE);
        list = tree_at(list, AT_CHAIN);
    }
    if (last_character() != ')')
        put_space();
    PUT("(");
    /* `void` ends the list, unless the function takes any arguments. */
    while (list && tree_at(list, AT_CHAIN) && put_item(tree_at(list, AT_LIST_VALUE)))
        list = tree_at(list, AT_CHAIN);
    tree last = list && used <= LONG_NAME ? tree_at(list, AT_LIST_VALUE) : NULL;
    if (!list || (last && tree_at(last, AT_TYPE_SIZE)) || tree_kind_of(last) == TREE_CLASS) {
        if (last)
            put_item(last);
        put_separator();
        PUT("...");
    }
    PUT(")");
    if (object && tree_has(object, FLAG_CONST))
        PUT(" const");
}

static void put_type_suffix(tree type) {
    type = unwrapped(type);
    for (unsigned level = 0; level < DEEPEST && tree_kind_of(type) >= TREE_POINTER; level++) {
        tree inner = unwrapped(tree_at(type, AT_TYPE));
        if (tree_kind_of(type) == TREE_ARRAY) {
            tree indexes = tree_at(type, AT_TYPE_VALUES);
            tree last = indexes ? tree_at(indexes, AT_TYPE_MAXIMUM) : NULL;
            PUT("[");
            if (last && tree_kind_of(last) == TREE_INTEGER)
                put_number((int64_t)((uint64_t)value_of(last) + 1), true);
            PUT("]");
        } else if (!is_pointer(tree_kind_of(type))) {
            put_parameters(type);
        } else if (has_suffix(tree_kind_of(inner))) {
            PUT(")");
        }
        type = inner;
    }
}

static bool is_character_type(tree type) {
    tree declaration = tree_declaration_of(tree_at(type, AT_TYPE_MAIN_VARIANT));
    struct text name = declaration ? tree_own_name(declaration) : TEXT("");
    return name.size &&
           (strncmp(name.data, "char", strlen("char")) == 0 || strcmp(name.data, "wchar_t") == 0);
}

static void put_character(int64_t value) {
    bool is_plain = value >= ' ' && value <= '~' && value != '\'' && value != '\\';
    if (is_plain) {
        put_text((struct text){(char[]){'\'', (char)value, '\''}, 3});
        return;
    }
    PUT("(char)");
    put_number(value, false);
}

static void put_integer(tree integer) {
    tree type = tree_at(integer, AT_TYPE);
    enum tree_kind kind = tree_kind_of(type);
    if (kind == TREE_BOOLEAN_TYPE) {
        put_text(value_of(integer) ? TEXT("true") : TEXT("false"));
        return;
    }
    if (kind == TREE_BASIC_TYPE && is_character_type(type)) {
        put_character(value_of(integer));
        return;
    }
    if (kind == TREE_ENUMERATION) {
        PUT("(");
        put_class(type);
        PUT(")");
    }
    put_number(value_of(integer), tree_has(type, FLAG_UNSIGNED));
}

static void put_declaration(tree declaration) {
    tree context = tree_at(declaration, layout.declaration_context);
    enum tree_kind kind = tree_kind_of(declaration);
    struct text name = tree_own_name(declaration);
    tree owner = tree_kind_of(context) == TREE_CLASS ? tree_declaration_of(context) : NULL;
    put_scope(context);
    /* GCC's own names for members end in a space. */
    bool is_special = owner && name.size > 4 && name.data[name.size - 1] == ' ';
    if (is_special && strncmp(name.data, "__conv_op", strlen("__conv_op")) == 0 &&
        kind == TREE_FUNCTION) {
        PUT("operator ");
        put_node(tree_at(tree_at(declaration, AT_TYPE), AT_TYPE));
    } else if (is_special) {
        if (name.data[2] == 'd')
            PUT("~");
        put_text(tree_is_unnamed(context) ? TEXT("(unnamed)") : tree_own_name(owner));
    } else {
        put_text(name.size || kind != TREE_NAMESPACE ? name : TEXT("(anonymous namespace)"));
    }
    if (kind == TREE_FUNCTION || kind == TREE_VARIABLE)
        put_template_arguments(declaration);
}

static void put_node(tree node) {
    enum tree_kind kind = ++depth > DEEPEST ? TREE_OTHER : tree_kind_of(node);
    if (kind == TREE_INTEGER) {
        put_integer(node);
    } else if (kind == TREE_ADDRESS) {
        PUT("&");
        put_node(tree_at(node, AT_OPERANDS));
    } else if (kind >= TREE_NAMESPACE && kind <= TREE_TEMPLATE) {
        put_declaration(node);
    } else if (kind == TREE_OTHER) {
        PUT(OMITTED);
    } else {
        put_type_prefix(node, 0);
        put_type_suffix(node);
    }
    depth--;
}

// NOLINTEND(misc-no-recursion)

struct text spelling_of(tree node) {
    used = 0;
    put_node(node);
    return (struct text){buffer, used};
}

/* Only C++ has these, and both only read. */
const struct entry_hook spelling_hooks[] = {
    /* tree get_template_info(const_tree) */
    {{"_Z17get_template_infoPK9tree_node"}, .original = (void **)&template_info_of},
    /* bool primary_template_specialization_p(const_tree) */
    {{"_Z33primary_template_specialization_pPK9tree_node"},
     .original = (void **)&is_specialisation},
    {.names = {NULL}},
};

#include "hooks/gcc/trees.h"

#include "preload/includes.h"
#include "preload/patterns.h"

struct gcc_layout layout;
const void *gcc_input_location;

struct expanded_location {
    const char *file;
    int line;
    int column;
    void *data;
    bool is_system;
};

static void **line_table;
static const tree *integer_types;
static const char *(*code_name)(unsigned code);
static gcc_location (*resolve)(void *table, gcc_location location, int kind, void *map);
static const void *(*map_of)(void *table, gcc_location location);
static gcc_location (*without_range)(void *table, gcc_location location);
static struct expanded_location (*expand)(gcc_location location);

/* The codes' numbers differ between versions and languages. */
COLD static enum tree_kind find_kind(unsigned code) {
    static const char *const names[] = {
        [TREE_IDENTIFIER] = "identifier_node",
        [TREE_INTEGER] = "integer_cst",
        [TREE_VECTOR] = "tree_vec",
        [TREE_ADDRESS] = "addr_expr",
        [TREE_TYPE_PACK] = "type_argument_pack",
        [TREE_VALUE_PACK] = "nontype_argument_pack",
        [TREE_NAMESPACE] = "namespace_decl",
        [TREE_FUNCTION] = "function_decl",
        [TREE_VARIABLE] = "var_decl",
        [TREE_TYPE_NAME] = "type_decl",
        [TREE_TEMPLATE] = "template_decl",
        [TREE_CLASS] = "record_type",
        [TREE_ENUMERATION] = "enumeral_type",
        [TREE_BOOLEAN_TYPE] = "boolean_type",
        [TREE_BASIC_TYPE] = "integer_type",
        [TREE_POINTER] = "pointer_type",
        [TREE_REFERENCE] = "reference_type",
        [TREE_MEMBER_POINTER] = "offset_type",
        [TREE_ARRAY] = "array_type",
        [TREE_FUNCTION_TYPE] = "function_type",
        [TREE_METHOD_TYPE] = "method_type",
    };
    const char *name = code_name(code);
    for (enum tree_kind kind = TREE_IDENTIFIER; kind < COUNT_OF(names); kind++) {
        if (strcmp(name, names[kind]) == 0)
            return kind;
    }
    if (MATCHES(name, "real_type", "void_type", "nullptr_type", "complex_type", "vector_type"))
        return TREE_BASIC_TYPE;
    return strcmp(name, "union_type") == 0 ? TREE_CLASS : TREE_OTHER;
}

LARGE uint8_t tree_kinds[MOST_TREE_CODES];

COLD enum tree_kind tree_learn_kind(unsigned code) {
    return code < MOST_TREE_CODES ? (tree_kinds[code] = (uint8_t)find_kind(code)) : TREE_OTHER;
}

tree tree_declaration_of(tree type) {
    tree name = tree_at(tree_at(type, AT_TYPE_MAIN_VARIANT), AT_TYPE_NAME);
    return tree_kind_of(name) == TREE_TYPE_NAME ? name : NULL;
}

bool tree_is_lambda(tree type) {
    tree declaration = tree_declaration_of(type);
    tree name = declaration ? tree_at(declaration, layout.declaration_name) : NULL;
    return name && (tree_has(name, FLAG_LAMBDA_NAME) ||
                    strncmp(tree_text(name).data, "__lambda", strlen("__lambda")) == 0);
}

bool tree_is_unnamed(tree type) {
    tree declaration = tree_declaration_of(type);
    const char *name = declaration ? tree_own_name(declaration).data : "";
    return !name[0] || name[0] == '.' || name[0] == '$' || tree_is_lambda(type);
}

bool trees_check_layout(void) {
    tree type = integer_types[INDEX_OF_INT];
    if (tree_kind_of(type) != TREE_BASIC_TYPE || tree_at(type, AT_TYPE_MAIN_VARIANT) != type ||
        tree_kind_of(tree_at(type, AT_TYPE_SIZE)) != TREE_INTEGER)
        return false;
    /* Not every language names it. */
    tree declaration = tree_declaration_of(type);
    tree name = declaration ? tree_at(declaration, layout.declaration_name) : NULL;
    return !declaration || (tree_kind_of(name) == TREE_IDENTIFIER &&
                            strlen(tree_text(name).data) == tree_text(name).size);
}

gcc_location location_position(gcc_location location) {
    if (location < layout.first_macro_location)
        return location;
    location = location_from(resolve(*line_table, location, 0, NULL));
    /* What is left above the macros' is a location with a range. */
    return location < layout.first_macro_location
               ? location
               : location_from(without_range(*line_table, location));
}

struct file_line location_expand(gcc_location location) {
    ASK_HOST;
    struct expanded_location expanded = expand(location);
    return expanded.file && expanded.file[0] != '<'
               ? (struct file_line){expanded.file, (uint32_t)expanded.line,
                                    (uint32_t)expanded.column, expanded.is_system}
               : (struct file_line){0};
}

struct source_place location_place(struct thread *thread, gcc_location location) {
    struct file_line at = location_expand(location);
    const struct string *file = at.file ? include_name_file(thread, text_of(at.file)) : NULL;
    return (struct source_place){.file = file ? file->number : 0, .line = at.line};
}

struct text location_macro(gcc_location location) {
    const void *macro = NULL;
    while (location_is_in_macro(location)) {
        const void *map = map_of(*line_table, location);
        macro = FIELD(void *, map, layout.map_macro);
        location = location_at(map, layout.map_expansion);
    }
    return macro ? (struct text){FIELD(char *, macro, 0), FIELD(uint32_t, macro, 8)} : TEXT("");
}

/* Where there are three names, they are from 15, in 14, and up to 13 unless it says otherwise. */
const struct entry_hook tree_hooks[] = {
    {{"line_table"}, .original = (void **)&line_table},
    {{"input_location"}, .original = (void **)&gcc_input_location},
    {{"integer_types"}, .original = (void **)&integer_types},
    /* const char *get_tree_code_name(tree_code) */
    {{"_Z18get_tree_code_name9tree_code"}, .original = (void **)&code_name},
    /* location_t linemap_resolve_location(line_maps *, location_t, location_resolution_kind,
     * const line_map_ordinary **) */
    {{"_Z24linemap_resolve_locationPK9line_mapsm24location_resolution_kindPPK17line_map_ordinary",
      "_Z24linemap_resolve_locationPK9line_mapsj24location_resolution_kindPPK17line_map_ordinary",
      "_Z24linemap_resolve_locationP9line_mapsj24location_resolution_kindPPK17line_map_ordinary"},
     .original = (void **)&resolve},
    /* const line_map *linemap_lookup(line_maps *, location_t), from 15, from 10, and in 9 */
    {{"_Z14linemap_lookupPK9line_mapsm", "_Z14linemap_lookupPK9line_mapsj",
      "_Z14linemap_lookupP9line_mapsj"},
     .original = (void **)&map_of},
    /* location_t get_location_from_adhoc_loc(line_maps *, location_t), likewise */
    {{"_Z27get_location_from_adhoc_locPK9line_mapsm",
      "_Z27get_location_from_adhoc_locPK9line_mapsj",
      "_Z27get_location_from_adhoc_locP9line_mapsj"},
     .original = (void **)&without_range},
    /* expanded_location expand_location(location_t) */
    {{"_Z15expand_locationm", "_Z15expand_locationj"}, .original = (void **)&expand},
    {.names = {NULL}},
};

/* Where GCC 9 to 16 keep what the hooks read. ccprof reads these itself, since GCC's own functions
 * for names can instantiate, mangle and allocate. A test holds this file to each version's headers,
 * so it includes nothing of ours. */
#ifndef CCPROF_GCC_LAYOUTS_H
#define CCPROF_GCC_LAYOUTS_H

#include <stdint.h>

#define GCC_OLDEST_CHECKED 9
#define GCC_NEWEST_CHECKED 16

enum {
    AT_TYPE = 8, /* Of any typed node. */
    AT_CHAIN = 16,
    AT_INTEGER_VALUE = 16,
    AT_VECTOR_LENGTH = 4,
    AT_VECTOR_ITEMS = 24,
    AT_LIST_PURPOSE = 24,
    AT_LIST_VALUE = 32,
    AT_OPERANDS = 24,
    AT_IDENTIFIER_TEXT = 24, /* Its length follows. */
    AT_TEMPLATE_ARGUMENTS = 16,
    AT_DECLARATION_LOCATION = 24,
    AT_TYPE_SIZE = 24,
    AT_TYPE_MAIN_VARIANT = 104,
    AT_TYPE_CONTEXT = 112,
    AT_TYPE_NAME = 120,
    AT_TYPE_VALUES = 136,  /* A function's parameters, an array's indexes, or a class's fields. */
    AT_TYPE_MAXIMUM = 152, /* Or the class that a member belongs to. */

    AT_LEVEL_TEMPLATE = 8, /* Of a level of instantiation. */
    AT_PASS_TYPE = 8,
    AT_PASS_NAME = 16,
    AT_FUNCTION_GRAPH = 8, /* That starts with its entry block. */
    AT_BLOCK_NEXT = 56,
    AT_BLOCK_STATEMENTS = 64,
    AT_BLOCK_FLAGS = 80,
    AT_EDGE_CALLER = 8,
    AT_EDGE_CALLEE = 16,
    AT_EDGE_NEXT_CALLEE = 48,
    AT_EDGE_STATEMENT = 56,
    AT_DEBUG_FINISH = 8,
    AT_DEBUG_EARLY_FINISH = 16,

    AT_CALLBACK_FILE_CHANGE = 8,
    AT_CALLBACK_MACRO_USED = 128,
    AT_READER_IN_DIRECTIVE = 16, /* GCC installs no header for this one. */
    AT_FOLDER_NAME = 8,          /* A folder starts with the next. */
    AT_FOLDER_IS_SYSTEM = 20,
    AT_FOLDER_IS_USERS = 21,

    BLOCK_IS_RTL = 512,
    FIRST_IPA_PASS_TYPE = 2,
    INDEX_OF_INT = 5,
    BRACKET_FOLDERS = 1,
    TOKEN_END_OF_FILE = 22,
    REASON_ENTER = 0,
    REASON_LEAVE = 1,
};

/* Bits of a node's first word. */
enum tree_flag {
    FLAG_VOLATILE = 19,
    FLAG_CONST = 20,
    FLAG_RVALUE_REFERENCE = 28,
    FLAG_LAMBDA_NAME = 29, /* From 10 on. */
    FLAG_INLINE_NAMESPACE = 32,
    FLAG_UNSIGNED = 40,
};

struct gcc_layout {
    uint64_t first_macro_location; /* Those of macros' tokens lie from here */
    uint64_t last_macro_location;  /* to here. */
    unsigned location_size;
    unsigned declaration_uid;
    unsigned declaration_name;
    unsigned declaration_context;
    unsigned declaration_initial;
    unsigned declaration_attributes;
    unsigned declaration_origin;
    unsigned declaration_symbol;
    unsigned declaration_node;
    unsigned statement_location;
    unsigned statement_next;
    unsigned node_declaration;
    unsigned node_callees;
    unsigned node_callers;
    unsigned map_file; /* A map starts with its first location, and then its reason. */
    unsigned map_macro;
    unsigned map_expansion;
    unsigned level_location;
};

static inline struct gcc_layout gcc_layout_of(unsigned version) {
    unsigned more = version >= 15 ? 8 : 0; /* A location has grown to 64 bits. */
    struct gcc_layout layout = {
        .first_macro_location = more ? (uint64_t)0x38 << 56 : 0x70000000,
        .last_macro_location = more ? UINT64_MAX >> 2 : INT32_MAX,
        .location_size = more ? 8U : 4U,
        .declaration_uid = 28 + more / 2,
        .declaration_name = 32 + more,
        .declaration_context = 40 + more,
        .declaration_initial = 80 + more,
        .declaration_attributes = 88 + more,
        .declaration_origin = 96 + more,
        .declaration_symbol = 120 + more,
        .declaration_node = 128 + more,
        .statement_location = 8 + more,
        .statement_next = 24 + more,
        .node_declaration = version >= 16 ? 40U : 16U,
        .node_callees = 120 + more,
        .node_callers = 128 + more,
        .map_file = 8 + 2 * more,
        .map_macro = 8 + more,
        .map_expansion = 24 + more,
        .level_location = version >= 11 ? 40U : 24U,
    };
    return layout;
}

#endif

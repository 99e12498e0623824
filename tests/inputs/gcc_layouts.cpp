// Prints where hooks/gcc/layouts.h disagrees with the headers of the GCC whose version is VERSION.
#define INCLUDE_MEMORY
#include <cstdio>
#include <cstring>

#include "gcc-plugin.h"

#include "tree.h"

#include "cp/cp-tree.h"
#include "gimple.h"

#include "cgraph.h"
#include "cpplib.h"
#include "debug.h"
#include "hooks/gcc/layouts.h"
#include "incpath.h"
#include "tree-pass.h"

#define SAME(ours, theirs) ((uint64_t)(ours) == (uint64_t)(theirs) || puts(#ours))
#define AT(ours, type, field) SAME(ours, offsetof(type, field))
#define BIT(ours, field)                 \
    do {                                 \
        tree_base base = {};             \
        base.field = 1;                  \
        uint64_t word;                   \
        memcpy(&word, &base, 8);         \
        SAME((uint64_t)1 << ours, word); \
    } while (0)

int main() {
    gcc_layout layout = gcc_layout_of(VERSION);
    AT(AT_TYPE, tree_typed, type);
    AT(AT_CHAIN, tree_common, chain);
    AT(AT_INTEGER_VALUE, tree_int_cst, val);
    AT(AT_VECTOR_LENGTH, tree_base, u.length);
    AT(AT_VECTOR_ITEMS, tree_vec, a);
    AT(AT_LIST_PURPOSE, tree_list, purpose);
    AT(AT_LIST_VALUE, tree_list, value);
    AT(AT_OPERANDS, tree_exp, operands);
    AT(AT_IDENTIFIER_TEXT, tree_identifier, id.str);
    AT(AT_IDENTIFIER_TEXT + 8, tree_identifier, id.len);
#if VERSION >= 10
    AT(AT_TEMPLATE_ARGUMENTS, tree_template_info, args);
#else
    AT(AT_TEMPLATE_ARGUMENTS, tree_template_info, common.chain);
#endif
    AT(AT_DECLARATION_LOCATION, tree_decl_minimal, locus);
    AT(AT_TYPE_SIZE, tree_type_common, size);
    AT(AT_TYPE_MAIN_VARIANT, tree_type_common, main_variant);
    AT(AT_TYPE_CONTEXT, tree_type_common, context);
    AT(AT_TYPE_NAME, tree_type_common, name);
    AT(AT_TYPE_VALUES, tree_type_non_common, values);
    AT(AT_TYPE_MAXIMUM, tree_type_non_common, maxval);
    AT(AT_LEVEL_TEMPLATE, tinst_level, tldcl);
    AT(AT_PASS_TYPE, opt_pass, type);
    AT(AT_PASS_NAME, opt_pass, name);
    AT(AT_FUNCTION_GRAPH, function, cfg);
    AT(0, control_flow_graph, x_entry_block_ptr);
    AT(AT_BLOCK_NEXT, basic_block_def, next_bb);
    AT(AT_BLOCK_STATEMENTS, basic_block_def, il.gimple.seq);
    AT(AT_BLOCK_FLAGS, basic_block_def, flags);
    AT(AT_EDGE_CALLER, cgraph_edge, caller);
    AT(AT_EDGE_CALLEE, cgraph_edge, callee);
    AT(AT_EDGE_NEXT_CALLEE, cgraph_edge, next_callee);
    AT(AT_EDGE_STATEMENT, cgraph_edge, call_stmt);
    AT(AT_DEBUG_FINISH, gcc_debug_hooks, finish);
    AT(AT_DEBUG_EARLY_FINISH, gcc_debug_hooks, early_finish);
    AT(AT_CALLBACK_FILE_CHANGE, cpp_callbacks, file_change);
    AT(AT_CALLBACK_MACRO_USED, cpp_callbacks, used);
    AT(0, cpp_dir, next);
    AT(AT_FOLDER_NAME, cpp_dir, name);
    AT(AT_FOLDER_IS_SYSTEM, cpp_dir, sysp);
    AT(AT_FOLDER_IS_USERS, cpp_dir, user_supplied_p);
    AT(0, cpp_hashnode, ident);
    SAME(BLOCK_IS_RTL, BB_RTL);
    SAME(FIRST_IPA_PASS_TYPE, SIMPLE_IPA_PASS);
    SAME(INDEX_OF_INT, itk_int);
    SAME(BRACKET_FOLDERS, INC_BRACKET);
    SAME(TOKEN_END_OF_FILE, CPP_EOF);
    SAME(REASON_ENTER, LC_ENTER);
    SAME(REASON_LEAVE, LC_LEAVE);
    BIT(FLAG_VOLATILE, volatile_flag);
    BIT(FLAG_CONST, readonly_flag);
    BIT(FLAG_RVALUE_REFERENCE, private_flag);
    BIT(FLAG_LAMBDA_NAME, protected_flag);
    BIT(FLAG_INLINE_NAMESPACE, u.bits.lang_flag_0);
    BIT(FLAG_UNSIGNED, u.bits.unsigned_flag);

    SAME(layout.first_macro_location, LINE_MAP_MAX_LOCATION);
    SAME(layout.last_macro_location, MAX_LOCATION_T);
    SAME(layout.location_size, sizeof(location_t));
    AT(layout.declaration_uid, tree_decl_minimal, uid);
    AT(layout.declaration_name, tree_decl_minimal, name);
    AT(layout.declaration_context, tree_decl_minimal, context);
    AT(layout.declaration_initial, tree_decl_common, initial);
    AT(layout.declaration_attributes, tree_decl_common, attributes);
    AT(layout.declaration_origin, tree_decl_common, abstract_origin);
    AT(layout.declaration_symbol, tree_decl_with_vis, assembler_name);
    AT(layout.declaration_node, tree_decl_with_vis, symtab_node);
    AT(layout.statement_location, gimple, location);
    AT(layout.statement_next, gimple, next);
    AT(layout.node_declaration, symtab_node, decl);
    AT(layout.node_callees, cgraph_node, callees);
    AT(layout.node_callers, cgraph_node, callers);
    AT(layout.map_file, line_map_ordinary, to_file);
    AT(layout.map_macro, line_map_macro, macro);
#if VERSION >= 14
    AT(layout.map_expansion, line_map_macro, m_expansion);
#else
    AT(layout.map_expansion, line_map_macro, expansion);
#endif
    AT(layout.level_location, tinst_level, locus);
}

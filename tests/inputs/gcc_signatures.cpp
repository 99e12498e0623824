// Compiles if the headers of the GCC whose version is VERSION declare what hooks/gcc assumes, in
// the front end for C (FOR_C) or for C++. A mangled name has the parameters, and not the result.
#define INCLUDE_MEMORY
#define GCC_GCOV_IO_H // Up to 11 it needs a header that is not installed.
#include <type_traits>

#include "gcc-plugin.h"

#include "tree.h"

#ifdef FOR_C
#include "c-tree.h"
#else
#include "cp/cp-tree.h"
#endif
#include "gimple.h"

#include "c-family/c-pragma.h"
#include "cgraph.h"
#include "cpplib.h"
#include "incpath.h"
#include "opts.h"
#include "toplev.h"
#include "tree-pass.h"

typedef int64_t gcov_type;
#include "coverage.h"

#define IS(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>)
#define RETURNS(call, type) IS(call, type)

IS(in_fnames, const char **);
IS(line_table, line_maps *);
IS(input_location, location_t);
IS(parse_in, cpp_reader *);
IS(current_function_decl, tree);
static_assert(std::is_same_v<std::decay_t<decltype(integer_types[0])>, tree>);
static_assert(std::is_same_v<std::decay_t<decltype(gimple_code_name[0])>, const char *>);

IS(print_version, void(FILE *, const char *, bool));
IS(coverage_init, void(const char *));
IS(execute_one_pass, bool(opt_pass *));
IS(&symbol_table::finalize_compilation_unit, void (symbol_table::*)());
IS(&cgraph_node::analyze, void (cgraph_node::*)());
IS(&cgraph_node::expand, void (cgraph_node::*)());
IS(get_tree_code_name, const char *(tree_code));

IS(cpp_get_callbacks, cpp_callbacks *(cpp_reader *));
IS(cpp_callbacks::file_change, void (*)(cpp_reader *, const line_map_ordinary *));
IS(cpp_callbacks::used, void (*)(cpp_reader *, location_t, cpp_hashnode *));
IS(get_added_cpp_dirs, cpp_dir *(incpath_kind));
IS(c_lex_with_flags, cpp_ttype(tree *, location_t *, unsigned char *, int));
IS(c_common_read_pch, void(cpp_reader *, const char *, int, const char *));
static_assert(sizeof(cpp_ttype) == sizeof(int) && LRK_MACRO_EXPANSION_POINT == 0);
#if VERSION >= 16
IS(_cpp_get_file_stat, struct stat *(_cpp_file *));
#endif

RETURNS(linemap_resolve_location(line_table, 0, LRK_MACRO_EXPANSION_POINT, nullptr), location_t);
RETURNS(linemap_lookup(line_table, 0), const line_map *);
RETURNS(get_location_from_adhoc_loc(line_table, 0), location_t);
RETURNS(expand_location(0), expanded_location);
// GCC writes one into the hook's frame.
static_assert(sizeof(expanded_location) == 32 && offsetof(expanded_location, file) == 0 &&
              offsetof(expanded_location, line) == 8 && offsetof(expanded_location, column) == 12 &&
              offsetof(expanded_location, sysp) == 24);

#ifdef FOR_C
IS(finish_decl, void(tree, location_t, tree, tree, tree));
IS(finish_function, void(location_t));
#else
// The hooks for these pass on six words, and one of a result.
template <class Result, class... Parameters> constexpr bool fits(Result (*)(Parameters...)) {
    return (std::is_void_v<Result> || std::is_pointer_v<Result>)&&sizeof...(Parameters) <= 6 &&
           ((std::is_scalar_v<Parameters> && !std::is_floating_point_v<Parameters>)&&...);
}
static_assert(fits(cp_finish_decl) && fits(finish_static_assert) && fits(do_type_instantiation) &&
              fits(do_decl_instantiation));
static_assert(fits(cxx_constant_init) && fits(walk_tree_1));
RETURNS(maybe_constant_init(nullptr), tree);
RETURNS(maybe_constant_value(nullptr), tree);
RETURNS(cxx_constant_value(nullptr), tree);
IS(finish_function, tree(bool));
IS(finish_struct, tree(tree, tree));
IS(instantiate_class_template, tree(tree));
IS(instantiate_decl, tree(tree, bool, bool));
IS(outermost_tinst_level, tinst_level *());
IS(get_template_info, tree(const_tree));
IS(primary_template_specialization_p, bool(const_tree));
IS(at_eof, int);
IS(static_aggregates, tree);
#endif

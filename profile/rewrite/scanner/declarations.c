#include "profile/rewrite/scanner/declarations.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include <ctype.h>
#include <stdio.h>

struct block {
    struct scan *scan;
    const char *innermost;
    const char *namespaces;
    bool is_class;
};

const char *declarations_plain_class(struct scan *scan, CXCursor declaration) {
    CXCursor scope = clang_getCursorSemanticParent(declaration);
    enum CXCursorKind around = clang_getCursorKind(scope);
    if (!scan_is_class(clang_getCursorKind(declaration)) ||
        (around != CXCursor_TranslationUnit && !scan_is_block(around)) ||
        !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration)))
        return NULL;
    const char *name = scan_name(scan, declaration);
    const char *namespaces = scan_namespaces(scan, scope);
    return scan_is_written(scan_place_of(scan, declaration), name) && !strchr(namespaces, '?')
               ? say(&scan->arena, "%s::%s", namespaces, name)
               : NULL;
}

static void print_name(const struct block *block, const struct scanned_file *file,
                       enum name_kind kind, const char *name) {
    if (MATCHES(name, "__builtin_*"))
        return;
    bool is_reserved = name[0] == '_' && !islower((unsigned char)name[1]);
    if (file && source_is_letter(name[0]) && !(file->is_system && is_reserved) &&
        !strpbrk(name, " <=(\n"))
        printf("%c\t%u\t%d\t%s\t%s\n", FACT_NAME, file->number, kind, block->innermost, name);
}

static void take_name(const struct block *block, CXCursor cursor, struct place place) {
    struct scan *scan = block->scan;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    const char *name = scan_name(scan, cursor);
    bool is_forward = (scan_is_class(kind) || kind == CXCursor_ClassTemplate) &&
                      !clang_isCursorDefinition(cursor);
    enum CXCursorKind around = clang_getCursorKind(clang_getCursorSemanticParent(cursor));
    /* Neither a specialisation nor a member's definition brings the name. */
    if ((!block->is_class && (scan_is_class(around) || around == CXCursor_ClassTemplate ||
                              around == CXCursor_ClassTemplatePartialSpecialization)) ||
        kind == CXCursor_ClassTemplatePartialSpecialization ||
        (scan_is_class(kind) && !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor))))
        return;
    print_name(block, place.file,
               block->is_class                                                      ? NAME_MEMBER
               : is_forward                                                         ? NAME_FORWARD
               : kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate ? NAME_FUNCTION
                                                                                    : NAME_PLAIN,
               name);
    if (block->is_class)
        return;
    if (kind == CXCursor_TypedefDecl || kind == CXCursor_TypeAliasDecl) {
        CXCursor definition = scan_definition_of_type(clang_getTypedefDeclUnderlyingType(cursor));
        struct scanned_file *home = scan_place_of(scan, definition).file;
        if (home != place.file)
            print_name(block, home, NAME_PLAIN, name);
    } else if (kind == CXCursor_UsingDeclaration) {
        using_list *usings = map_get(&scan->usings, name);
        VECTOR_PUSH(usings, (struct using_declaration){place.file, block->innermost});
    }
}

static void take_class(const struct block *block, CXCursor cursor, struct place place) {
    struct scan *scan = block->scan;
    if (!declarations_plain_class(scan, cursor))
        return;
    struct place start = scan_start_of(scan, cursor);
    const char *keyword = scan_is_written(start, "class")    ? "class"
                          : scan_is_written(start, "struct") ? "struct"
                          : scan_is_written(start, "union")  ? "union"
                                                             : "";
    printf("%c\t%u\t%u\t%u\t%s\t%s\t%s\n", FACT_CLASS, place.file->number, place.offset,
           clang_isCursorDefinition(cursor), keyword,
           scan_namespaces(scan, clang_getCursorSemanticParent(cursor)), scan_name(scan, cursor));
}

/* NULL unless it is the user's. */
static const struct scanned_file *file_of_type(struct scan *scan, CXType type) {
    type = clang_getCanonicalType(type);
    while (clang_getPointeeType(type).kind != CXType_Invalid)
        type = clang_getPointeeType(type);
    struct place place = scan_place_of(scan, scan_definition_of_type(type));
    return scan_is_users(place) ? place.file : NULL;
}

/* A library's template finds specialisations and operators by their types alone. */
static void take_additions(struct scan *scan, CXCursor cursor, const struct scanned_file *file) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    CXType type = clang_getCursorType(cursor);
    bool is_function = kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate;
    struct place primary = scan_place_of(scan, clang_getSpecializedCursorTemplate(cursor));
    if (!primary.file && !(is_function && MATCHES(scan_name(scan, cursor), "operator[!a-z_]*",
                                                  "swap", "begin", "end", "get")))
        return;
    const struct scanned_file *other = NULL;
    int count = is_function ? clang_getNumArgTypes(type) : clang_Type_getNumTemplateArguments(type);
    for (unsigned i = 0; (int)i < count && !file->is_system && other != file; i++) {
        const struct scanned_file *own =
            file_of_type(scan, is_function ? clang_getArgType(type, i)
                                           : clang_Type_getTemplateArgumentAsType(type, i));
        other = own ? own : other;
    }
    if (!other && !file->is_system && primary.file && primary.file->is_system)
        scan_print(scan, FACT_EFFECT, "%u", file->number);
    other = other ? other : primary.file;
    if (other && other != file)
        scan_print(scan, FACT_ADDITION, "%u\t%u", file->number, other->number);
}

static enum CXChildVisitResult find_call(CXCursor cursor, CXCursor parent, void *has_call) {
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    *(bool *)has_call |= kind == CXCursor_CallExpr || kind == CXCursor_CXXNewExpr;
    return CXChildVisit_Recurse;
}

static bool has_effect(struct scan *scan, CXCursor cursor, struct place place) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind == CXCursor_UsingDirective)
        return true;
    if ((kind != CXCursor_VarDecl && !scan_is_function(kind)) || !clang_isCursorDefinition(cursor))
        return false;
    struct place start = scan_start_of(scan, cursor);
    const char *prefix = start.file == place.file && start.offset < place.offset
                             ? arena_copy_bytes(&scan->arena, place.file->text + start.offset,
                                                place.offset - start.offset)
                             : "";
    if (clang_getCursorKind(clang_getCursorSemanticParent(cursor)) == CXCursor_ClassTemplate ||
        source_has_word(prefix, "template") || source_has_word(prefix, "constexpr"))
        return false;
    bool is_external = clang_getCursorLinkage(cursor) == CXLinkage_External;
    if (kind != CXCursor_VarDecl)
        return (is_external && !clang_Cursor_isFunctionInlined(cursor) && prefix[0]) ||
               source_has_word(prefix, "constructor") || source_has_word(prefix, "destructor");
    bool has_call = false;
    clang_visitChildren(cursor, find_call, &has_call);
    CXType type = clang_getCursorType(cursor);
    if (has_call) {
        CXEvalResult constant = clang_Cursor_Evaluate(cursor);
        has_call = !constant || clang_EvalResult_getKind(constant) == CXEval_UnExposed;
        clang_EvalResult_dispose(constant);
    }
    return has_call || source_has_word(prefix, "section") ||
           (is_external && !source_has_word(prefix, "inline") && !clang_isConstQualifiedType(type));
}

static void take_spot(const struct block *block, CXCursor cursor, struct place place) {
    struct scan *scan = block->scan;
    struct place start = scan_start_of(scan, cursor);
    struct place end = scan_end_of(scan, cursor);
    bool is_definition =
        scan_is_function(clang_getCursorKind(cursor)) && clang_isCursorDefinition(cursor);
    if (start.file == place.file && end.file == place.file)
        printf("%c\t%u\t%u\t%u\t%d\t%s\n", FACT_SPOT, place.file->number, start.offset, end.offset,
               is_definition, block->namespaces);
    CXCursor owner = clang_getCursorSemanticParent(cursor);
    if (is_definition && scan_is_class(clang_getCursorKind(owner)))
        scan_print(scan, FACT_MEMBER, "%u\t%s::%s", place.file->number,
                   scan_namespaces(scan, owner), scan_name(scan, owner));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, void *context) {
    const struct block *block = context;
    struct scan *scan = block->scan;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    struct place place =
        clang_isDeclaration(kind) ? scan_place_of(scan, cursor) : (struct place){0};
    if (!place.file || (clang_getCursorKind(parent) == CXCursor_TranslationUnit &&
                        scan_is_implicit_instance(cursor)))
        return CXChildVisit_Continue;
    if (kind == CXCursor_Namespace) {
        if (!place.file->is_system)
            take_spot(block, cursor, place);
        clang_visitChildren(cursor, visit,
                            &(struct block){scan, scan_innermost_namespace(scan, cursor),
                                            scan_namespaces(scan, cursor), false});
        return CXChildVisit_Continue;
    }
    /* The standard library keeps what it adds to a type with that type. */
    bool is_standard = place.file->is_system && MATCHES(block->namespaces, "std", "std::*", "_*");
    if (kind != CXCursor_EnumConstantDecl && !block->is_class && !is_standard)
        take_additions(scan, cursor, place.file);
    take_name(block, cursor, place);
    if (place.file->is_system)
        return scan_is_block(kind) ||
                       (kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(cursor))
                   ? CXChildVisit_Recurse
                   : CXChildVisit_Continue;
    if (!block->is_class && !scan_is_block(kind) && kind != CXCursor_EnumConstantDecl) {
        take_spot(block, cursor, place);
        take_class(block, cursor, place);
        if (place.file != scan->source && has_effect(scan, cursor, place))
            scan_print(scan, FACT_EFFECT, "%u", place.file->number);
    }
    if (scan_is_class(kind) || kind == CXCursor_ClassTemplate)
        clang_visitChildren(cursor, visit,
                            &(struct block){scan, block->innermost, block->namespaces, true});
    if (kind == CXCursor_EnumDecl)
        clang_visitChildren(cursor, visit,
                            &(struct block){scan, block->innermost, block->namespaces,
                                            block->is_class || clang_EnumDecl_isScoped(cursor)});
    return scan_is_block(kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void declarations_scan(struct scan *scan) {
    clang_visitChildren(clang_getTranslationUnitCursor(scan->unit), visit,
                        &(struct block){scan, "", "", false});
}

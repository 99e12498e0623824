#include "profile/rewrite/scanner/movable.h"

#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/source_text.h"

struct parts {
    struct scan *scan;
    struct place name;
    unsigned parameters_end;
    unsigned braces;
    bool is_odd;
    const char *nested; /* The places of a class's own types in that of the result. */
};

static enum CXChildVisitResult find_parts(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    struct parts *parts = context;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    struct place start = scan_start_of(parts->scan, cursor);
    if (kind == CXCursor_CompoundStmt)
        parts->braces = start.file == parts->name.file ? start.offset : 0;
    else if (kind == CXCursor_ParmDecl)
        parts->parameters_end = scan_end_of(parts->scan, cursor).offset;
    parts->is_odd |= kind == CXCursor_CXXTryStmt;
    CXCursor owner = clang_getCursorSemanticParent(clang_getCursorReferenced(cursor));
    if ((kind == CXCursor_TypeRef || kind == CXCursor_TemplateRef) && start.offset &&
        start.file == parts->name.file && start.offset < parts->name.offset &&
        start.file->text[start.offset - 1] != ':' && !scan_is_block(clang_getCursorKind(owner)) &&
        clang_isDeclaration(clang_getCursorKind(owner)))
        parts->nested = say(&parts->scan->arena, "%s\t%u", parts->nested, start.offset);
    return CXChildVisit_Continue;
}

/* `Outer::Inner::`, or nothing; NULL if one is a template, is local or has no name. */
static const char *classes_around(struct scan *scan, CXCursor declaration) {
    const char *classes = "";
    CXCursor scope = clang_getCursorSemanticParent(declaration);
    for (; scan_is_class(clang_getCursorKind(scope));
         scope = clang_getCursorSemanticParent(scope)) {
        const char *name = scan_name(scan, scope);
        if (!scan_is_written(scan_place_of(scan, scope), name) ||
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(scope)))
            return NULL;
        classes = say(&scan->arena, "%s::%s", name, classes);
    }
    enum CXCursorKind kind = clang_getCursorKind(scope);
    return kind == CXCursor_Namespace || kind == CXCursor_TranslationUnit ? classes : NULL;
}

/* The colon before a constructor's initialisers, or else the braces. */
static unsigned find_start(const struct parts *parts) {
    const char *text = parts->name.file->text;
    unsigned from = parts->parameters_end ? parts->parameters_end : parts->name.offset;
    for (const char *at = text + from; *at && at < text + parts->braces;
         at = source_token_end(at, DIALECT_C)) {
        if (at[0] == ':' && at[1] != ':' && at[-1] != ':')
            return (unsigned)(at - text);
    }
    return parts->braces;
}

/* An option may hide the inline functions of a class that is exported. */
static bool is_exported(CXCursor declaration) {
    CXCursor scope = clang_getCursorSemanticParent(declaration);
    return clang_getCursorVisibility(scan_is_class(clang_getCursorKind(scope))
                                         ? scope
                                         : declaration) == CXVisibility_Default;
}

struct movable movable_print_body(struct scan *scan, CXCursor function, CXCursor parent) {
    struct parts parts = {scan, scan_place_of(scan, function), .nested = ""};
    struct scanned_file *file = parts.name.file;
    if (file == scan->source || !clang_isCursorDefinition(function) ||
        !clang_Cursor_isFunctionInlined(function) ||
        clang_getCursorLinkage(function) != CXLinkage_External ||
        clang_getCursorKind(parent) == CXCursor_FriendDecl ||
        !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function)))
        return (struct movable){0};
    const char *classes = classes_around(scan, function);
    const char *name = scan_name(scan, function);
    struct place start = scan_start_of(scan, function);
    struct place end = scan_end_of(scan, function);
    clang_visitChildren(function, find_parts, &parts);
    if (!classes || parts.is_odd || start.file != file || end.file != file ||
        parts.braces <= parts.name.offset || end.offset <= parts.braces ||
        end.offset > file->size || file->text[parts.braces] != '{' ||
        file->text[end.offset - 1] != '}' ||
        !MATCHES(scan_text(scan, clang_Cursor_getMangling(function)), "_Z*"))
        return (struct movable){0};
    struct movable body = {parts.name.offset, find_start(&parts)};
    scan_print(scan, FACT_BODY, "%u\t%u\t%u\t%u\t%u\t%d\t%d\t%s\t%s\t%s%s", file->number,
               start.offset, body.name, body.start, end.offset, is_exported(function),
               scan_is_class(clang_getCursorKind(parent)), scan_namespaces(scan, function), classes,
               name, parts.nested);
    return body;
}

/* Adds the file that defines the type. Returns false if it has no name that holds everywhere. */
static bool add_argument(struct scan *scan, CXType type, const char **files) {
    type = clang_getCanonicalType(type);
    while (clang_getPointeeType(type).kind != CXType_Invalid)
        type = clang_getPointeeType(type);
    if (type.kind != CXType_Record && type.kind != CXType_Enum)
        return type.kind <= CXType_LastBuiltin;
    CXCursor definition = scan_definition_of_type(type);
    struct place place = scan_place_of(scan, definition);
    if (!place.file || place.file == scan->source ||
        clang_getCursorLinkage(definition) != CXLinkage_External)
        return false;
    *files = say(&scan->arena, "%s\t%u", *files, place.file->number);
    /* The arguments of a library's template would be spelt in that library's private terms. */
    return clang_Type_getNumTemplateArguments(type) <= 0 ||
           MATCHES(scan_text(scan, clang_getTypeSpelling(type)), "std::*basic_string<char>");
}

static const char *spelling_of(struct scan *scan, CXType type) {
    return scan_text(scan, clang_getTypeSpelling(clang_getCanonicalType(type)));
}

/* `<int, Key>`, or NULL. */
static const char *function_arguments(struct scan *scan, CXCursor function, const char **files) {
    const char *arguments = NULL;
    for (int i = 0; i < clang_Cursor_getNumTemplateArguments(function); i++) {
        CXType type = clang_Cursor_getTemplateArgumentType(function, (unsigned)i);
        if (type.kind == CXType_Invalid || !add_argument(scan, type, files))
            return NULL;
        arguments = say(&scan->arena, "%s%s%s", arguments ? arguments : "", arguments ? ", " : "",
                        spelling_of(scan, type));
    }
    return arguments ? say(&scan->arena, "<%s>", arguments) : NULL;
}

static const char *function_declaration(struct scan *scan, CXCursor function, const char *name) {
    CXType type = clang_getCursorType(function);
    const char *parameters = "";
    for (int i = 0; i < clang_getNumArgTypes(type); i++)
        parameters = say(&scan->arena, "%s%s%s", parameters, i ? ", " : "",
                         spelling_of(scan, clang_getArgType(type, (unsigned)i)));
    return say(&scan->arena, "%s %s(%s)%s", spelling_of(scan, clang_getResultType(type)), name,
               parameters, clang_CXXMethod_isConst(function) ? " const" : "");
}

void movable_print_instance(struct scan *scan, CXCursor function) {
    CXCursor class = clang_getCursorSemanticParent(function);
    CXCursor pattern = clang_getSpecializedCursorTemplate(class);
    bool is_class = clang_getCursorKind(pattern) == CXCursor_ClassTemplate;
    CXCursor instance = is_class ? class : function;
    pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(instance));
    struct place end = scan_end_of(scan, pattern);
    const char *classes = classes_around(scan, instance);
    if (!scan_is_users(end) || end.file == scan->source || !classes ||
        clang_getCursorLinkage(instance) != CXLinkage_External ||
        (!is_class && clang_getCursorKind(pattern) != CXCursor_FunctionTemplate))
        return;
    /* One that the project already instantiates or specialises stands where it does that. */
    struct place own = scan_place_of(scan, instance);
    if (own.file != end.file || own.offset > end.offset)
        return;
    const char *files = "";
    const char *name = NULL;
    const char *declaration = NULL;
    if (is_class) {
        CXType type = clang_getCursorType(class);
        for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++) {
            if (!add_argument(scan, clang_Type_getTemplateArgumentAsType(type, (unsigned)i),
                              &files))
                return;
        }
        name = spelling_of(scan, type);
        declaration = say(
            &scan->arena, "%s %s",
            clang_getTemplateCursorKind(pattern) == CXCursor_ClassDecl ? "class" : "struct", name);
    } else {
        const char *arguments = function_arguments(scan, function, &files);
        const char *namespaces = scan_namespaces(scan, function);
        if (!arguments || clang_Cursor_isFunctionInlined(function) ||
            strstr(namespaces, INLINE_MARK))
            return;
        name = say(&scan->arena, "%s%s%s%s%s", namespaces, namespaces[0] ? "::" : "", classes,
                   scan_name(scan, function), arguments);
        declaration = function_declaration(scan, function, name);
    }
    scan_print(scan, FACT_INSTANCE, "%u\t%d\t%d\t%s\t%s%s", end.file->number,
               clang_getCursorVisibility(instance) == CXVisibility_Default, is_class, name,
               declaration, files);
}

#include "profile/rewrite/scanner/uses.h"

#include "profile/rewrite/scanner/declarations.h"
#include "profile/rewrite/scanner/movable.h"
#include "profile/util/paths.h"
#include "profile/util/source_text.h"
#include <stdio.h>

/* Of the classes among a template's arguments, and theirs. */
#define MOST_NESTED_TYPES 32

struct walk {
    struct scan *scan;
    /* In an instance of a template, where the user's own code asked for it. */
    struct place origin;
    struct movable body; /* The definition around it that could move; or zeroed. */
    bool is_prototype;   /* In the declaration of a function that has no body. */
    bool is_caught;
    CXCursor field; /* The data member that is being declared, if the kind is that. */
};

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, void *context);

struct use {
    enum use_kind kind;
    const char *name;
    bool is_written;
};

static void print_use(const struct walk *walk, struct place place, struct scanned_file *provider,
                      struct use use) {
    place = walk->origin.file ? walk->origin : place;
    if (!scan_is_users(place) || !provider || (provider == place.file && use.kind != USE_NAME))
        return;
    use.is_written &= !walk->origin.file;
    unsigned body = place.offset >= walk->body.start ? walk->body.name : 0;
    AUTO_FREE char *key = text_format("%u %u %d %u %d %s", place.file->number, body, use.kind,
                                      provider->number, use.is_written, use.name);
    bool *is_printed = map_get(&walk->scan->printed, key);
    if (!*is_printed)
        printf("%c\t%u\t%u\t%u\t%d\t%u\t%d\t%s\n", FACT_USE, place.file->number, body, place.offset,
               use.kind, provider->number, use.is_written, use.name);
    *is_printed = true;
}

static void use_declaration(const struct walk *walk, struct place place, CXCursor declaration,
                            struct use use) {
    print_use(walk, place, scan_place_of(walk->scan, declaration).file, use);
}

/* A container or a smart pointer may do anything with its arguments. */
static void use_whole_type(const struct walk *walk, struct place place, CXType type,
                           enum use_kind kind) {
    CXType types[MOST_NESTED_TYPES] = {type};
    for (size_t count = 1, next = 0; next < count; next++) {
        type = clang_getCanonicalType(types[next]);
        while (clang_getArrayElementType(type).kind != CXType_Invalid)
            type = clang_getArrayElementType(type);
        if (type.kind != CXType_Record && type.kind != CXType_Enum)
            continue;
        CXCursor definition = scan_definition_of_type(type);
        if (!clang_Cursor_isNull(definition))
            use_declaration(walk, place, definition,
                            (struct use){kind, scan_name(walk->scan, definition), false});
        int arguments = clang_Type_getNumTemplateArguments(type);
        for (int i = 0; i < arguments && count < COUNT_OF(types); i++)
            types[count++] = clang_Type_getTemplateArgumentAsType(type, (unsigned)i);
    }
}

static CXType pointee_of(CXCursor cursor) {
    return clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cursor)));
}

static bool is_qualified_by(struct place place, const char *scope) {
    unsigned size = (unsigned)(strlen(scope) + strlen("::"));
    return place.offset >= size &&
           scan_is_written((struct place){place.file, place.offset - size}, scope);
}

/* libclang goes straight to what a using-declaration names. */
static void use_usings(const struct walk *walk, struct place place, const char *name) {
    const using_list *usings = map_find(&walk->scan->usings, name);
    for (size_t i = 0; usings && i < usings->count; i++) {
        const struct using_declaration *using = &usings->items[i];
        bool is_qualified = is_qualified_by(place, using->scope);
        if (is_qualified || !using->file->is_system)
            print_use(walk, place, using->file, (struct use){USE_WHOLE, name, is_qualified});
    }
}

static enum CXChildVisitResult find_inline_special(CXCursor cursor, CXCursor parent, void *counts) {
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    bool is_special = kind == CXCursor_Constructor || kind == CXCursor_Destructor;
    bool is_deleted = clang_getCursorAvailability(cursor) == CXAvailability_NotAvailable;
    if (is_deleted || (!is_special && kind != CXCursor_CXXMethod))
        return CXChildVisit_Continue;
    if (clang_CXXMethod_isDefaulted(cursor) ||
        (is_special && clang_Cursor_isFunctionInlined(cursor)))
        ((unsigned *)counts)[0]++;
    else if (is_special)
        ((unsigned *)counts)[kind == CXCursor_Constructor ? 1 : 2]++;
    return CXChildVisit_Continue;
}

/* Whether it is a smart pointer to that class, which nothing in the header has to destroy. */
static bool is_opaque_member(struct scan *scan, CXCursor field, CXCursor class) {
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    CXCursor holder = clang_getTypeDeclaration(type);
    if (clang_getCursorKind(field) != CXCursor_FieldDecl ||
        strcmp(scan_innermost_namespace(scan, holder), "std") != 0 ||
        !clang_equalCursors(
            clang_getCanonicalCursor(class),
            clang_getCanonicalCursor(clang_getTypeDeclaration(
                clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0))))))
        return false;
    const char *name = scan_name(scan, holder);
    unsigned counts[3] = {0}; /* Inline special members; other constructors; other destructors. */
    clang_visitChildren(clang_getCursorSemanticParent(field), find_inline_special, counts);
    return MATCHES(name, "shared_ptr", "weak_ptr") ||
           (MATCHES(name, "unique_ptr") && !counts[0] && counts[1] && counts[2]);
}

static bool is_only_named(const struct walk *walk, CXCursor parent, CXCursor type,
                          struct place place, const char *name) {
    if (!scan_is_written(place, name) || walk->is_caught)
        return false;
    const char *after = place.file->text + place.offset + strlen(name);
    after += strspn(after, " \t\r\n");
    if (strncmp(after, "const", strlen("const")) == 0 && !source_is_letter(after[strlen("const")]))
        after += strlen("const") + strspn(after + strlen("const"), " \t\r\n");
    return *after != ':' &&
           (*after == '*' || *after == '&' || walk->is_prototype ||
            clang_getCursorKind(parent) == CXCursor_FriendDecl ||
            (clang_getCursorKind(parent) == CXCursor_TypedefDecl && source_is_letter(*after)) ||
            (*after == '>' && is_opaque_member(walk->scan, walk->field, type)));
}

static void use_type(const struct walk *walk, CXCursor cursor, CXCursor parent,
                     struct place place) {
    struct scan *scan = walk->scan;
    CXCursor type = clang_getCursorReferenced(cursor);
    const char *name = scan_name(scan, type);
    struct use use = {USE_WHOLE, name, scan_is_written(place, name)};
    bool is_named = is_only_named(walk, parent, type, place, name);
    const char *class = is_named ? declarations_plain_class(scan, type) : NULL;
    if (class) {
        use_declaration(walk, place, type, (struct use){USE_NAME, class, true});
        return;
    }
    CXCursor definition = clang_getCursorDefinition(type);
    use_declaration(walk, place, clang_Cursor_isNull(definition) ? type : definition, use);
    if (clang_getCursorKind(cursor) != CXCursor_TypeRef)
        return;
    CXType whole = clang_getCursorType(type);
    if (!is_named)
        use_whole_type(walk, place, whole, USE_WHOLE);
    else if (!scan_is_users(scan_place_of(scan, scan_definition_of_type(whole))))
        use_whole_type(walk, place, whole, USE_PERHAPS);
}

/* What an instance of the user's template needs, the file that asks for it must have. */
static void walk_instance(const struct walk *walk, struct place place, CXCursor definition) {
    place = walk->origin.file ? walk->origin : place;
    if (!scan_is_users(place) || !scan_is_users(scan_place_of(walk->scan, definition)) ||
        clang_Cursor_isNull(clang_getSpecializedCursorTemplate(definition)))
        return;
    const void *key[] = {definition.data[0], place.file, place.file->text + walk->body.name};
    bool *is_walked = map_get_bytes(&walk->scan->walked, key, sizeof key);
    if (*is_walked)
        return;
    *is_walked = true;
    movable_print_instance(walk->scan, definition);
    /* libclang does not show what a parameter of the template stands for where that is named. */
    for (int i = 0; i < clang_Cursor_getNumTemplateArguments(definition); i++)
        use_whole_type(walk, place, clang_Cursor_getTemplateArgumentType(definition, (unsigned)i),
                       USE_WHOLE);
    clang_visitChildren(definition, visit,
                        &(struct walk){walk->scan, place, walk->body, .is_prototype = false});
}

static void use_value(const struct walk *walk, CXCursor value, struct place place) {
    if (!clang_isDeclaration(clang_getCursorKind(value)))
        return;
    const char *name = scan_name(walk->scan, value);
    /* The compiler declares its own functions where each is first called. */
    if (MATCHES(name, "__builtin_*", "__sync_*", "__atomic_*"))
        return;
    CXCursor definition = clang_getCursorDefinition(value);
    enum CXCursorKind around = clang_getCursorKind(clang_getCursorSemanticParent(value));
    bool is_free = around == CXCursor_TranslationUnit || scan_is_block(around);
    struct use use = {USE_WHOLE, name, is_free && scan_is_written(place, name)};
    use_declaration(walk, place, clang_getCanonicalCursor(value), use);
    use.is_written = false;
    use_declaration(walk, place, value, use);
    use_declaration(walk, place, definition, use);
    /* An instance stands where its template was first declared. */
    use_declaration(walk, place,
                    clang_getCursorDefinition(clang_getSpecializedCursorTemplate(value)), use);
    if (scan_is_function(clang_getCursorKind(definition)))
        walk_instance(walk, place, definition);
}

static enum CXChildVisitResult count_pointers(CXCursor cursor, CXCursor parent, void *count) {
    (void)parent;
    *(unsigned *)count += pointee_of(cursor).kind != CXType_Invalid;
    return CXChildVisit_Continue;
}

/* No arithmetic makes a pointer of two pointers. */
static bool is_assignment(CXCursor operation) {
    unsigned pointers = 0;
    clang_visitChildren(operation, count_pointers, &pointers);
    return pointers == 2 && pointee_of(operation).kind != CXType_Invalid;
}

/* Whether the expression around a pointer needs the class that it points to. */
static bool looks_through(CXCursor parent, CXCursor cursor) {
    enum CXCursorKind kind = clang_getCursorKind(parent);
    if (kind == CXCursor_MemberRefExpr || kind == CXCursor_CXXDeleteExpr ||
        kind == CXCursor_ArraySubscriptExpr || kind == CXCursor_CompoundAssignOperator)
        return true;
    CXType outer = pointee_of(parent);
    if (kind == CXCursor_UnaryOperator || kind == CXCursor_BinaryOperator) {
        CXType result = clang_getCanonicalType(clang_getCursorType(parent));
        return result.kind != CXType_Bool && result.kind != CXType_Int &&
               outer.kind != CXType_Pointer &&
               (kind == CXCursor_UnaryOperator || !is_assignment(parent));
    }
    return kind == CXCursor_CXXDynamicCastExpr ||
           (clang_isExpression(kind) && kind != CXCursor_CallExpr && outer.kind == CXType_Record &&
            !clang_equalCursors(clang_getTypeDeclaration(outer),
                                clang_getTypeDeclaration(pointee_of(cursor))));
}

/* A reference that is only handed on needs no class. A copy would show as a constructor's call. */
static bool is_handed_on(CXCursor cursor, CXCursor parent) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    enum CXCursorKind around = clang_getCursorKind(parent);
    CXType declared =
        clang_getCanonicalType(clang_getCursorType(clang_getCursorReferenced(cursor)));
    if (kind != CXCursor_UnexposedExpr &&
        ((kind != CXCursor_DeclRefExpr && kind != CXCursor_MemberRefExpr) ||
         declared.kind != CXType_LValueReference))
        return false;
    if (around == CXCursor_UnexposedExpr)
        return clang_equalCursors(scan_definition_of_type(clang_getCursorType(cursor)),
                                  scan_definition_of_type(clang_getCursorType(parent)));
    CXCursor callee =
        around == CXCursor_CallExpr ? clang_getCursorReferenced(parent) : clang_getNullCursor();
    return around == CXCursor_ReturnStmt || around == CXCursor_Constructor ||
           (scan_is_function(clang_getCursorKind(callee)) &&
            clang_Cursor_isNull(clang_getSpecializedCursorTemplate(callee)));
}

static void use_expression(const struct walk *walk, CXCursor cursor, CXCursor parent,
                           struct place place) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (clang_getCanonicalType(clang_getCursorType(cursor)).kind != CXType_Record ||
        !is_handed_on(cursor, parent))
        use_whole_type(walk, place, clang_getCursorType(cursor), USE_WHOLE);
    if (kind == CXCursor_CXXDynamicCastExpr)
        use_whole_type(walk, place, pointee_of(cursor), USE_WHOLE);
    if (pointee_of(cursor).kind == CXType_Record && looks_through(parent, cursor)) {
        use_whole_type(walk, place, pointee_of(cursor), USE_WHOLE);
        if (clang_getCursorKind(parent) != CXCursor_MemberRefExpr)
            use_whole_type(walk, place, pointee_of(parent), USE_WHOLE);
    }
    if (kind == CXCursor_DeclRefExpr || kind == CXCursor_MemberRefExpr || kind == CXCursor_CallExpr)
        use_value(walk, clang_getCursorReferenced(cursor), place);
}

/* A function that returns a more derived class than the one it overrides must show that. */
static void use_covariant(const struct walk *walk, CXCursor method, struct place place) {
    CXCursor *overridden = NULL;
    unsigned count = 0;
    CXType result = clang_getCanonicalType(clang_getCursorResultType(method));
    clang_getOverriddenCursors(method, &overridden, &count);
    if (count &&
        !clang_equalTypes(result, clang_getCanonicalType(clang_getCursorResultType(*overridden))))
        use_whole_type(walk, place, clang_getPointeeType(result), USE_WHOLE);
    clang_disposeOverriddenCursors(overridden);
}

static enum CXChildVisitResult use_member(CXCursor cursor, CXCursor parent, void *context) {
    (void)parent;
    const struct walk *walk = context;
    if (clang_getCursorKind(cursor) == CXCursor_FieldDecl)
        use_whole_type(walk, walk->origin, clang_getCursorType(cursor), USE_WHOLE);
    return CXChildVisit_Continue;
}

static void enter_declaration(struct walk *walk, CXCursor cursor, CXCursor parent,
                              struct place place) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    bool is_function = scan_is_function(kind);
    if (kind != CXCursor_ParmDecl)
        walk->is_prototype = is_function && !clang_isCursorDefinition(cursor);
    walk->is_caught = clang_getCursorKind(parent) == CXCursor_CXXCatchStmt;
    walk->field = cursor;
    if (is_function || kind == CXCursor_VarDecl || kind == CXCursor_FunctionTemplate)
        use_declaration(walk, place, clang_getCanonicalCursor(cursor),
                        (struct use){USE_WHOLE, scan_name(walk->scan, cursor), true});
    if (kind != CXCursor_Namespace)
        use_declaration(walk, place, clang_getSpecializedCursorTemplate(cursor),
                        (struct use){USE_WHOLE, scan_name(walk->scan, cursor), true});
    if (kind == CXCursor_CXXMethod)
        use_covariant(walk, cursor, place);
    /* These make and destroy every member, without a word. */
    if ((kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
         clang_CXXMethod_isDefaulted(cursor)) &&
        clang_isCursorDefinition(cursor) && !scan_is_class(clang_getCursorKind(parent)))
        clang_visitChildren(
            clang_getCursorSemanticParent(cursor), use_member,
            &(struct walk){walk->scan, walk->origin.file ? walk->origin : place, .field = cursor});
    if (is_function && !walk->origin.file && !walk->body.name)
        walk->body = movable_print_body(walk->scan, cursor, parent);
}

/* What brings a name of C's into `std` may be in the prelude, so that word stays in doubt. */
static void resolve_word(const struct walk *walk, CXCursor cursor, CXCursor meant,
                         struct place place) {
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    enum CXCursorKind meant_kind = clang_getCursorKind(meant);
    if (!clang_isDeclaration(meant_kind) || meant_kind == CXCursor_UsingDeclaration ||
        (is_qualified_by(place, "std") && !scan_namespaces(walk->scan, meant)[0]))
        return;
    const char *name = scan_name(walk->scan, meant);
    if (!clang_isDeclaration(kind))
        use_usings(walk, place, name);
    place.file->is_resolved[place.offset] |= scan_is_written(place, name) || scan_is_function(kind);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, void *context) {
    struct walk walk = *(struct walk *)context;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (clang_isPreprocessing(kind))
        return CXChildVisit_Continue;
    struct place place = scan_place_of(walk.scan, cursor);
    if (clang_isDeclaration(kind) &&
        (!scan_is_users(place) || (clang_getCursorKind(parent) == CXCursor_TranslationUnit &&
                                   scan_is_implicit_instance(cursor))))
        return CXChildVisit_Continue;
    CXCursor meant = clang_isDeclaration(kind) ? cursor : clang_getCursorReferenced(cursor);
    if (clang_isDeclaration(kind)) {
        enter_declaration(&walk, cursor, parent, place);
    } else if (kind == CXCursor_TypeRef || kind == CXCursor_TemplateRef) {
        use_type(&walk, cursor, parent, place);
    } else if (kind == CXCursor_MemberRef || (kind == CXCursor_NamespaceRef &&
                                              clang_getCursorKind(meant) != CXCursor_Namespace)) {
        use_value(&walk, meant, place);
    } else if (clang_isExpression(kind)) {
        walk.is_prototype = false;
        walk.field = cursor;
        use_expression(&walk, cursor, parent, place);
    }
    if (!walk.origin.file && scan_is_users(place) && place.offset < place.file->size)
        resolve_word(&walk, cursor, meant, place);
    clang_visitChildren(cursor, visit, &walk);
    return CXChildVisit_Continue;
}

void uses_scan(struct scan *scan) {
    clang_visitChildren(clang_getTranslationUnitCursor(scan->unit), visit,
                        &(struct walk){scan, .field = clang_getNullCursor()});
}

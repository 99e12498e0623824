#include "profile/rewrite/scanner/scan.h"

#include "profile/util/prose.h"
#include "profile/util/source_text.h"
#include <stdio.h>

struct scanned_file *scan_file(struct scan *scan, CXFile handle) {
    CXFileUniqueID id;
    if (!handle)
        return NULL;
    struct scanned_file **known = map_get_bytes(&scan->files, &handle, sizeof handle);
    if (*known || clang_getFileUniqueID(handle, &id) != 0)
        return *known;
    /* One file has a handle for each of its spellings. */
    struct scanned_file **same = map_get_bytes(&scan->files, &id, sizeof id);
    if (*same)
        return *known = *same;
    static unsigned count;
    struct scanned_file *file = *known = *same = arena_allocate(&scan->arena, sizeof *file);
    *file = (struct scanned_file){handle, ++count,
                                  .is_system = clang_Location_isInSystemHeader(
                                      clang_getLocationForOffset(scan->unit, handle, 0))};
    const char *text =
        file->is_system ? NULL : clang_getFileContents(scan->unit, handle, &file->size);
    if (!file->is_system) {
        file->text = arena_copy_bytes(&scan->arena, text ? text : "", file->size);
        file->is_resolved = arena_allocate(&scan->arena, file->size + 1);
    }
    printf("%c\t%s\t%d\t%u\n", FACT_FILE, scan_text(scan, clang_getFileName(handle)),
           file->is_system, clang_isFileMultipleIncludeGuarded(scan->unit, handle));
    return file;
}

struct place scan_place(struct scan *scan, CXSourceLocation location) {
    CXFile handle = NULL;
    unsigned offset = 0;
    clang_getFileLocation(location, &handle, NULL, NULL, &offset);
    return (struct place){scan_file(scan, handle), offset};
}

struct place scan_place_of(struct scan *scan, CXCursor cursor) {
    return scan_place(scan, clang_getCursorLocation(cursor));
}

struct place scan_start_of(struct scan *scan, CXCursor cursor) {
    return scan_place(scan, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

struct place scan_end_of(struct scan *scan, CXCursor cursor) {
    return scan_place(scan, clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

const char *scan_text(struct scan *scan, CXString string) {
    const char *text = clang_getCString(string);
    const char *copy = arena_copy(&scan->arena, text ? text : "");
    clang_disposeString(string);
    return copy;
}

const char *scan_name(struct scan *scan, CXCursor cursor) {
    return scan_text(scan, clang_getCursorSpelling(cursor));
}

bool scan_is_written(struct place place, const char *word) {
    if (!scan_is_users(place) || place.offset > place.file->size || !source_is_letter(word[0]))
        return false;
    const char *at = place.file->text + place.offset;
    return strncmp(at, word, strlen(word)) == 0 && !source_is_letter(at[strlen(word)]);
}

static bool is_outermost(CXCursor scope) {
    return !clang_isDeclaration(clang_getCursorKind(scope));
}

const char *scan_namespaces(struct scan *scan, CXCursor scope) {
    const char *all = "";
    for (; !is_outermost(scope); scope = clang_getCursorSemanticParent(scope)) {
        if (clang_getCursorKind(scope) != CXCursor_Namespace)
            continue;
        const char *name = clang_Cursor_isAnonymous(scope) ? "?" : scan_name(scan, scope);
        all =
            say(&scan->arena, "%s%s%s%s", clang_Cursor_isInlineNamespace(scope) ? INLINE_MARK : "",
                name, all[0] ? "::" : "", all);
    }
    return all;
}

const char *scan_innermost_namespace(struct scan *scan, CXCursor scope) {
    for (; !is_outermost(scope); scope = clang_getCursorSemanticParent(scope)) {
        if (clang_getCursorKind(scope) == CXCursor_Namespace &&
            !clang_Cursor_isInlineNamespace(scope) && !clang_Cursor_isAnonymous(scope))
            return scan_name(scan, scope);
    }
    return "";
}

void scan_print(struct scan *scan, enum fact fact, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *fields = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *record = text_format("%c\t%s", fact, fields);
    bool *is_printed = map_get(&scan->printed, record);
    if (!*is_printed && !strchr(record, '\n'))
        puts(record);
    *is_printed = true;
}

bool scan_is_implicit_instance(CXCursor cursor) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
    CXSourceLocation location = clang_getCursorLocation(cursor);
    if (clang_isDeclaration(clang_getCursorKind(clang_getCursorLexicalParent(cursor))))
        return true;
    return !clang_Cursor_isNull(pattern) &&
           (clang_equalLocations(location, clang_getCursorLocation(pattern)) ||
            clang_equalLocations(location,
                                 clang_getCursorLocation(clang_getCursorDefinition(pattern))));
}

CXCursor scan_definition_of_type(CXType type) {
    CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(type));
    CXCursor definition = clang_getCursorDefinition(declaration);
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    CXCursor pattern_definition = clang_getCursorDefinition(pattern);
    if (clang_Cursor_isNull(definition))
        return pattern_definition;
    /* An instance may be placed at a mere declaration of its template, or at an `extern template`
     * in a library's file of definitions. */
    CXSourceLocation location = clang_getCursorLocation(definition);
    bool is_instance = clang_Location_isInSystemHeader(location) ||
                       clang_equalLocations(location, clang_getCursorLocation(pattern));
    return is_instance && !clang_Cursor_isNull(pattern_definition) ? pattern_definition
                                                                   : definition;
}

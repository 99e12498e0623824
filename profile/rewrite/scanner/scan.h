/* The scanner: a program that has libclang parse one unit, and prints the facts of facts.h. It is
 * apart from ccprof, so that nothing else needs libclang or suffers if that crashes. */
#ifndef CCPROF_REWRITE_SCANNER_SCAN_H
#define CCPROF_REWRITE_SCANNER_SCAN_H

#include "profile/rewrite/facts.h"
#include "profile/util/map.h"
#include <clang-c/Index.h>

struct scanned_file {
    CXFile handle;
    unsigned number;
    bool is_system;
    const char *text; /* These three only if it is not. */
    size_t size;
    bool *is_resolved; /* For each byte: a word that begins there is accounted for. */
};

struct place {
    struct scanned_file *file; /* NULL for what is built in. */
    unsigned offset;
};

struct using_declaration {
    struct scanned_file *file;
    const char *scope;
};

typedef VECTOR(struct using_declaration) using_list;

struct scan {
    CXTranslationUnit unit;
    struct scanned_file *source;
    struct map files;
    struct map printed;
    struct map usings; /* Of using_list, by the name that they bring. */
    struct map walked; /* The instances of templates. */
    struct arena arena;
};

/* It prints a file that is new. */
struct scanned_file *scan_file(struct scan *scan, CXFile handle);

/* What a macro made is where that was used, and its arguments are where they were written. */
struct place scan_place(struct scan *scan, CXSourceLocation location);
struct place scan_place_of(struct scan *scan, CXCursor cursor);
struct place scan_start_of(struct scan *scan, CXCursor cursor);
struct place scan_end_of(struct scan *scan, CXCursor cursor);

/* Disposes of the string. */
const char *scan_text(struct scan *scan, CXString string);
const char *scan_name(struct scan *scan, CXCursor cursor);

/* Whether the word stands at that place. */
bool scan_is_written(struct place place, const char *word);

/* The namespaces around a declaration, as facts.h has them; and the innermost that is not inline.
 */
const char *scan_namespaces(struct scan *scan, CXCursor scope);
const char *scan_innermost_namespace(struct scan *scan, CXCursor scope);

/* Prints a record, unless it has been printed. */
void scan_print(struct scan *scan, enum fact fact, const char *format, ...) PRINTS(3, 4);

/* libclang lists the instances of templates among the outermost declarations. Ask it of those. */
bool scan_is_implicit_instance(CXCursor cursor);

/* The class's definition, or that of its template; or a null cursor. */
CXCursor scan_definition_of_type(CXType type);

static inline bool scan_is_users(struct place place) {
    return place.file && !place.file->is_system;
}

static inline bool scan_is_class(enum CXCursorKind kind) {
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl || kind == CXCursor_UnionDecl;
}

static inline bool scan_is_function(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
           kind == CXCursor_Constructor || kind == CXCursor_Destructor ||
           kind == CXCursor_ConversionFunction;
}

/* libclang 14 and older call a linkage block unexposed. */
static inline bool scan_is_block(enum CXCursorKind kind) {
    return kind == CXCursor_Namespace || kind == CXCursor_LinkageSpec ||
           kind == CXCursor_UnexposedDecl;
}

#endif

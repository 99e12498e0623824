#include "profile/rewrite/scanner/preprocessor.h"

#include "profile/util/source_text.h"
#include <ctype.h>
#include <stdio.h>

static void take_include(struct scan *scan, CXCursor cursor) {
    struct place place = scan_place_of(scan, cursor);
    struct scanned_file *header = scan_file(scan, clang_getIncludedFile(cursor));
    if (header)
        printf("%c\t%u\t%u\t%u\t%s\n", FACT_INCLUDE, place.file ? place.file->number : 0,
               place.offset, header->number, scan_name(scan, cursor));
}

static void take_definition(struct scan *scan, CXCursor cursor) {
    struct place place = scan_place_of(scan, cursor);
    if (!place.file)
        return;
    const char *name = scan_name(scan, cursor);
    if (!place.file->is_system || name[0] != '_' || islower((unsigned char)name[1]))
        printf("%c\t%u\t%d\t\t%s\n", FACT_NAME, place.file->number, NAME_PLAIN, name);
    if (scan_is_written(place, name))
        place.file->is_resolved[place.offset] = true;
}

/* `#ifdef` and `defined` count as expansions too. */
static void take_expansion(struct scan *scan, CXCursor cursor) {
    struct place place = scan_place_of(scan, cursor);
    struct place definition = scan_place_of(scan, clang_getCursorReferenced(cursor));
    if (!place.file || !definition.file || place.file == definition.file)
        return;
    if (place.file->is_system && !definition.file->is_system)
        scan_print(scan, FACT_CONFIGURES, "%u", definition.file->number);
    if (place.file->is_system)
        return;
    printf("%c\t%u\t0\t%u\t%d\t%u\t1\t%s\n", FACT_USE, place.file->number, place.offset, USE_WHOLE,
           definition.file->number, scan_name(scan, cursor));
    if (place.offset < place.file->size)
        place.file->is_resolved[place.offset] = true;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, void *scan) {
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind == CXCursor_InclusionDirective)
        take_include(scan, cursor);
    else if (kind == CXCursor_MacroDefinition)
        take_definition(scan, cursor);
    else if (kind == CXCursor_MacroExpansion)
        take_expansion(scan, cursor);
    return CXChildVisit_Continue;
}

void preprocessor_scan(struct scan *scan) {
    clang_visitChildren(clang_getTranslationUnitCursor(scan->unit), visit, scan);
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(scan->unit);
    for (unsigned i = 0; i < skipped->count; i++) {
        struct place start = scan_place(scan, clang_getRangeStart(skipped->ranges[i]));
        if (scan_is_users(start))
            scan_print(scan, FACT_SKIPPED, "%u\t%u\t%u", start.file->number, start.offset,
                       scan_place(scan, clang_getRangeEnd(skipped->ranges[i])).offset);
    }
    clang_disposeSourceRangeList(skipped);
}

void preprocessor_print_doubts(struct scan *scan) {
    struct map keywords = MAP_OF(bool);
    for (const char *at = COMMON_KEYWORDS; *at; at += strcspn(at, " "), at += *at == ' ')
        map_get_bytes(&keywords, at, strcspn(at, " "));
    VECTOR_FOR_EACH (item, &scan->files.values) {
        struct scanned_file *file = *(struct scanned_file **)*item;
        if (!file || !file->is_resolved)
            continue;
        for (const char *at = file->text, *end; *at; at = end) {
            end = source_token_end(at, DIALECT_C);
            if (source_is_letter(*at) && !isdigit((unsigned char)*at) &&
                !file->is_resolved[at - file->text] &&
                !map_find_bytes(&keywords, at, (size_t)(end - at)))
                printf("%c\t%u\t%td\n", FACT_DOUBT, file->number, at - file->text);
        }
        file->is_resolved = NULL;
    }
    map_free(&keywords);
}

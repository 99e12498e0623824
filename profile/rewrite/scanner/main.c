/* ccprof-scanner [--save PCH] OPTION... SOURCE: the options are those of a compile. */
#include "profile/rewrite/scanner/declarations.h"
#include "profile/rewrite/scanner/preprocessor.h"
#include "profile/rewrite/scanner/uses.h"
#include <stdio.h>
#include <unistd.h>

/* One that has no place is about an option of another compiler's. */
static bool report_error(struct scan *scan) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(scan->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(scan->unit, i);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        CXFile file = NULL;
        clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, NULL);
        if (severity == CXDiagnostic_Fatal || (severity == CXDiagnostic_Error && file)) {
            puts(scan_text(scan,
                           clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation)));
            return true;
        }
    }
    return false;
}

/* Only the indexer can skip the bodies in system headers alone. They and their instances are most
 * of a parse. */
static bool parse(struct scan *scan, const char *const *arguments, int count, bool is_for_saving) {
    CXIndex index = clang_createIndex(!is_for_saving, 0);
    IndexerCallbacks callbacks = {0};
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord;
    if (is_for_saving)
        scan->unit = clang_parseTranslationUnit(index, arguments[count], arguments, count, NULL, 0,
                                                options | CXTranslationUnit_SkipFunctionBodies |
                                                    CXTranslationUnit_Incomplete |
                                                    CXTranslationUnit_ForSerialization);
    else if (clang_indexSourceFile(
                 clang_IndexAction_create(index), NULL, &callbacks, sizeof callbacks,
                 CXIndexOpt_SkipParsedBodiesInSession | CXIndexOpt_SuppressWarnings |
                     CXIndexOpt_IndexImplicitTemplateInstantiations,
                 arguments[count], arguments, count, NULL, 0, &scan->unit, options))
        scan->unit = NULL;
    if (!scan->unit)
        puts("error: libclang cannot read it");
    return scan->unit && !report_error(scan);
}

int main(int argc, char **argv) {
    static struct scan scan;
    scan = (struct scan){.files = MAP_OF(struct scanned_file *),
                         .printed = MAP_OF(bool),
                         .usings = MAP_OF(using_list),
                         .walked = MAP_OF(bool)};
    if (argc < 2) {
        fputs(SCANNER_FILE " is a part of `ccprof tune`, and is of no use alone\n", stderr);
        return EXIT_FAILURE;
    }
    if (strcmp(argv[1], VERSION_OPTION) == 0)
        return puts(scan_text(&scan, clang_getClangVersion())) < 0;
    const char *saved = argc > 3 && strcmp(argv[1], SAVE_OPTION) == 0 ? argv[2] : NULL;
    int first = saved ? 3 : 1;
    if (!parse(&scan, (const char *const *)argv + first, argc - first - 1, saved != NULL) ||
        (saved && clang_saveTranslationUnit(scan.unit, saved, CXSaveTranslationUnit_None)))
        return EXIT_FAILURE;
    scan.source = scan_file(&scan, clang_getFile(scan.unit, argv[argc - 1]));
    preprocessor_scan(&scan);
    declarations_scan(&scan);
    uses_scan(&scan);
    preprocessor_print_doubts(&scan);
    printf("%c\n", FACT_END);
    /* Taking the unit apart would only cost time. */
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

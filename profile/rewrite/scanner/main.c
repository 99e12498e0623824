/* ccprof-scanner ARGUMENT...: the arguments are those of a compile. */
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
    /* Only the indexer can skip the bodies in system headers alone. They and their instances are
     * most of a parse. */
    IndexerCallbacks callbacks = {0};
    int failure = clang_indexSourceFile(
        clang_IndexAction_create(clang_createIndex(0, 0)), NULL, &callbacks, sizeof callbacks,
        CXIndexOpt_SkipParsedBodiesInSession | CXIndexOpt_SuppressWarnings, argv[argc - 1],
        (const char *const *)argv + 1, argc - 2, NULL, 0, &scan.unit,
        CXTranslationUnit_DetailedPreprocessingRecord);
    if (failure || !scan.unit)
        puts("error: libclang cannot read it");
    if (failure || !scan.unit || report_error(&scan))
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

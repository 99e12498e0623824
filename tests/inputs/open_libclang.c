/* Opens each libclang named on the command line privately, as editors and bindgen do, and parses
 * the first argument with it. Prints the number of diagnostics from each. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        if (!library) {
            puts(dlerror());
            return 1;
        }
        void *(*create_index)(int, int) = dlsym(library, "clang_createIndex");
        void *(*parse)(void *, const char *, const char *const *, int, void *, unsigned, unsigned) =
            dlsym(library, "clang_parseTranslationUnit");
        unsigned (*count_diagnostics)(void *) = dlsym(library, "clang_getNumDiagnostics");
        void *parsed = parse(create_index(0, 0), argv[1], NULL, 0, NULL, 0, 0);
        if (!parsed)
            return 1;
        printf("%u diagnostics; dlerror is %s\n", count_diagnostics(parsed),
               dlerror() ? "set" : "clear");
    }
    return 0;
}

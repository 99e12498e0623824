/* The facts on includes, macros and the text that the parser did not see. */
#ifndef CCPROF_REWRITE_SCANNER_PREPROCESSOR_H
#define CCPROF_REWRITE_SCANNER_PREPROCESSOR_H

#include "profile/rewrite/scanner/scan.h"

void preprocessor_scan(struct scan *scan);

/* Call it last. The words that nothing has accounted for are those of skipped text, of the bodies
 * of macros, of arguments that a macro dropped, and those that depend on a template's parameters.
 */
void preprocessor_print_doubts(struct scan *scan);

#endif

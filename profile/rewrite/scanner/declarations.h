/* The facts on what each file declares, and on what it does to a unit that names none of that. */
#ifndef CCPROF_REWRITE_SCANNER_DECLARATIONS_H
#define CCPROF_REWRITE_SCANNER_DECLARATIONS_H

#include "profile/rewrite/scanner/scan.h"

void declarations_scan(struct scan *scan);

/* With its namespaces, if it is a class that `class NAME;` in those would declare; or NULL. */
const char *declarations_plain_class(struct scan *scan, CXCursor declaration);

#endif

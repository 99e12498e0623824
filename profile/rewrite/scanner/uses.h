/* The facts on what each of the user's files needs of others, and whether a class must be whole. */
#ifndef CCPROF_REWRITE_SCANNER_USES_H
#define CCPROF_REWRITE_SCANNER_USES_H

#include "profile/rewrite/scanner/scan.h"

/* Call it after declarations_scan. */
void uses_scan(struct scan *scan);

#endif

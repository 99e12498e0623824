/* Merges what the scanner has printed of each unit into the codebase. */
#ifndef CCPROF_REWRITE_FACT_READER_H
#define CCPROF_REWRITE_FACT_READER_H

#include "profile/rewrite/codebase.h"

struct fact_reader {
    struct codebase *codebase;
    struct map seen;   /* Units repeat most of each other's facts. */
    struct map paths;  /* Files, as the scanner spells them. */
    struct map bodies; /* By their files and places. */
};

struct fact_reader fact_reader_begin(struct codebase *codebase);
void fact_reader_end(struct fact_reader *self);

/* It cuts `facts` into pieces. Returns false, and takes none, unless they are whole. */
bool fact_reader_take(struct fact_reader *self, struct code_unit *unit, char *facts);

#endif

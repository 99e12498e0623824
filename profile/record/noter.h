/* Appends facts on files to the sealed log of a run. */
#ifndef CCPROF_RECORD_NOTER_H
#define CCPROF_RECORD_NOTER_H

#include "profile/model/build.h"
#include <jansson.h>
#include <stdio.h>

struct noter {
    struct build *build;
    FILE *log;
    /* `commands` has an output's time and flags, `contents` a generated file's digest, `crates` the
     * flags behind each of cargo's fingerprints, and `edits` what a crate's latest edits cost. */
    json_t *memo;
    struct map seen;
};

/* `number` is the fact's size, or a content's digest. */
void noter_note(const struct noter *self, enum file_fact fact, const char *path, uint64_t number,
                const char *words);

/* An object, which the memo owns. */
json_t *noter_memo(const struct noter *self, const char *key);

#endif

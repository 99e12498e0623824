/* A unit's file: records appended to a shared mapping, so that the file is valid at every instant.
 * A record never moves, and its owner may update it in place. No descriptor stays open: the
 * mapping alone holds the flock that says the writer lives. Any thread may append. */
#ifndef CCPROF_JOURNAL_H
#define CCPROF_JOURNAL_H

#include "include/unit_format.h"
#include "preload/base.h"

#include <pthread.h>
#include <sys/types.h>

struct journal {
    pthread_mutex_t lock;
    const char *path;
    ino_t inode;
    struct unit_header *header;
    struct journal_chunk *chunks;
    char *cursor;
    size_t room; /* The bytes after the cursor in the latest chunk. */
    uint64_t file_size;
    uint32_t counts[RECORD_TYPE_COUNT];
    bool sealed;
};

struct appended {
    void *record; /* NULL if the file takes no more; the header's stop_errno says why. */
    uint32_t number;
};

/* Creates the file at `path`, which must outlive the journal. Returns 0 or a negative errno. */
int journal_create(struct journal *journal, const char *path, const struct unit_header *header);

/* Appends `fixed`, whose tag is filled in, then `tail`, then at least `zeros` zero bytes. */
struct appended journal_append(struct journal *journal, enum record_type type, const void *fixed,
                               size_t fixed_size, struct text tail, size_t zeros);

/* Refuses all further records. Those already there stay writable. */
void journal_seal(struct journal *journal);

/* Takes the mapping out of the resident set. The file keeps its contents. */
void journal_drop_pages(struct journal *journal);

void journal_unmap(struct journal *journal);

#endif

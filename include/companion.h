/* What the runtime asks of its companion: the module, opened only in a compiler, that holds
 * everything which needs a library besides libc. */
#ifndef CCPROF_COMPANION_H
#define CCPROF_COMPANION_H

#include <stddef.h>
#include <stdint.h>

#define COMPANION_FILE "libccprof-companion.so"
#define COMPANION_SYMBOL "ccprof_companion"
/* Raised whenever the table changes, so that files from two releases refuse each other. */
#define COMPANION_ABI 1

struct redirect {
    void *entry;       /* The function whose callers are to be diverted. */
    void *replacement; /* Where they go. */
    void **original;   /* Receives an address that runs the function as it was. */
};

/* Each function returns NULL on success, and otherwise the reason, which is never freed. */
struct companion {
    unsigned abi;
    /* Diverts all of these functions of one loaded file, or none. No other thread may be in
     * them. */
    const char *(*redirect)(const struct redirect *redirects, size_t count);
    /* Writes the Chrome trace of a closed unit file. */
    const char *(*write_trace)(const char *unit_path, const char *trace_path);
    /* Replaces a closed unit file with its compressed form. */
    const char *(*pack_unit)(const char *unit_path);
    /* Makes the pass tree of an open unit, `now_ns` after its start, for free. */
    const char *(*pass_tree)(const char *unit_path, uint64_t now_ns, char **tree);
};

#endif

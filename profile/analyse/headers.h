/* What each header costs, and the chains of includes that lead to it. */
#ifndef CCPROF_HEADERS_H
#define CCPROF_HEADERS_H

#include "profile/model/build.h"
#include "profile/model/table.h"

struct header {
    struct row row;       /* Self time is the header's own, less the includes in it. */
    const char *spelling; /* As people say it: `<regex>` for a system header, or else the name. */
    bool is_system;
    struct chain *first_chain;
};

/* One way in which units reach a header. */
struct chain {
    struct header *header;
    struct chain *parent; /* NULL if the source file includes it itself. */
    struct chain *next;   /* Of the same header. */
    bool repeats;         /* The header is already open further out. */
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns;
    const struct build_unit *unit; /* The first that took it. */
};

struct headers {
    const struct build *build;
    struct map rows;
    struct map by_spelling;
    struct map chains; /* A parent comes before its children. */
};

void headers_init(struct headers *headers, const struct build *build);
void headers_free(struct headers *headers);

/* The header that `unit` calls `path`. Its row counts nothing until a unit includes it. */
struct header *headers_resolve(struct headers *headers, const struct unit *unit, const char *path);

/* The file and the line of a detail that is a location or a range, or NULL. */
const struct header *headers_locate(struct headers *headers, const struct unit *unit,
                                    const char *detail, unsigned long *line);

/* `file:line` from a detail that is a location or a range, or NULL. For free. */
char *headers_place(struct headers *headers, const struct unit *unit, const char *detail);

void headers_add_unit(struct headers *headers, const struct build_unit *summary,
                      const struct unit *unit);

/* Fills `chains` with the header's commonest, and returns how many it filled. */
size_t header_commonest_chains(const struct header *header, const struct chain **chains,
                               size_t capacity);

/* The most that one thing costs within a chain: a system header, or the user's own by itself. */
uint64_t headers_largest_part(const struct headers *headers, const struct chain *root);

/* The files that lead to the chain's header, as `a.h > <map>`; for a direct include, empty. For
 * free. */
char *chain_describe(const struct chain *chain);

/* A file of the user's that includes something which leads to a header. */
struct includer {
    const char *name; /* NULL stands for all source files that do so themselves. */
    uint64_t total_ns;
    uint64_t count;
    const struct build_unit *unit;
};

/* The includer that accounts for most of the header's time. With `directly`, only chains in which
 * it includes this very header count. `*all` is the sum over every includer. */
struct includer header_main_includer(const struct header *header, bool directly,
                                     struct includer *all);

#endif

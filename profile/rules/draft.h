/* What rules write their findings with. */
#ifndef CCPROF_RULES_DRAFT_H
#define CCPROF_RULES_DRAFT_H

#include "profile/rules/rule.h"
#include "profile/util/paths.h"
#include "profile/util/prose.h"
#include "profile/util/quantities.h"

/* Adds a finding that is about no one name. */
struct draft draft_open(struct survey *survey, const struct rule *rule, const char *name,
                        uint64_t ns, uint64_t whole_ns);

/* Adds sentences to the summary. */
void draft_state(const struct draft *draft, const char *format, ...) PRINTS(2, 3);

/* Advice whose saving is not known, and advice whose saving follows from the recording. Both return
 * true. */
bool draft_advise(const struct draft *draft, const char *format, ...) PRINTS(2, 3);
bool draft_promise(const struct draft *draft, uint64_t saving_ns, const char *format, ...)
    PRINTS(3, 4);

static inline bool draft_has(const struct draft *draft, uint64_t ns, unsigned percent) {
    return reaches(ns, draft->finding->row.total_ns, percent);
}

/* `30%`, of the finding; and `1.2 s (30%)`, of the whole. */
const char *draft_share(const struct draft *draft, uint64_t ns);
const char *draft_cost(const struct draft *draft, uint64_t ns);

/* `in 3 units`, or the name of its one unit. */
const char *draft_where(const struct draft *draft, const struct row *row);

/* A part of the cost, less the share of the unit that pays the most. */
uint64_t draft_repeated(const struct draft *draft, uint64_t ns);

struct piece {
    uint64_t ns;
    const char *what;
};

/* `: 70% is …; 20% is …`, for those that have so many percent of the finding. */
const char *draft_pieces(const struct draft *draft, const struct piece *pieces, size_t count,
                         unsigned least_percent);

/* A sentence, with a space before it; or nothing. */
const char *draft_largest_part(const struct draft *draft);

/* Points the finding at where the name stands, unless that is a library's file. */
void draft_point_at(const struct draft *draft, const struct name *name);

/* The same for a line that pays only a part of the cost, which the finding then states. */
void draft_point_at_part(const struct draft *draft, const struct name *name, uint64_t ns);

/* At the declaration of the user's under which the most of the cost lies. */
void draft_point_at_main_user(const struct draft *draft);

/* Opens a finding on some costs of a view, of which `leader` is the largest, and points at that. It
 * has the rows of the names that spend much of their time on them. */
struct draft draft_open_shared(struct survey *survey, const struct rule *rule,
                               enum shared_kind kind, const struct shared_cost *leader, uint64_t ns,
                               bool (*is_part)(const struct shared_cost *,
                                               const struct shared_cost *leader));

/* As it can be run on this profile, between backquotes. */
const char *draft_command(const struct draft *draft, const char *command, const char *options);

/* The end of a sentence; empty for clang's own traces, which hold no commands. */
const char *draft_tune_tries_it(const struct draft *draft);

#endif

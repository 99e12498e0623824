/* What a finding says, where it points, and what its advice would save. It states only what the
 * recording shows. */
#ifndef CCPROF_ANALYSE_FINDING_WORDS_H
#define CCPROF_ANALYSE_FINDING_WORDS_H

#include "profile/analyse/findings.h"
#include "profile/util/quantities.h"
#include "profile/util/words.h"

/* A precompiled header must still be loaded by each unit. */
#define PRECOMPILED_SAVING_PERCENT 80

/* The pieces that most sentences have. */
struct words {
    struct arena *arena;
    struct finding *finding;
    const struct analysis *analysis;
    const struct composition *parts;
    const struct name *name;
    const struct build_unit *unit; /* One that has a part in it. */
    const char *quoted;
    const char *cost;
    const char *where;
    const char *why; /* The command that says more. */
};

#define SUMMARY(...) (words->finding->summary = say(words->arena, __VA_ARGS__))
/* Advice whose saving is a guess, and advice whose saving follows from the recording. */
#define ADVICE(...) (words->finding->advice = say(words->arena, __VA_ARGS__))
#define SAVING(ns, ...) \
    (words->finding->saving_ns = (ns), words->finding->is_guess = false, ADVICE(__VA_ARGS__))

static inline bool reaches(uint64_t part, uint64_t whole, unsigned percent) {
    return part > 0 && (double)part * 100 >= (double)whole * percent;
}

static inline bool words_has(const struct words *words, uint64_t ns, unsigned percent) {
    return reaches(ns, words->finding->row.total_ns, percent);
}

/* A part of the cost, less the share of the unit that pays the most. */
static inline uint64_t words_repeated(const struct words *words, uint64_t ns) {
    const struct name *set = words->name->set;
    return (uint64_t)((double)ns * (double)time_less(set->row.total_ns, set->most_in_unit_ns) /
                      (double)set->row.total_ns);
}

bool words_has_precompiled(const struct build_unit *unit);
const char *words_share(const struct words *words, uint64_t ns);
const char *words_largest_part(const struct words *words);

/* Points the finding at where the name stands, unless that is a library's file. */
void words_point_at(const struct words *words, const struct name *name);

/* The same for a line that pays only a part of the cost, which the finding then states. */
void words_point_at_part(const struct words *words, const struct name *name, uint64_t ns);

/* As it can be run on this profile, between backquotes. */
const char *words_command(const struct words *words, const char *command, const char *options);
/* The end of a sentence; empty for clang's own traces, which hold no commands. */
const char *words_tune_tries_it(const struct words *words);

/* If a flag turns off much of the cost, says so and returns true. */
bool words_advise_flag(const struct words *words);

/* The gain, and its price. */
const char *words_on_optimising_macros(const struct words *words);

void words_on_header(const struct words *words);
void words_on_precompiled(const struct words *words);
void words_on_place(const struct words *words);
void words_on_macro(const struct words *words);
void words_on_template(const struct words *words);
void words_on_constant(const struct words *words);
void words_on_function(const struct words *words);
void words_on_rust_macro(const struct words *words);
void words_on_rust_place(const struct words *words);
void words_on_item(const struct words *words);
void words_on_crate(const struct words *words);
void words_on_unit(const struct words *words);

/* A set's finding may become one on the member that stands out in it. */
void finding_words_on_name(struct build *build, struct finding *finding,
                           const struct analysis *analysis, const struct composition *parts);
/* These two add any that there are. */
void finding_words_on_schedule(table *rows, struct build *build, const struct analysis *analysis,
                               const struct schedule *schedule);
void finding_words_on_rebuilds(table *rows, struct build *build, const struct analysis *analysis,
                               const struct reasons *reasons);
void finding_words_on_tool(struct build *build, struct finding *finding,
                           const struct analysis *analysis, const struct tool_row *tool);
void finding_words_on_stall(table *rows, struct build *build, const struct schedule *schedule);

/* Adds those on the profile and on dependencies that are built more than once. */
void finding_words_on_cargo(table *rows, struct build *build, const struct analysis *analysis);

/* Adds what it shares and saves, once that is settled. */
void finding_words_finish(struct build *build, struct finding *finding);

#endif

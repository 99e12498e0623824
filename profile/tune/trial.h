/* Tries a candidate by replay, on top of all that is chosen. It may take several rounds, and makes
 * no step twice. Results are kept by hash, so that a later run need not find them again. */
#ifndef CCPROF_TUNE_TRIAL_H
#define CCPROF_TUNE_TRIAL_H

#include "profile/tune/objection.h"
#include "profile/tune/tuning.h"

struct trial {
    struct tuning *tuning;
    struct configuration *configuration;
    const char *recording;
    struct map steps;      /* Those of all rounds, by what they are made from. */
    word_list changed;     /* The sources that differ between the sides. */
    bool leaves_out_links; /* Its steps are only a sample. */
                           /* Of this round. */
    substitution_list substitutions;
    uint64_t hash;
    objection_list objections;
    enum sameness sameness;
    double proof_ns; /* What comparing has taken, in all rounds. The real build must compare as
                        much. */
    struct experiment experiment;
};

/* Opens the configuration's two sides, with the recorded plan as the base. */
void trial_open_sides(struct tuning *tuning, struct configuration *configuration);

/* What now stands in place of a recorded step; NULL if a batch does. */
struct step *trial_current(const struct configuration *configuration, const struct step *recorded);

struct trial trial_begin(struct tuning *tuning, struct configuration *configuration);
void trial_end(struct trial *trial);

/* Forgets the last round's substitutions and objections. */
void trial_next_round(struct trial *trial);

/* Gives both sides a file that the build would write, such as a batch. */
void trial_write(struct trial *trial, const char *path, const char *text);

/* A step like `like`, with these words, which it frees; or with none, its own. `inputs` says what
 * else it is made from. `replaced` may be NULL. */
struct step *trial_add(struct trial *trial, const struct step *like, word_list words,
                       const char *inputs, const step_list *replaced);

/* The same for one step, with more words; NULL ends them. */
struct step *trial_add_flags(struct trial *trial, struct step *old, const char *const *flags,
                             const char *inputs);

/* Makes the new steps, and compares the programs. Returns false if it has had to stop. */
bool trial_check(struct trial *trial);

/* Gives the candidate its measure and its price. Returns false if it has had to stop. */
bool trial_time(struct trial *trial, struct candidate *candidate);

/* Rejects the candidate unless it saves so much, by the goal; and returns whether it does. */
bool trial_judge(struct trial *trial, struct candidate *candidate, double least_ns);

/* The round's plan becomes the base. */
void trial_accept(struct trial *trial);

#endif

/* The last word: a fix is proved once the real build of each configuration has held with it. */
#ifndef CCPROF_TUNE_CONFIRM_H
#define CCPROF_TUNE_CONFIRM_H

#include "profile/tune/tuning.h"

/* Each that is chosen ends as verified, rejected or untried. It sets the gain. */
void confirm_chosen(struct tuning *tuning);

/* Only measures it, by the real build. */
void confirm_trade(struct tuning *tuning, struct candidate *trade);

/* Verifies or rejects a trade, by what it saves of the goal. */
void confirm_saving(struct tuning *tuning, struct candidate *trade, double saving_ns,
                    double margin_ns);

#endif

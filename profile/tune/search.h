/* A whole run: takes a snapshot, chooses fixes within the budget, and confirms them. */
#ifndef CCPROF_TUNE_SEARCH_H
#define CCPROF_TUNE_SEARCH_H

#include "profile/tune/tuning.h"

/* Each configuration has its recording and its files. */
void search_run(struct tuning *tuning);

#endif

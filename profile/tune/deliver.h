/* Writes the proved fixes out. */
#ifndef CCPROF_TUNE_DELIVER_H
#define CCPROF_TUNE_DELIVER_H

#include "profile/tune/patches.h"
#include "profile/tune/result_folder.h"

#define CMAKE_FILE "tune.cmake"
#define CARGO_FILE "tune.toml"
#define DETAILS_FILE "details.md"

/* Adds the commands that apply them. Returns NULL, or a message. */
const char *deliver(struct tuning *tuning, struct result_folder *folder, word_list *commands);

#endif

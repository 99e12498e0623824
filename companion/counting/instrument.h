/* Adds counters to LLVM's modules. These are the companion's calls of the same names. */
#ifndef CCPROF_INSTRUMENT_H
#define CCPROF_INSTRUMENT_H

#include "include/companion.h"

const char *instrument_prepare(const void *llvm_code);
const char *instrument_module(void *module, struct counting_choices choices);

#endif

/* Compares what the linker lines up from all objects: initialisers, and the tables that a program
 * keeps in sections of its own. */
#ifndef CCPROF_PROVE_INITIALISERS_H
#define CCPROF_PROVE_INITIALISERS_H

#include "profile/prove/match.h"
#include "profile/prove/product.h"

/* std::ios_base::Init::Init() */
#define STREAM_STARTER "_ZNSt8ios_base4InitC1Ev"

void initialisers_compare(struct examination *examination, const struct product products[2],
                          struct match *match);

#endif

/* Compares what two links get, name by name, at the examination's level. */
#ifndef CCPROF_PROVE_DEFINITIONS_H
#define CCPROF_PROVE_DEFINITIONS_H

#include "profile/prove/product.h"

void definitions_compare(struct examination *examination, const struct product products[2]);

#endif
